import { type CaptureEvent, type CaptureProject, projectOperations } from "@farhand/core/api";
import type { Source } from "@farhand/kit";
import { routesOf } from "./route.ts";
import type { Caller } from "./tokens.ts";

/** A stored token is a shell on the source only if that runs chats itself. Otherwise its disk stays closed. */
export async function admitToSource(chats: Source["chats"], { local }: Caller): Promise<void> {
  if (!local) await chats.reach(null);
}

export function projectRoutes(source: Source) {
  const { chats } = source;
  const { projects } = chats;

  function capture({ path, ...options }: CaptureProject, signal: AbortSignal) {
    return new ReadableStream<CaptureEvent>({
      start(events) {
        const tell = (event: CaptureEvent) => signal.aborted || events.enqueue(event);
        projects
          .capture(path, {
            ...options,
            signal,
            // A slow reader misses some.
            onProgress: (detail) => events.desiredSize === 1 && tell({ type: "progress", detail }),
            onWarning: (text) => tell({ type: "warning", text }),
          })
          .then((taken) => {
            events.enqueue({ type: "captured", capture: taken });
            events.close();
          })
          .catch((error: unknown) => events.error(error));
      },
    });
  }

  return routesOf(projectOperations, {
    async inspectDirectory({ query: { worker = null, path = null }, caller, request }) {
      if (worker === null) await admitToSource(chats, caller);
      return source.inspectDirectory(worker, path, request.signal);
    },
    async streamCapture({ body, caller }, signal) {
      if (body.worker === null) await admitToSource(chats, caller);
      return capture(body, signal);
    },
    heldPacks: async ({ body }) => ({
      held: await Promise.all(body.packs.map((pack) => projects.held(pack))),
    }),
    appendPack: async ({ params, query: { size, from }, upload }) => ({
      held: await projects.append({ id: params.packId, size }, from, upload),
    }),
    sealFiles: ({ body }) => projects.sealed.put(body.files),
    countChanges: async ({ body }) => ({ counts: await chats.countChanges(body.ids) }),
  });
}

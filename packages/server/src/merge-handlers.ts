import type { Chats } from "@farhand/agent-chat";
import { mergeOperations } from "@farhand/core/api";
import { admitToSource } from "./project-handlers.ts";
import { download } from "./responses.ts";
import { routesOf } from "./route.ts";
import type { Caller } from "./tokens.ts";

export function mergeRoutes(chats: Chats) {
  const { results } = chats;

  /** `named` is on the source's machine, and so is a project that is on no worker. */
  async function admit(caller: Caller, id: string, named: string | undefined): Promise<void> {
    if (named !== undefined || (await chats.get(id)).project?.worker === undefined)
      await admitToSource(chats, caller);
  }

  return routesOf(mergeOperations, {
    async apply({ params: { id }, body, caller }) {
      await admit(caller, id, body.into);
      return chats.apply(id, body);
    },
    async sync({ params: { id }, body, caller }) {
      if (body.given?.base === undefined) await admit(caller, id, body.from);
      return chats.use(id, (chat) => chat.sync(body));
    },
    readResult: ({ params }) => results.read(params.id),
    async readPack(call) {
      const { params, query, request } = call;
      const { readPack } = await results.supply(params.id);
      // The chat's own record of the pack has its size.
      return download(call, readPack({ id: params.packId, size: 0 }, query.from, request.signal));
    },
    readCheckpoints: async (call) =>
      download(call, (await results.supply(call.params.id)).readLog(call.query.from)),
    noteApplied: ({ params, body }) => results.noteApplied(params.id, body),
  });
}

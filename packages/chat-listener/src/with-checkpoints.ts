import { setImmediate } from "node:timers/promises";
import type { ChatClient, ChatSession } from "@farhand/core";
import { everyPlacement, type OpenRequest } from "@farhand/core/backend";
import { RecentMap } from "@farhand/core/support";
import type { Moment } from "@farhand/core/workdirs";
import { markingTurns } from "./directories/marking-turns.ts";
import type { LocalWorkdirs } from "./local-workdirs.ts";

/**
 * Gives any back end checkpoints. The model is asked while a snapshot is being taken, and only the
 * turn's first tool waits for it.
 */
export function withCheckpoints(backend: ChatClient, workdirs: LocalWorkdirs): ChatClient {
  const cutTurns = new RecentMap<string, string>(1000);
  return {
    workdirs,
    info: (signal) => backend.info(signal),
    held: (signal) => backend.held(signal),
    models: async (query, signal) => backend.models?.(query, signal),
    runtime: async (name, signal) => backend.runtime?.(name, signal),
    open: (request) =>
      markingTurns(
        request.setup.checkpoints
          ? snapshotting(backend, workdirs, request, cutTurns)
          : backend.open(request),
        () => workdirs.beginTurn(request.key, request.setup.cwd),
      ),
    async forget(key, placement, signal) {
      await backend.forget(key, placement, signal);
      if (placement === everyPlacement) await workdirs.forget(key);
    },
  };
}

/** `cutTurns` has, by key, the turn that was running when the chat's last session closed. */
function snapshotting(
  backend: ChatClient,
  workdirs: LocalWorkdirs,
  request: OpenRequest,
  cutTurns: Map<string, string>,
): ChatSession {
  let latest: Promise<void> | undefined;
  let running: string | undefined;
  const take = (at: Moment["at"], after?: Promise<unknown>) => {
    if (running === undefined) return;
    latest = workdirs.take(
      request.key,
      request.setup.cwd,
      { turnId: running, at },
      after ?? latest,
    );
    if (at !== "start") running = undefined;
  };
  const session = backend.open({
    ...request,
    async beforeTool() {
      await latest;
      await request.beforeTool?.();
    },
  });
  const close = () => {
    const closed = session.close();
    if (running !== undefined) cutTurns.set(request.key, running);
    take("cut", closed);
    return closed;
  };
  return {
    send(command) {
      if (command.type === "prompt" && running === undefined) {
        // The source has ended that turn by itself, and may ask for its end after this one's edits.
        running = cutTurns.get(request.key);
        cutTurns.delete(request.key);
        if (running !== command.turnId) take("end");
        running = command.turnId;
        take("start");
      }
      session.send(command);
    },
    ack: (cursor) => session.ack(cursor),
    close,
    [Symbol.asyncDispose]: close,
    async *[Symbol.asyncIterator]() {
      for await (const batch of session) {
        // After the batch has left, so that the turn's end does not wait for the snapshot's start.
        if (batch.events.some(({ type }) => type === "turn.ended")) take("end", setImmediate());
        yield batch;
      }
    },
  };
}

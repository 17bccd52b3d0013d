import type { ChatClient } from "@farhand/core";
import { everyPlacement, type OpenRequest, wrapClient, wrapSession } from "@farhand/core/backend";
import { RecentMap } from "@farhand/core/support";
import type { Moment, Workdirs } from "@farhand/core/workdirs";

/** A machine's working directories, with the calls that only that machine's own process makes. */
export interface HostedWorkdirs extends Workdirs {
  /** Takes a snapshot, once `after` has settled, and keeps it for the source. Never rejects. */
  take(key: string, cwd: string | null, moment: Moment, after?: Promise<unknown>): Promise<void>;
  /** Resolves once every recent snapshot has been sent. */
  collected(signal: AbortSignal): Promise<void>;
  /** Until the result is disposed of, no other chat's files are put in the chat's directory. */
  beginTurn(key: string, cwd: string | null): Disposable;
  /** Drops a deleted chat's snapshots. Its working directory and the saves are the user's, and stay. */
  forget(key: string): Promise<void>;
}

/**
 * Gives any back end checkpoints. The model is asked while a snapshot is being taken, and only the
 * turn's first tool waits for it.
 */
export function withCheckpoints(backend: ChatClient, workdirs: HostedWorkdirs): ChatClient {
  /** By key: the turn that was running when the chat's last session closed. */
  const cutTurns = new RecentMap<string, string>(1000);

  function open(request: OpenRequest) {
    const { key, setup } = request;
    let running: string | undefined;
    let snapshot: Promise<void> | undefined;
    let turnMark: Disposable | undefined;
    const take = (at: Moment["at"], turnId: string | undefined, after = snapshot) => {
      if (setup.checkpoints && turnId !== undefined)
        snapshot = workdirs.take(key, setup.cwd, { turnId, at }, after);
      running = at === "start" ? turnId : undefined;
    };
    const release = () => {
      turnMark?.[Symbol.dispose]();
      turnMark = undefined;
    };
    const beforeTool = async () => {
      await snapshot;
      await request.beforeTool?.();
    };
    return wrapSession(backend.open(setup.checkpoints ? { ...request, beforeTool } : request), {
      onCommand(command) {
        if (command.type !== "prompt") return command;
        turnMark ??= workdirs.beginTurn(key, setup.cwd);
        if (running !== undefined) return command;
        // The source has ended the cut turn by itself, and may ask for its end after this one's edits.
        if (cutTurns.get(key) !== command.turnId) take("end", cutTurns.get(key));
        cutTurns.delete(key);
        take("start", command.turnId);
        return command;
      },
      onEvent({ type }) {
        if (type !== "turn.ended") return;
        take("end", running);
        release();
      },
      onClose(closed) {
        if (setup.checkpoints && running !== undefined) cutTurns.set(key, running);
        take("cut", running, closed);
      },
      onEnd: release,
    });
  }

  return wrapClient(backend, {
    workdirs,
    open,
    async forget(key, placement, signal) {
      await backend.forget(key, placement, signal);
      if (placement === everyPlacement) await workdirs.forget(key);
    },
  });
}

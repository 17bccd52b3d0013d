import type { ChatClient } from "@farhand/core";
import { everyPlacement, type OpenRequest, wrapClient, wrapSession } from "@farhand/core/backend";
import { RecentMap } from "@farhand/core/support";
import type { Copies, CopySetup, Merges, Moment, Workdirs } from "@farhand/core/workdirs";

/** A machine's copies, with the calls that only that machine's own process makes. */
export interface HostedCopies extends Copies {
  /** The real path of the directory that they lie in. */
  readonly directory: string;
  /** The chats that have a copy here, or had one that was evicted. */
  keys(): string[];
  /** Undefined unless `cwd` is in a copy. */
  setupOf(key: string, cwd: string | null): CopySetup | undefined;
  /** Until the result is disposed of, the copy that `cwd` is in is not evicted. It may be another chat's. */
  hold(key: string, cwd: string | null): Disposable | undefined;
}

/** A machine's working directories, with the calls that only that machine's own process makes. */
export interface HostedWorkdirs extends Workdirs {
  readonly copies?: HostedCopies;
  readonly merges?: Merges;
  /** Takes a snapshot, once `after` has settled, and keeps it for the source. Never rejects. */
  take(key: string, cwd: string | null, moment: Moment, after?: Promise<unknown>): Promise<void>;
  /** Resolves once every recent snapshot has been sent. */
  collected(signal: AbortSignal): Promise<void>;
  /** Until the result is disposed of, no other chat's files are put in the chat's directory. */
  beginTurn(key: string, cwd: string | null): Disposable;
  /** Drops a deleted chat's snapshots and its copy. Any other directory, and the saves, are the user's, and stay. */
  forget(key: string): Promise<void>;
}

/**
 * Gives any back end checkpoints. The model is asked while a snapshot is being taken, and only the
 * turn's first tool waits for it.
 */
export function withCheckpoints(backend: ChatClient, workdirs: HostedWorkdirs): ChatClient {
  /** By key: the turn that was running when the chat's last session closed. */
  const cutTurns = new RecentMap<string, string>(1000);

  const { copies } = workdirs;

  function open(given: OpenRequest) {
    const { key, setup } = given;
    const copySetup = copies?.setupOf(key, setup.cwd);
    const request = { ...given, copiesDirectory: copies?.directory, copySetup };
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
    const session = backend.open(setup.checkpoints ? { ...request, beforeTool } : request);
    const held = copies?.hold(key, setup.cwd);
    return wrapSession(session, {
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
      onEnd() {
        release();
        held?.[Symbol.dispose]();
      },
    });
  }

  return wrapClient(backend, {
    workdirs,
    copies,
    merges: workdirs.merges,
    open,
    async held(signal) {
      const chats = await backend.held(signal);
      const others = new Set(copies?.keys()).difference(new Set(chats.map(({ key }) => key)));
      return [...chats, ...others.values().map((key) => ({ key }))];
    },
    async forget(key, placement, signal) {
      await backend.forget(key, placement, signal);
      if (placement === everyPlacement) await workdirs.forget(key);
    },
  });
}

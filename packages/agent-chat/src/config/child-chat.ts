import { FarhandError } from "@farhand/core";
import { readEvent } from "@farhand/core/store";
import { trustOf } from "./config.ts";
import type { ChatHost } from "../host.ts";
import type { ChatSettings } from "./options.ts";
import type { ChatSecrets } from "./setup.ts";
import { refuseReadOnly } from "../log/state.ts";
import type { NewChat, Parentage } from "./new-chat.ts";
import { readChat } from "../log/stored-chat.ts";

export interface ChildSettings extends Pick<ChatSettings, "agent" | "origin" | "worker"> {
  /**
   * The child works in its own copy of its parent's directory, as that is now. Default: only if the
   * parent works in a copy, and the child on another worker.
   */
  copy?: boolean;
  /** Its copy may take the parent's secret files to the store, and to another machine. */
  withSecrets?: boolean;
}

/** What a child takes from its parent, whose `secrets` it gets only along with its agent. */
export async function inherit(
  host: ChatHost,
  parentId: string,
  secrets: ChatSecrets,
  { worker, copy, withSecrets = false, ...given }: ChildSettings,
): Promise<{ settings: NewChat; parent: Parentage }> {
  const { store } = host;
  const { state } = await readChat(store, parentId);
  refuseReadOnly(parentId, state);
  const defined = await readEvent(store, parentId, state.definitionSeq, "chat.defined");
  const adopted =
    state.parent && (await readEvent(store, parentId, state.parent.seq, "chat.adopted"));
  const trust = await trustOf(host, defined.definition, adopted?.trust);
  // A worker could otherwise get itself a shell on the source.
  if (worker === null && state.worker !== null) {
    throw new FarhandError("forbidden", "A chat on a worker cannot start a child on the source.");
  }
  const { definition = defined.definition, variables } = secrets;
  const own = given.agent
    ? { ...given, agent: given.agent }
    : { agent: definition, origin: defined.origin, variables };
  const depth = (adopted?.depth ?? 0) + 1;
  const isElsewhere = worker !== undefined && worker !== state.worker;
  const project = state.copy ? state.project : undefined;
  if (copy && state.cwd === null && (state.copy || state.pool)) {
    const message = `Chat ${parentId} has no directory to copy until its first turn.`;
    throw new FarhandError("conflict", message);
  }
  const terms = { isFromCopy: state.copy ?? false, isElsewhere, withSecrets };
  return {
    settings: { ...own, worker, worktree: copy ?? (state.copy && isElsewhere) },
    parent: { parentId, depth, trust, worker: state.worker, cwd: state.cwd, project, terms },
  };
}

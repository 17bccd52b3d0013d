import { FarhandError } from "@farhand/core";
import { readEvent } from "@farhand/core/store";
import { trustOf } from "./config.ts";
import type { ChatHost } from "../host.ts";
import type { ChatSettings } from "./options.ts";
import type { ChatSecrets } from "./setup.ts";
import { refuseReadOnly } from "../log/state.ts";
import type { NewChat, Parentage } from "./new-chat.ts";
import { readChat } from "../log/stored-chat.ts";

export type ChildSettings = Pick<ChatSettings, "agent" | "origin" | "worker">;

/** What a child takes from its parent, whose `secrets` it gets only along with its agent. */
export async function inherit(
  host: ChatHost,
  parentId: string,
  secrets: ChatSecrets,
  { worker, ...given }: ChildSettings,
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
  return {
    settings: { ...own, worker },
    parent: { parentId, depth, trust, worker: state.worker, cwd: state.cwd },
  };
}

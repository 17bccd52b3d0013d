import type { FarhandClient } from "@farhand/client";
import { FarhandError } from "@farhand/core";
import { projectAround, projectOfChat, repositoryAround } from "./here.ts";

/**
 * The latest chat of the project around `directory`. If that has none, it is the latest whose files
 * are of no project on this machine; and outside any repository, the latest of all.
 */
export async function latestChat(
  client: FarhandClient,
  directory: string,
  isSourceHere: boolean,
): Promise<string> {
  const here = projectAround(directory);
  const takesAny = repositoryAround(directory) === undefined;
  let [fallback, isEmpty]: [string | undefined, boolean] = [undefined, true];
  for await (const chat of client.chats()) {
    if (chat.parentId !== null) continue;
    isEmpty = false;
    const project = projectOfChat(chat, isSourceHere);
    if (project === here) return chat.id;
    if (takesAny || project === undefined) fallback ??= chat.id;
  }
  if (fallback !== undefined) return fallback;
  const message = isEmpty
    ? "There is no chat yet. `farhand chat` begins one."
    : `${here} has no chat yet. \`farhand chat\` begins one, and \`farhand chats\` lists those of other projects.`;
  throw new FarhandError("not_found", message);
}

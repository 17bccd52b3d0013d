import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import type { ListSessionsRequest, ListSessionsResponse } from "@agentclientprotocol/sdk/unstable";
import type { FarhandClient } from "@farhand/client";
import type { ChatSummary } from "@farhand/core";
import type { ChatOptions } from "../chat-settings.ts";
import { projectAround, projectOfChat } from "../projects/here.ts";

/**
 * The chats that belong to an editor's project, or with no `cwd` all. A chat on this machine belongs
 * to its directory, and one that was sent a project from here to that project. Any other on a worker has no directory here, so it belongs to every project, unless the
 * options name another worker or pool.
 */
export async function listSessions(
  client: FarhandClient,
  options: ChatOptions,
  { cwd, cursor }: ListSessionsRequest,
): Promise<ListSessionsResponse> {
  const belongs = (chat: ChatSummary): boolean => {
    // Editors open a session with each panel, and most never get a prompt.
    if (chat.status === "new" || chat.parentId !== null) return false;
    if (!cwd) return true;
    const sentFrom = chat.project && projectOfChat(chat, !options.server);
    if (sentFrom && !chat.project?.worker)
      return sentFrom === projectAround(resolve(cwd, options.project ?? "."));
    if (options.pool !== undefined) return chat.pool?.name === options.pool;
    if (options.worker !== undefined && options.worker !== (chat.worker ?? ".")) return false;
    const isHere = !options.server && chat.worker === null && chat.pool === null;
    return !isHere || chat.cwd === directory;
  };
  const asked = cwd && resolve(cwd, options.cwd ?? ".");
  const directory = asked && (await realpath(asked).catch(() => asked));

  let chats: ChatSummary[];
  let nextCursor = cursor ?? undefined;
  do {
    const page = await client.chatPage({ limit: 100, cursor: nextCursor });
    chats = page.chats.filter(belongs);
    nextCursor = page.next;
  } while (chats.length === 0 && nextCursor);

  const sessions = chats.map((chat) => ({
    sessionId: chat.id,
    cwd: cwd ?? resolve(chat.project?.path ?? chat.cwd ?? "."),
    title: chat.title,
    updatedAt: new Date(chat.updatedAt).toISOString(),
  }));
  return { sessions, nextCursor };
}

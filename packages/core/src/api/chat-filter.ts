import type { ChatFilter, ChatSummary } from "./api.ts";
import type { ChatPosition } from "../store/store-pages.ts";

type Searchable = Pick<
  ChatSummary,
  "id" | "title" | "agent" | "worker" | "cwd" | "project" | "attempt"
>;

const fold = (text: string) => text.normalize("NFKC").toLowerCase();

export function searchTextOf(chat: Searchable): string {
  const { id, title, agent, worker, cwd, project, attempt } = chat;
  const parts = [title, agent, worker, cwd, project?.path, project?.branch, attempt?.group, id];
  return fold(parts.join("\n"));
}

export function searchWordsOf(search = ""): string[] {
  return fold(search).split(/\s+/).filter(Boolean);
}

export function matchesChat(chat: ChatSummary, { search, status }: ChatFilter): boolean {
  const asks = chat.waiting?.reason === "approval" || chat.waiting?.reason === "question";
  if (status && (status === "waiting" ? !asks : chat.status !== status)) return false;
  const text = searchTextOf(chat);
  return searchWordsOf(search).every((word) => text.includes(word));
}

/** The order of a list of chats. */
export function latestFirst(a: ChatPosition, b: ChatPosition): number {
  return b.updatedAt - a.updatedAt || (a.id < b.id ? 1 : -1);
}

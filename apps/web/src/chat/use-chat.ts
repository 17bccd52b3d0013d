import type { ChatSnapshot } from "@farhand/client";
import { useMemo } from "react";
import { useSource } from "../state/source.ts";
import { useLive } from "../state/value.ts";

export function useChat(chatId: string) {
  const { client } = useSource();
  const view = useMemo(() => client.watch(chatId), [client, chatId]);
  return { chatId, view, chat: useLive(view) };
}

/** The project of a chat that works in a copy of it. */
export const copiedProject = ({ chat }: ChatSnapshot) => (chat?.copy ? chat.project : undefined);

export const chatLink = (chatId: string): string => `/chats/${encodeURIComponent(chatId)}`;

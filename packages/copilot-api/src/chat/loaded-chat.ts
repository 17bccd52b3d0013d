import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Chat, type PromptCommand, saveAttachment, withNotes } from "@farhand/backend";
import { Toolbox } from "@farhand/backend/tools";
import { isImage } from "@farhand/core/backend";
import { writeChanges } from "@farhand/session-fs";
import { type History, readHistory, type UserEntry } from "./history.ts";

export interface LoadedChat extends Chat {
  history: History;
  toolbox: Toolbox;
  quotaWarned: boolean;
}

export async function loadChat(chat: Chat, signal: AbortSignal): Promise<LoadedChat> {
  const history = await readHistory(chat, signal);
  // Attachments are among the session's files, so that they follow the chat to another machine.
  for (const { path, size } of history.files.entries.values()) {
    const name = /^files\/([^/]+)$/.exec(path)?.[1];
    if (name)
      await writeFile(join(chat.paths.spill, name), await history.files.read(path, 0, size));
  }
  return { ...chat, history, toolbox: new Toolbox(chat), quotaWarned: false };
}

/** A prompt as the history has it. This stores its attachments. */
export async function entryFor(
  { text, notes, attachments = [] }: PromptCommand,
  { paths, history }: LoadedChat,
): Promise<UserEntry> {
  const files: string[] = [];
  for (const attachment of attachments.filter((one) => !isImage(one))) {
    const { fileName, bytes } = await saveAttachment(attachment, paths.spill);
    await history.files.apply(writeChanges(`files/${fileName}`, 0, bytes));
    files.push(fileName);
  }
  const images = attachments.filter(isImage).map(({ mimeType, data }) => ({ mimeType, data }));
  return { type: "user", text: withNotes(text, notes), images, files };
}

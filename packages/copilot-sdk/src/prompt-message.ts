import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileNameOf, isImage, type PromptCommand, withNotes } from "@farhand/core/backend";
import { sessionStatePath } from "@farhand/session-fs";
import type { MessageOptions } from "@github/copilot-sdk";
import type { LoadedSession } from "./loaded-session.ts";

/** The SDK's message for a prompt. Attached files are saved first, for the model to open. */
export async function messageFor(
  prompt: PromptCommand,
  { files, reach }: LoadedSession,
): Promise<MessageOptions> {
  const { text, outputSchema } = prompt;
  const notes = [...prompt.notes];
  const attachments: MessageOptions["attachments"] = [];
  for (const attachment of prompt.attachments ?? []) {
    const { name, mimeType, data } = attachment;
    const fileName = fileNameOf(attachment);
    const bytes = Buffer.from(data, "base64");
    const onDisk = join(reach.spill, fileName);
    await mkdir(reach.spill, { recursive: true });
    await writeFile(onDisk, bytes);
    notes.push(`For the shell, there is a copy of an attachment at ${onDisk}`);
    if (isImage(attachment)) {
      attachments.push({ type: "blob", data, mimeType, displayName: name });
    } else {
      // Among the session's files, it keeps its path and follows the chat to another worker.
      const path = join(sessionStatePath, "files", fileName);
      await files.writeFileBytes?.(path, bytes);
      attachments.push({ type: "file", path, displayName: name });
    }
  }
  const message = { prompt: text, attachments, responseSchema: outputSchema };
  if (notes.length === 0) return message;
  return { ...message, prompt: withNotes(text, notes), displayPrompt: text };
}

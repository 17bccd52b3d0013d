import { join } from "node:path";
import { type PromptCommand, saveAttachment, withNotes } from "@farhand/backend";
import { isImage } from "@farhand/core/backend";
import { sessionStatePath } from "@farhand/session-fs";
import type { MessageOptions, SessionFsProvider } from "@github/copilot-sdk";

/** The SDK's message for a prompt. Attached files are saved first, for the model to open. */
export async function messageFor(
  prompt: PromptCommand,
  files: SessionFsProvider,
  spill: string,
): Promise<MessageOptions> {
  const { text, outputSchema } = prompt;
  const notes = [...prompt.notes];
  const attachments: MessageOptions["attachments"] = [];
  for (const attachment of prompt.attachments ?? []) {
    const { name, mimeType, data } = attachment;
    const { fileName, bytes, path: onDisk } = await saveAttachment(attachment, spill);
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

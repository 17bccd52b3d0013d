import type { ContentBlock } from "@agentclientprotocol/sdk";
import { type PromptCommand, saveAttachment } from "@farhand/backend";
import { FarhandError } from "@farhand/core";
import { isImage } from "@farhand/core/backend";
import type { AgentProcess } from "./agent-process.ts";

/** Saves the attachments in `directory`. Returns the images, and notes that say where the rest is. */
export async function attachmentsOf(
  { attachments = [] }: PromptCommand,
  directory: string,
  { abilities, launch }: AgentProcess,
): Promise<{ images: ContentBlock[]; notes: string[] }> {
  const images = attachments.filter(isImage);
  if (images.length > 0 && !abilities.promptCapabilities?.image) {
    const message = `The ACP agent ${launch.agent.name} takes no images. Send the prompt without.`;
    throw new FarhandError("unsupported", message);
  }
  const notes = [];
  for (const attachment of attachments) {
    const { path } = await saveAttachment(attachment, directory);
    notes.push(`The user attached a file, which is at ${path}`);
  }
  return { images: images.map(({ data, mimeType }) => ({ type: "image", data, mimeType })), notes };
}

/** An agent takes a prompt that starts with a slash as its own command, such as `/allow-all`. */
export function textBlock(text: string): ContentBlock {
  return { type: "text", text: /^\s*\//.test(text) ? `The user says:\n${text}` : text };
}

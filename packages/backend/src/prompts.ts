import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { AgentDefinition, Attachment } from "@farhand/core";

export function instructionsOf({ instructions, additionalInstructions }: AgentDefinition): string {
  return [instructions, additionalInstructions].filter(Boolean).join("\n\n");
}

/** A prompt's text as the model gets it. */
export function withNotes(text: string, notes: readonly string[]): string {
  if (notes.length === 0) return text;
  return `<system_notification>\n${notes.join("\n\n")}\n</system_notification>\n\n${text}`;
}

/** Writes one of a prompt's attachments into `directory`, for the model's tools to open. */
export async function saveAttachment(
  { id, name, data }: Attachment & { data: string },
  directory: string,
): Promise<{ fileName: string; path: string; bytes: Uint8Array }> {
  // The name comes from another machine, which may run another system.
  const safe = name.replace(/[^\p{L}\p{N}_.-]+/gu, "_").slice(-60);
  const fileName = `${id.slice(0, 8)}-${safe.toWellFormed()}`;
  const path = join(directory, fileName);
  const bytes = Buffer.from(data, "base64");
  await mkdir(directory, { recursive: true, mode: 0o700 });
  await writeFile(path, bytes);
  return { fileName, path, bytes };
}

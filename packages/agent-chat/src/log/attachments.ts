import { type Attachment, FarhandError, limits } from "@farhand/core";
import { attachmentSchema } from "@farhand/core/chat";
import { type FileChange, isSourcePath, sourceDirectory } from "@farhand/core/store";
import { parseOrThrow } from "@farhand/core/support";

export interface NewAttachment {
  name: string;
  mimeType: string;
  data: Uint8Array;
}

/** Attachments are kept among the chat's files, so that they commit with their prompt and travel in an export. */
export function attachmentPath({ id }: Pick<Attachment, "id">): string {
  return `${sourceDirectory}/attachments/${id}`;
}

export function touchesAttachments(change: FileChange): boolean {
  return isSourcePath(change.path) || (change.op === "rename" && isSourcePath(change.to));
}

export function storeAttachments(given: readonly NewAttachment[]): {
  attachments?: Attachment[];
  files: FileChange[];
} {
  const total = given.reduce((sum, { data }) => sum + data.length, 0);
  if (total > limits.attachmentBytes || given.length > limits.attachments) {
    throw new FarhandError(
      "limit_exceeded",
      `A prompt takes at most ${limits.attachments} attachments, of 20 MiB in all.`,
    );
  }
  const attachments: Attachment[] = [];
  const files: FileChange[] = [];
  for (const { name, mimeType, data } of given) {
    const described = {
      id: crypto.randomUUID(),
      name,
      mimeType: mimeType.toLowerCase(),
      size: data.length,
    };
    const attachment = parseOrThrow(attachmentSchema, described, "An attachment");
    attachments.push(attachment);
    for (let offset = 0; offset === 0 || offset < data.length; offset += limits.fileChangeBytes) {
      const piece = data.subarray(offset, offset + limits.fileChangeBytes);
      files.push({
        op: "write",
        path: attachmentPath(attachment),
        offset,
        data: piece,
        size: offset + piece.length,
      });
    }
  }
  return { attachments: attachments.length > 0 ? attachments : undefined, files };
}

import { FarhandError } from "@farhand/core";
import { sourceDirectory } from "@farhand/core/store";

/** A chat's checkpoints are one file that only grows, beside its attachments. */
export const checkpointLogPath = `${sourceDirectory}/checkpoints`;
export const pieceBytes = 1024 * 1024;

export async function* readCheckpointLog(
  read: (path: string, offset: number, length: number) => Promise<Uint8Array>,
  from: number,
  to: number,
): AsyncGenerator<Uint8Array> {
  for (let offset = from; offset < to; offset += pieceBytes) {
    const length = Math.min(pieceBytes, to - offset);
    const piece = await read(checkpointLogPath, offset, length);
    if (piece.length < length)
      throw new FarhandError("internal", "The chat is damaged: its checkpoints are cut short.");
    yield piece;
  }
}

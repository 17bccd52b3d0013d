import { createHash } from "node:crypto";
import { FarhandError, hasCode, limits } from "@farhand/core";
import type { FileChange } from "@farhand/core/store";
import { withResult } from "@farhand/core/support";
import type { CheckpointRequest, Workdirs } from "@farhand/core/workdirs";
import { checkpointLogPath, pieceBytes } from "@farhand/workdirs/changes";

/**
 * A checkpoint's bytes, on their way from a worker to the end of the chat's log. They overwrite
 * whatever an earlier attempt left there.
 */
export class IncomingCheckpoint {
  /** Where they begin in the log. */
  readonly start: number;
  /** The size of the log with all that has come. */
  size: number;
  /** The size of the log with all that `takeWrites` has given out. */
  #written: number;
  #pending: Uint8Array[] = [];
  #hash = createHash("sha256");

  constructor(start: number) {
    this.start = this.size = this.#written = start;
  }

  /**
   * Returns the checkpoint's id. `write` is called whenever enough has come; if that returns false, this
   * returns undefined. After `link_down` it may be called again, and goes on from where it stopped.
   */
  async receive(
    workdirs: Workdirs,
    request: CheckpointRequest,
    write: () => Promise<boolean>,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const size = this.size - this.start;
    if (size > 0) {
      const received = { size, sha256: this.#hash.copy().digest("hex") };
      try {
        return await this.#append(workdirs.checkpoint({ ...request, received }, signal), write);
      } catch (error) {
        // The files have changed, or the worker is of the first release.
        if (!hasCode(error, "conflict", "protocol")) throw error;
        this.size = this.#written = this.start;
        [this.#pending, this.#hash] = [[], createHash("sha256")];
      }
    }
    return this.#append(workdirs.checkpoint(request, signal), write);
  }

  /** What has come since the last call. */
  takeWrites(): FileChange[] {
    const bytes = Buffer.concat(this.#pending.splice(0));
    const files: FileChange[] = [];
    for (let at = 0; at < bytes.length; at += pieceBytes) {
      const [offset, data] = [this.#written, bytes.subarray(at, at + pieceBytes)];
      this.#written += data.length;
      files.push({ op: "write", path: checkpointLogPath, offset, data, size: this.#written });
    }
    return files;
  }

  async #append(source: AsyncGenerator<Uint8Array, string>, write: () => Promise<boolean>) {
    const pieces = withResult(source);
    for await (const bytes of pieces) {
      if ((this.size += bytes.length) > limits.checkpointLogBytes) {
        const message = "The chat's checkpoints have reached 2 GiB. Start a new chat.";
        throw new FarhandError("limit_exceeded", message);
      }
      this.#pending.push(bytes);
      this.#hash.update(bytes);
      if (this.size - this.#written >= 4 * pieceBytes && !(await write())) return undefined;
    }
    return pieces.result;
  }
}

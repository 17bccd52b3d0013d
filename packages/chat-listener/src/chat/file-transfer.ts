import { fromErrorInfo } from "@farhand/core";
import type { FileChange } from "@farhand/core/store";
import { Wakeup } from "@farhand/core/support";
import type { ToSource, ToWorker } from "../wire.ts";

type Piece = Extract<ToWorker, { type: "files" | "files.end" }>;

/** The worker's end of fetching a chat's stored files. After a cut it goes on where it was. */
export class FileTransfer {
  readonly #send: (message: ToSource) => void;
  readonly #changed = new Wakeup();
  #id = 0;
  #current?: { received: number; pieces: Piece[] };

  constructor(send: (message: ToSource) => void) {
    this.#send = send;
  }

  async *read(signal: AbortSignal): AsyncGenerator<FileChange> {
    const current = (this.#current = { received: 0, pieces: [] as Piece[] });
    this.request();
    try {
      while (true) {
        while (current.pieces.length === 0) await this.#changed.wait(signal);
        const piece = current.pieces.shift();
        this.#changed.wake();
        if (piece?.type === "files") yield* piece.files;
        else if (piece?.error) throw fromErrorInfo(piece.error);
        else return;
      }
    } finally {
      this.#current = undefined;
      this.#changed.wake();
    }
  }

  /** Asks for what is still missing, if a read is under way. */
  request(): void {
    if (!this.#current) return;
    this.#send({ type: "files.wanted", transfer: ++this.#id, skip: this.#current.received });
  }

  /** Resolves when the reader has taken the piece, so that the link's flow control reaches it. */
  async receive(piece: Piece): Promise<void> {
    const current = this.#current;
    if (!current || piece.transfer !== this.#id) return;
    if (piece.type === "files") current.received += piece.files.length;
    current.pieces.push(piece);
    this.#changed.wake();
    while (this.#current === current && current.pieces.length > 0) await this.#changed.wait();
  }
}

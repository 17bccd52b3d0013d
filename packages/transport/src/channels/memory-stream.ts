import { ByteStream } from "../connection/byte-stream.ts";

/** One end of a byte stream within this process. */
export class MemoryStream extends ByteStream {
  bytesReceived = 0;
  #other: MemoryStream = this;

  static pair(): [MemoryStream, MemoryStream] {
    const [one, other] = [new MemoryStream(), new MemoryStream()];
    one.#other = other;
    other.#other = one;
    return [one, other];
  }

  override _read(): void {}

  /** Delivers in a later turn, as a socket does, so that neither end runs inside the other. */
  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    const bytes = Buffer.concat(chunks.map(({ chunk }) => chunk));
    setImmediate(() => {
      this.#other.bytesReceived += bytes.length;
      if (!this.#other.destroyed) this.#other.push(bytes);
    });
    done();
  }

  protected hangUp(): void {
    setImmediate(() => this.#other.destroy());
  }
}

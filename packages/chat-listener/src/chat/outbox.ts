import { type FileHandle, mkdir, open, unlink } from "node:fs/promises";
import { join } from "node:path";
import { Serial } from "@farhand/core/support";

export interface OutboxLimits {
  memoryBytes: number;
  diskBytes: number;
}

export const defaultOutboxLimits: OutboxLimits = { memoryBytes: 4 * 2 ** 20, diskBytes: 2 ** 30 };

type Entry = Uint8Array | { position: number; length: number };

/**
 * The messages that a chat has produced and its source has not committed, numbered from 1. Past a
 * bound they go to a file. That is unlinked at once, since they must not outlive the process.
 */
export class Outbox {
  readonly #directory: string;
  readonly #limits: OutboxLimits;
  readonly #entries = new Map<number, Entry>();
  readonly #disk = new Serial();
  #file?: FileHandle;
  #memoryBytes = 0;
  #diskBytes = 0;
  #diskFailed = false;
  acked = 0;
  last = 0;

  constructor(directory: string, limits: OutboxLimits) {
    this.#directory = directory;
    this.#limits = limits;
  }

  /** When this is true, add nothing until an acknowledgement has made room. */
  get full(): boolean {
    const diskFull = this.#diskFailed || this.#diskBytes >= this.#limits.diskBytes;
    return diskFull && this.#memoryBytes >= this.#limits.memoryBytes;
  }

  /** Never fails: what the disk will not take stays in memory. */
  async add(message: Uint8Array): Promise<void> {
    const keep = (entry: Entry) => {
      if (entry === message) this.#memoryBytes += message.length;
      this.#entries.set(++this.last, entry);
    };
    if (this.#memoryBytes < this.#limits.memoryBytes) keep(message);
    else await this.#disk.run(async () => keep(await this.#spill(message)));
  }

  /** Undefined once the message has been acknowledged. */
  async get(n: number): Promise<Uint8Array | undefined> {
    const entry = this.#entries.get(n);
    if (entry === undefined || entry instanceof Uint8Array) return entry;
    return this.#disk.run(async () => {
      const message = Buffer.alloc(entry.length);
      await this.#file?.read(message, 0, entry.length, entry.position);
      return message;
    });
  }

  ack(n: number): void {
    while (this.acked < Math.min(n, this.last)) {
      const entry = this.#entries.get(++this.acked);
      if (entry instanceof Uint8Array) this.#memoryBytes -= entry.length;
      this.#entries.delete(this.acked);
    }
    if (this.#file) void this.#disk.run(() => (this.#entries.size ? undefined : this.#dropFile()));
  }

  async close(): Promise<void> {
    this.#entries.clear();
    await this.#disk.run(() => this.#dropFile());
  }

  async #spill(message: Uint8Array): Promise<Entry> {
    try {
      if (!this.#file) {
        const path = join(this.#directory, crypto.randomUUID());
        await mkdir(this.#directory, { recursive: true, mode: 0o700 });
        this.#file = await open(path, "ax+", 0o600);
        await unlink(path);
      }
      const position = (await this.#file.stat()).size;
      await this.#file.appendFile(message);
      this.#diskBytes = position + message.length;
      this.#diskFailed = false;
      return { position, length: message.length };
    } catch {
      this.#diskFailed = true;
      return message;
    }
  }

  async #dropFile(): Promise<void> {
    const file = this.#file;
    this.#file = undefined;
    this.#diskBytes = 0;
    await file?.close().catch(() => {});
  }
}

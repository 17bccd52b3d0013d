import { randomBytes } from "node:crypto";
import {
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import type { Clock } from "@farhand/core";
import { z } from "zod";

const recordSchema = z.object({
  /** The copy is `SLOT/NAME` in the directory of copies. */
  slot: z.string().regex(/^[0-9a-f]{8}$/),
  name: z.string().regex(/^(?!\.\.?$)[^/\\]+$/),
  /** Who wrote the record. A spare that has just been taken still names its project. */
  owner: z.string(),
  /** The id of a chat's project. */
  project: z.string().optional(),
  /** `empty`: whatever is in the slot is worthless. `changing`: only its ignored files are worth keeping. */
  state: z.enum(["empty", "changing", "whole"]),
  /** The packs that it was made from. */
  packs: z.array(z.string()),
  /** The checkpoint that it was made from, and the latest that the store is known to have. */
  made: z.string().optional(),
  stored: z.string().optional(),
  /** What it took of the disk, and when. */
  measured: z.object({ bytes: z.number(), at: z.number() }).optional(),
});
export type CopyRecord = z.infer<typeof recordSchema>;
export type StoredRecord = CopyRecord & { usedAt: number };

export const newSlot = () => randomBytes(4).toString("hex");

/**
 * What a machine knows of its copies: a file for each owner, whose time says when the copy was last
 * used. A record is written before its slot is made, and removed after it. Processes may share them.
 */
export class CopyRecords {
  readonly #directory: string;
  readonly #clock: Clock;

  constructor(directory: string, clock: Clock) {
    this.#directory = directory;
    this.#clock = clock;
  }

  all(): StoredRecord[] {
    return this.owners().flatMap((owner) => this.read(owner) ?? []);
  }

  owners(): string[] {
    try {
      return readdirSync(this.#directory).filter((name) => !name.startsWith("."));
    } catch {
      return [];
    }
  }

  read(owner: string): StoredRecord | undefined {
    try {
      const record = recordSchema.parse(JSON.parse(readFileSync(this.#file(owner), "utf8")));
      const state = record.owner === owner ? record.state : "empty";
      return { ...record, owner, state, usedAt: Math.round(statSync(this.#file(owner)).mtimeMs) };
    } catch {
      return undefined;
    }
  }

  write(record: CopyRecord, usedAt = this.#clock.now()): void {
    renameSync(this.#draft(record, usedAt), this.#file(record.owner));
  }

  /** False if the owner has a record, even one that another process writes at the same time. */
  writeIfAbsent(record: CopyRecord): boolean {
    const draft = this.#draft(record, this.#clock.now());
    try {
      linkSync(draft, this.#file(record.owner));
      return true;
    } catch {
      return false;
    } finally {
      rmSync(draft);
    }
  }

  /** Never throws. */
  touch(owner: string): void {
    const now = this.#clock.now() / 1000;
    try {
      utimesSync(this.#file(owner), now, now);
    } catch {
      // The chat has no copy here.
    }
  }

  /** Moves a record to `others`. Of all who try at once, in any process, one succeeds. */
  handOver(owner: string, others: CopyRecords, to: string): boolean {
    try {
      mkdirSync(others.#directory, { recursive: true, mode: 0o700 });
      renameSync(this.#file(owner), others.#file(to));
      return true;
    } catch {
      return false;
    }
  }

  remove(owner: string): void {
    rmSync(this.#file(owner), { force: true });
  }

  #draft(record: CopyRecord, usedAt: number): string {
    const draft = this.#file(`.${record.owner}.${process.pid}`);
    mkdirSync(this.#directory, { recursive: true, mode: 0o700 });
    writeFileSync(draft, JSON.stringify(recordSchema.parse(record)));
    utimesSync(draft, usedAt / 1000, usedAt / 1000);
    return draft;
  }

  #file(owner: string): string {
    return join(this.#directory, owner);
  }
}

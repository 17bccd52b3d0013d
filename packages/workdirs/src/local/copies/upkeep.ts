import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { PackCache } from "@farhand/checkpoints";
import { type Clock, FarhandError, type Logger, messageOf } from "@farhand/core";
import { parseJson, Serial } from "@farhand/core/support";
import { z } from "zod";
import { type Evictable, evictOverLimit, restMs } from "./eviction.ts";
import type { Projects } from "./projects.ts";
import type { CopyRecord, CopyRecords } from "./records.ts";
import { diskUse, type Slots } from "./slots.ts";
import type { SpareRequest, Spares } from "./spares.ts";

interface UpkeepOptions {
  directory: string;
  slots: Slots;
  cache: PackCache;
  projects: Projects;
  chats: CopyRecords;
  spares: Spares;
  /** The directory of a chat's checkpoints. */
  repositoryOf: (key: string) => string;
  /** False if the chat's copy has to stay. */
  evict: (key: string, signal: AbortSignal) => Promise<boolean>;
  limitBytes: number;
  clock: Clock;
  logger: Logger;
}

/** The last measuring, by any process. Each short command would otherwise read all the copies again. */
const measuredSchema = z.object({ at: z.number(), limit: z.number(), hasRoom: z.boolean() });

const hour = 60 * 60_000;
/** The chat that has just got its copy starts its turn first. */
const afterUseMs = 2000;
const kept = { spareMs: 72 * hour, packMs: 7 * 24 * hour, evictedRecordMs: 365 * 24 * hour };

/** The work on a machine's copies between calls: making spares, evicting, and deleting what is old. */
export class Upkeep {
  readonly #options: UpkeepOptions;
  /** By project: what the next round makes a spare from. */
  readonly #wantSpares = new Map<string, SpareRequest>();
  readonly #rounds = new Serial();
  readonly #closed = new AbortController();
  #next?: { at: number; cancel: () => void };
  #measuredAt = -Infinity;
  #hasRoom = true;

  constructor(options: UpkeepOptions) {
    this.#options = options;
  }

  /** Has a round run soon. It makes `spare`, unless the copies are over their limit. */
  schedule(spare?: SpareRequest): void {
    if (spare) this.#wantSpares.set(spare.project.id, spare);
    this.#runWithin(afterUseMs);
  }

  run(): Promise<void> {
    const { spares, clock } = this.#options;
    const { signal } = this.#closed;
    return this.#rounds.run(async () => {
      signal.throwIfAborted();
      if (this.#measuredAt === -Infinity) await this.#recall();
      const wanted = [...this.#wantSpares.values()];
      this.#wantSpares.clear();
      try {
        for (const spare of this.#hasRoom ? wanted : []) await spares.make(spare, signal);
      } finally {
        // Measuring reads every directory of the copies in use, so a burst of chats shares one round.
        const isDue = clock.now() - this.#measuredAt >= restMs;
        if (isDue) await this.#evictAndSweep(signal).then(() => this.#remember());
        // Copies come to rest, and packs grow old, while nothing calls.
        this.#runWithin(isDue && this.#hasRoom && wanted.length === 0 ? 6 * hour : restMs);
      }
    });
  }

  async close(): Promise<void> {
    this.#closed.abort(new FarhandError("closed", "The machine's copies were closed."));
    this.#next?.cancel();
    await this.#rounds.run(() => {});
  }

  get #measuredFile(): string {
    return join(this.#options.directory, "measured.json");
  }

  async #recall(): Promise<void> {
    const { limitBytes, clock } = this.#options;
    const text = await readFile(this.#measuredFile, "utf8").catch(() => "");
    const last = measuredSchema.safeParse(parseJson(text)).data;
    if (last?.limit === limitBytes && last.at <= clock.now())
      [this.#measuredAt, this.#hasRoom] = [last.at, last.hasRoom];
  }

  async #remember(): Promise<void> {
    const last = { at: this.#measuredAt, limit: this.#options.limitBytes, hasRoom: this.#hasRoom };
    await writeFile(this.#measuredFile, JSON.stringify(last)).catch(() => {});
  }

  #runWithin(ms: number): void {
    const { clock, logger } = this.#options;
    const at = clock.now() + ms;
    if (this.#closed.signal.aborted || (this.#next && this.#next.at <= at)) return;
    this.#next?.cancel();
    const cancel = clock.after(ms, () => {
      this.#next = undefined;
      this.run().catch((error: unknown) => {
        if (this.#closed.signal.aborted) return;
        logger.warn("Could not look after the copies.", { error: messageOf(error) });
        this.#runWithin(hour);
      });
    });
    this.#next = { at, cancel };
  }

  async #evictAndSweep(signal: AbortSignal): Promise<void> {
    const { slots, cache, projects, chats, spares, limitBytes: limit } = this.#options;
    const now = (this.#measuredAt = this.#options.clock.now());
    for (const { owner, usedAt } of spares.unready.all())
      if (now - usedAt > hour) await spares.dropUnready(owner);
    for (const { owner, usedAt } of spares.ready.all())
      if (now - usedAt > kept.spareMs) await spares.drop(owner);
    for (const record of chats.all())
      if (this.#isEvicted(record) && now - record.usedAt > kept.evictedRecordMs)
        chats.remove(record.owner);

    const packsInUse = () => [...spares.ready.all(), ...chats.all()].flatMap(({ packs }) => packs);
    await cache.sweep({ unusedSince: now - kept.packMs, keep: packsInUse() });
    await projects.sweep(now - kept.packMs);
    const otherBytes = await diskUse(cache.directory, signal);
    const bytes = await evictOverLimit(this.#evictable(signal), { limit, otherBytes, now });
    const hadRoom = this.#hasRoom;
    this.#hasRoom = bytes <= limit;
    if (this.#hasRoom) return;
    await cache.sweep({ unusedSince: now - hour, keep: packsInUse() });
    const text =
      "Copies take more than their limit. The rest are in use, or hold work that the store lacks.";
    if (hadRoom) this.#options.logger.warn(text, { directory: slots.directory, bytes, limit });
  }

  /** The spares, and then the chats' copies: of each, the longest idle first. */
  #evictable(signal: AbortSignal): Evictable[] {
    const { slots, chats, spares, repositoryOf, evict } = this.#options;
    const oldestFirst = (records: CopyRecords) => records.all().sort((a, b) => a.usedAt - b.usedAt);
    const sizeOf = ({ slot }: CopyRecord) => diskUse(join(slots.directory, slot), signal);
    return [
      ...oldestFirst(spares.ready).map((record) => ({
        records: spares.ready,
        record,
        measure: () => sizeOf(record),
        evict: () => spares.drop(record.owner).then(() => true),
      })),
      ...oldestFirst(chats)
        .filter((record) => !this.#isEvicted(record))
        .map((record) => ({
          records: chats,
          record,
          measure: async () =>
            (await sizeOf(record)) + (await diskUse(repositoryOf(record.owner), signal)),
          evict: () => evict(record.owner, signal),
        })),
    ];
  }

  #isEvicted({ state, slot }: CopyRecord): boolean {
    return state === "empty" && !existsSync(join(this.#options.slots.directory, slot));
  }
}

import { createHash } from "node:crypto";
import { type Clock, FarhandError, type Store } from "@farhand/core";
import type { ChatRecord } from "@farhand/core/store";
import { ignoring, KeyedSerial, sleep } from "@farhand/core/support";
import type { Pack, PackReader } from "@farhand/core/workdirs";
import { pieceBytes } from "@farhand/workdirs/changes";
import { z } from "zod";
import { stateOf } from "../log/state.ts";
import type { Leases } from "../ownership/leases.ts";
import { changeRecord } from "../records.ts";

/**
 * A pack is kept as a chat record with no events and one file, so every store can hold it. `held`
 * is how much of it has arrived, and reaches its size only once its hash has been checked.
 */
const metaSchema = z.object({ held: z.int() });
const path = "pack";
/** With its size, so that a false one cannot spoil the pack that has this hash. */
const keyOf = ({ id, size }: Pack) => `${id}.${size}`;
const recordIdOf = (key: string) => `pack.${key}`;

/**
 * By pack: the ids of the chats that need it, and when it was last wanted. It is `awaited` if that
 * was for a chat that has yet to be made.
 */
const collection = "pack-users";
const usersSchema = z.object({ chats: z.array(z.string()), at: z.number(), awaited: z.boolean() });
type Users = z.infer<typeof usersSchema>;
const nobody: Users = { chats: [], at: 0, awaited: false };

const commitBytes = 4 * pieceBytes;
const pollMs = 100;
/** How long a pack is kept for a chat that has yet to be made. */
const graceMs = 24 * 60 * 60_000;

/**
 * The packs of projects, each stored once. A pack's lease is held to write it and to delete it. A
 * chat is added to its users first, and then finds it whole with the lease free, so no deletion can
 * have overlooked that chat.
 */
export class StoredPacks {
  readonly #store: Store;
  readonly #leases: Leases;
  readonly #clock: Clock;
  /** This source's work on each pack, which its own lease does not keep apart. */
  readonly #busy = new KeyedSerial();

  constructor(store: Store, leases: Leases, clock: Clock) {
    this.#store = store;
    this.#leases = leases;
    this.#clock = clock;
  }

  /** How many of the pack's bytes the store has. */
  async held(pack: Pack): Promise<number> {
    return heldOf(await this.#store.getChat(recordIdOf(keyOf(pack))));
  }

  readonly read: PackReader = (pack, from, signal) => this.#read(pack, from, pack.size, signal);

  /**
   * Stores what `read` gives of the part that is missing, and returns how much is then held. The
   * pack stays for as long as the chat `user` does, or else for a day.
   */
  async put(pack: Pack, read: PackReader, signal: AbortSignal, user?: string): Promise<number> {
    const key = keyOf(pack);
    await this.#changeUsers(key, ({ chats }) => ({
      chats: user === undefined || chats.includes(user) ? chats : [...chats, user],
      at: this.#clock.now(),
      awaited: user === undefined,
    }));
    const id = recordIdOf(key);
    while (true) {
      const held = await this.#busy
        .run(key, async () => {
          const found = (await this.#store.getChat(id)) ?? (await this.#store.createChat(id, null));
          if (heldOf(found) === pack.size && found.lease.owner === null) return pack.size;
          return this.#withLease(found, (record) => this.#write(pack, record, read, signal));
        })
        .catch(ignoring("already_exists", "fenced"));
      if (held !== undefined) return held;
      // Another source is writing the pack, or deleting it.
      await sleep(this.#clock, pollMs, signal);
    }
  }

  /** Deletes those of the packs that no other chat needs. */
  async release(packs: Pack[], user: string): Promise<void> {
    for (const pack of packs) await this.#release(keyOf(pack), [user]);
  }

  /** Deletes the packs that no chat came for, and those of chats whose making or removal was cut short. */
  async sweep(): Promise<void> {
    for (const { key, value } of await this.#store.listRecords(collection)) {
      const { chats, at } = usersSchema.parse(value);
      if (this.#clock.now() - at < graceMs) continue;
      const gone: string[] = [];
      for (const chat of chats) if (!stateOf(await this.#store.getChat(chat))) gone.push(chat);
      if (gone.length > 0 || chats.length === 0) await this.#release(key, gone);
    }
  }

  async *#read(pack: Pack, from: number, to: number, signal: AbortSignal) {
    for (let offset = from; offset < to; offset += pieceBytes) {
      signal.throwIfAborted();
      const length = Math.min(pieceBytes, to - offset);
      const piece = await this.#store
        .readFile(recordIdOf(keyOf(pack)), path, offset, length)
        .catch(ignoring("not_found"));
      if (piece?.length !== length)
        throw new FarhandError("not_found", `The store lacks pack ${pack.id} of the project.`);
      yield piece;
    }
  }

  async #write(pack: Pack, record: ChatRecord, read: PackReader, signal: AbortSignal) {
    let held = heldOf(record);
    if (held === pack.size) return held;
    const hash = createHash("sha256");
    for await (const piece of this.#read(pack, 0, held, signal)) hash.update(piece);
    const commit = (bytes: Buffer, offset = held) => {
      const size = (held = offset + bytes.length);
      const files = [{ op: "write", path, offset, data: bytes, size } as const];
      const batch = { id: crypto.randomUUID(), epoch: record.lease.epoch, files, meta: { held } };
      return this.#store.commit(record.id, batch);
    };
    let pending: Uint8Array[] = [];
    let arrived = held;
    try {
      for await (const bytes of read(pack, held, signal)) {
        for (let at = 0; at < bytes.length; at += pieceBytes) {
          const piece = bytes.subarray(at, at + pieceBytes);
          hash.update(piece);
          pending.push(piece);
          arrived += piece.length;
          if (
            arrived > pack.size ||
            (arrived === pack.size && hash.copy().digest("hex") !== pack.id)
          ) {
            pending = [];
            await commit(Buffer.alloc(0), 0);
            throw new FarhandError("invalid_input", `Pack ${pack.id} does not match its hash.`);
          }
          if (arrived - held >= commitBytes) await commit(Buffer.concat(pending.splice(0)));
        }
      }
    } finally {
      // Also after a cut, so that the next attempt goes on from here.
      if (pending.length > 0) await commit(Buffer.concat(pending));
    }
    return held;
  }

  async #release(key: string, gone: string[]): Promise<void> {
    const without = (users: Users) => ({
      ...users,
      chats: users.chats.filter((chat) => !gone.includes(chat)),
    });
    if (this.#isNeeded(await this.#changeUsers(key, without))) return;
    const forget = async (record?: ChatRecord) => {
      const users = await this.#store.getRecord(collection, key);
      if (!users || this.#isNeeded(usersSchema.parse(users.value))) return;
      if (record) await this.#store.deleteChat(record.id, record.lease.epoch);
      await this.#store.deleteRecord(collection, key, users.version);
    };
    // If somebody wants it again meanwhile, and then does not keep it, a sweep finds it.
    await this.#busy
      .run(key, async () => {
        const found = await this.#store.getChat(recordIdOf(key));
        await (found ? this.#withLease(found, forget) : forget());
      })
      .catch(ignoring("conflict", "fenced"));
  }

  #isNeeded({ chats, at, awaited }: Users): boolean {
    return chats.length > 0 || (awaited && this.#clock.now() - at < graceMs);
  }

  #changeUsers(key: string, change: (users: Users) => Users): Promise<Users> {
    return changeRecord(this.#store, collection, key, (value) =>
      change(value === undefined ? nobody : usersSchema.parse(value)),
    );
  }

  /** Undefined if another source has the lease. */
  async #withLease<T>(found: ChatRecord, work: (record: ChatRecord) => Promise<T>) {
    const record = await this.#leases.acquire(found).catch(ignoring("conflict", "not_found"));
    if (!record) return undefined;
    try {
      return await work(record);
    } finally {
      await this.#store.releaseLease(record.id, record.lease.epoch);
    }
  }
}

function heldOf(record: ChatRecord | undefined): number {
  return metaSchema.safeParse(record?.meta).data?.held ?? 0;
}

import { FarhandError, hasCode, parseOrThrow, type RecordStore } from "@farhand/core";
import type { VersionedRecord } from "@farhand/core";
import { z } from "zod";
import type { Context } from "./context.ts";
import { formatJoinCode } from "./join-code.ts";
import { createCodeKey, fingerprint, fingerprintSchema, keySchema } from "./keys.ts";
import { addressSchema, nameSchema } from "./names.ts";
import type { Hello } from "./preamble.ts";
import type { Refusal } from "./refusal.ts";

const collection = "pairings";

const routeSchema = z.union([z.object({ url: addressSchema }), z.object({ dial: addressSchema })]);
/** `url`: where the worker dials the source. `dial`: where the source dials the worker. */
export type Route = z.infer<typeof routeSchema>;

const common = {
  format: z.literal(1),
  route: routeSchema,
  /** The code's fingerprint. It tells this pairing from any other that has had its name. */
  id: fingerprintSchema,
  /** The code's key while pending, and the lasting key once joined. */
  key: keySchema,
};
const pairingSchema = z.discriminatedUnion("state", [
  z.object({ ...common, state: z.literal("pending"), expiresAt: z.number() }),
  z.object({ ...common, state: z.literal("joined") }),
]);
export type Pairing = z.infer<typeof pairingSchema>;

export type Verdict = { use: "key" | "code"; pairing: Pairing } | { refused: Refusal };

/** The source's pairings. Nothing is cached, because other processes write them too. */
export class Pairings {
  readonly #records: RecordStore;
  readonly #context: Context;
  #removals = 0;

  constructor(records: RecordStore, context: Context) {
    this.#records = records;
    this.#context = context;
  }

  /** Returns the join code. */
  async create(name: string, how: Route): Promise<string> {
    parseOrThrow(nameSchema, name, "The worker's name");
    const address = parseOrThrow(addressSchema, "dial" in how ? how.dial : how.url, "The address");
    const route = "dial" in how ? { dial: address } : { url: address };
    const key = createCodeKey();
    const expiresAt = this.#context.clock.now() + this.#context.timings.codeLifetimeMs;
    const id = fingerprint(key);
    const pairing: Pairing = { format: 1, state: "pending", route, id, key, expiresAt };

    await retryConflicts(async () => {
      const record = await this.#read(name);
      if (record && parse(record).state === "joined") {
        throw new FarhandError(
          "already_exists",
          `A worker has already joined as "${name}". Unpair it first, or choose another name.`,
        );
      }
      await this.#records.putRecord(collection, name, pairing, record?.version ?? 0);
    });
    return formatJoinCode({ name, url: route.url, key });
  }

  async remove(name: string): Promise<void> {
    await retryConflicts(async () => {
      const record = await this.#read(name);
      if (!record) throw notPaired(name);
      await this.#records.deleteRecord(collection, name, record.version);
      this.#removals++;
    });
  }

  async has(name: string): Promise<boolean> {
    return nameSchema.safeParse(name).success && (await this.#read(name)) !== undefined;
  }

  /** Sorted by name. A record that this release cannot read is there, as `undefined`. */
  async list(): Promise<Map<string, Pairing | undefined>> {
    const records = await this.#records.listRecords(collection);
    return new Map(records.map(({ key, value }) => [key, pairingSchema.safeParse(value).data]));
  }

  /** Says which key a worker must prove, or why it need not try. */
  async judge(hello: Hello): Promise<Verdict> {
    return this.#verdict(hello, await this.#read(hello.name));
  }

  /** Spends the code, which the worker has proved, on `key`. Repeating that changes nothing. */
  async bind(hello: Hello, key: string): Promise<void> {
    await retryConflicts(async () => {
      const record = await this.#read(hello.name);
      const verdict = this.#verdict(hello, record);
      if (!record || "refused" in verdict || verdict.use === "key") return;
      const { format, route, id } = verdict.pairing;
      const joined: Pairing = { format, state: "joined", route, id, key };
      await this.#records.putRecord(collection, hello.name, joined, record.version);
    });
  }

  #verdict(hello: Hello, record: VersionedRecord | undefined): Verdict {
    const pairing = record && parse(record);
    if (pairing?.state === "joined" && fingerprint(pairing.key) === hello.key) {
      return { use: "key", pairing };
    }
    if (hello.code === undefined) return { refused: "unpaired" };
    if (pairing?.id !== hello.code) return { refused: "code_unknown" };
    if (pairing.state === "joined") return { refused: "code_used" };
    if (this.#context.clock.now() >= pairing.expiresAt) return { refused: "code_expired" };
    return { use: "code", pairing };
  }

  /** Reads again if a removal overtook it, or a handshake could outlive an unpairing. */
  async #read(name: string): Promise<VersionedRecord | undefined> {
    const removals = this.#removals;
    const record = await this.#records.getRecord(collection, name);
    return removals === this.#removals ? record : this.#read(name);
  }
}

export function notPaired(name: string): FarhandError {
  return new FarhandError(
    "not_found",
    `No worker is paired as "${name}". "farhand workers" lists those that are.`,
  );
}

function parse({ key, value }: VersionedRecord): Pairing {
  return parseOrThrow(pairingSchema, value, `The stored pairing "${key}"`, "version_mismatch");
}

/** Each conflict means that another writer got through, so this does not spin. */
async function retryConflicts(readThenWrite: () => Promise<void>): Promise<void> {
  for (;;) {
    try {
      return await readThenWrite();
    } catch (error) {
      if (!hasCode(error, "conflict")) throw error;
    }
  }
}

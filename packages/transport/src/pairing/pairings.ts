import { FarhandError, type RecordStore } from "@farhand/core";
import { didYouMean, parseOrThrow } from "@farhand/core/support";
import { z } from "zod";
import { bounds } from "../bounds.ts";
import type { Context } from "../context.ts";
import { createCodeKey, fingerprint, fingerprintSchema } from "./keys.ts";
import { addressSchema, hubsSchema, nameSchema } from "./names.ts";
import type { Hello } from "../connection/preamble.ts";
import type { Refusal } from "./refusal.ts";
import type { Sealer } from "./seal.ts";
import { Table } from "./table.ts";

const routeSchema = z.union([
  z.object({ url: addressSchema }),
  z.object({ dial: addressSchema }),
  z.object({ hubs: hubsSchema }),
]);
/** `url`: where the worker dials the source. `dial`: the reverse. `hubs`: what both dial. */
export type Route = z.infer<typeof routeSchema>;

const codeSchema = z.object({
  format: z.literal(1),
  route: routeSchema,
  /** The code's fingerprint; for a member, its key's. It tells apart all that have had one name. */
  id: fingerprintSchema,
  /** Sealed. The code's key, or the lasting key once a worker has joined. */
  key: z.string(),
  /** Whether the worker may have the source's sign-in. It passes from a code to whoever joins with it, and ends with the pairing. */
  sharesLogin: z.boolean().optional(),
});
const pairingSchema = z.discriminatedUnion("state", [
  codeSchema.extend({ state: z.literal("pending"), expiresAt: z.number() }),
  codeSchema.extend({ state: z.literal("joined") }),
  codeSchema.extend({ state: z.literal("member"), pool: nameSchema, seenAt: z.number() }),
]);
export type Pairing = z.infer<typeof pairingSchema>;

/** Which key a worker must prove, and for which pairing; or why it need not try. */
export type Verdict =
  | {
      use: "key" | "code";
      key: string;
      id: string;
      route: Route;
      pool?: string;
      sharesLogin?: boolean;
    }
  | { refused: Refusal };

/** The source's pairings and pool codes. */
export class Pairings {
  readonly #pairings: Table<Pairing>;
  readonly #pools: Table<z.infer<typeof codeSchema>>;
  readonly #sealer: Sealer;
  readonly #context: Context;

  constructor(records: RecordStore, sealer: Sealer, context: Context) {
    this.#pairings = new Table(records, "pairings", pairingSchema);
    this.#pools = new Table(records, "pool-codes", codeSchema);
    this.#sealer = sealer;
    this.#context = context;
  }

  /** Returns the new code's key. */
  async create(name: string, route: Route, pool: boolean, sharesLogin?: boolean): Promise<string> {
    parseOrThrow(nameSchema, name, pool ? "The pool's name" : "The worker's name");
    if ("url" in route) parseOrThrow(addressSchema, route.url, "The address");
    if ("dial" in route) parseOrThrow(addressSchema, route.dial, "The address");
    if (pool && "dial" in route) {
      const message = "A pool's workers dial the source or a hub. Leave out --dial.";
      throw new FarhandError("invalid_input", message);
    }
    const key = createCodeKey();
    const sealed = this.#sealer.seal(key, (pool ? this.#pools : this.#pairings).place(name));
    const code = { format: 1, route, id: fingerprint(key), key: sealed, sharesLogin } as const;
    if (pool) {
      await this.#pools.update(name, () => code);
      return key;
    }
    const expiresAt = this.#context.clock.now() + this.#context.timings.codeLifetimeMs;
    await this.#pairings.update(name, (pairing) => {
      if (!pairing || pairing.state === "pending") return { ...code, state: "pending", expiresAt };
      throw new FarhandError(
        "already_exists",
        `A worker has already joined as "${name}". Unpair it first, or choose another name.`,
      );
    });
    return key;
  }

  async remove(name: string): Promise<void> {
    if (!(await this.#pairings.remove(name))) throw await this.unknown(name);
  }

  /** The error for a name that is not paired, with the near miss. */
  async unknown(name: string): Promise<FarhandError> {
    const paired = await this.list().catch(() => undefined);
    return notPaired(name, [...(paired?.keys() ?? [])]);
  }

  async revoke(pool: string): Promise<void> {
    if (await this.#pools.remove(pool)) return;
    throw new FarhandError("not_found", `There is no code for a pool "${pool}".`);
  }

  async clear(): Promise<void> {
    for (const table of [this.#pairings, this.#pools]) {
      for (const name of (await table.list()).keys()) await table.remove(name);
    }
  }

  async has(name: string): Promise<boolean> {
    return nameSchema.safeParse(name).success && this.#pairings.has(name);
  }

  /** Sorted by name. A record that this release cannot read is there, as `undefined`. */
  list(): Promise<Map<string, Pairing | undefined>> {
    return this.#pairings.list();
  }

  /** The pools that have a code. */
  async pools(): Promise<string[]> {
    return [...(await this.#pools.list()).keys()];
  }

  async judge(hello: Hello): Promise<Verdict> {
    return this.#verdict(hello, await this.#pairings.get(hello.name));
  }

  /**
   * Spends the code, which the worker has proved, on `lastingKey`. Repeating that changes nothing.
   * Says whether there was room.
   */
  async bind(hello: Hello, lastingKey: string): Promise<boolean> {
    let room = true;
    await this.#pairings.update(hello.name, async (pairing) => {
      const verdict = await this.#verdict(hello, pairing);
      if ("refused" in verdict || verdict.use === "key") return undefined;
      const { route, id, pool, sharesLogin } = verdict;
      const key = this.#sealer.seal(lastingKey, this.#pairings.place(hello.name));
      const bound = { format: 1, route, id, key, sharesLogin } as const;
      if (pool === undefined) return { ...bound, state: "joined" };
      room = await this.#makeRoom(pool);
      const seenAt = this.#context.clock.now();
      return room ? { ...bound, state: "member", pool, seenAt } : undefined;
    });
    return room;
  }

  async sharesLogin(name: string): Promise<boolean> {
    return (await this.has(name)) && (await this.#pairings.get(name))?.sharesLogin === true;
  }

  async shareLogin(name: string, sharesLogin: boolean): Promise<void> {
    if (!(await this.has(name))) throw await this.unknown(name);
    await this.#pairings.update(name, (pairing) => pairing && { ...pairing, sharesLogin });
  }

  /** Notes that a pool's member is alive. */
  see(name: string): Promise<void> {
    const seenAt = this.#context.clock.now();
    return this.#pairings.update(name, (pairing) =>
      pairing?.state === "member" ? { ...pairing, seenAt } : undefined,
    );
  }

  /** Removes a pool's member, unless a source has seen it in the last `ms`. */
  forgetUnseen(name: string, ms: number): Promise<boolean> {
    const since = this.#context.clock.now() - ms;
    return this.#pairings.remove(name, (found) => found.state === "member" && found.seenAt < since);
  }

  /** In a full pool, the member that has been away longest gives way, if one is away. */
  async #makeRoom(pool: string): Promise<boolean> {
    const members = [...(await this.list())].flatMap(([name, pairing]) =>
      pairing?.state === "member" && pairing.pool === pool ? [{ name, ...pairing }] : [],
    );
    if (members.length < bounds.poolMembers) return true;
    const { name } = members.reduce((one, other) => (one.seenAt <= other.seenAt ? one : other));
    return this.forgetUnseen(name, 2 * this.#context.timings.presenceMs);
  }

  async #verdict(hello: Hello, pairing: Pairing | undefined): Promise<Verdict> {
    const key = pairing ? this.#sealer.open(pairing.key, this.#pairings.place(hello.name)) : "";
    if (pairing && pairing.state !== "pending" && fingerprint(key) === hello.key) {
      const pool = pairing.state === "member" ? pairing.pool : undefined;
      return { use: "key", key, id: pairing.id, route: pairing.route, pool };
    }
    if (hello.code === undefined) return { refused: "unpaired" };
    if (hello.pool !== undefined) {
      const { pool } = hello;
      const code = await this.#pools.get(pool);
      if (code?.id !== hello.code) return { refused: "pool_revoked" };
      if (pairing) return { refused: "name_taken" };
      const poolKey = this.#sealer.open(code.key, this.#pools.place(pool));
      return { ...code, use: "code", key: poolKey, id: hello.key, pool };
    }
    if (pairing?.id !== hello.code) return { refused: "code_unknown" };
    if (pairing.state !== "pending") return { refused: "code_used" };
    if (this.#context.clock.now() >= pairing.expiresAt) return { refused: "code_expired" };
    return { ...pairing, use: "code", key };
  }
}

export function notPaired(name: string, paired: string[] = []): FarhandError {
  return new FarhandError(
    "not_found",
    `No worker is paired as "${name}".${didYouMean(name, paired)} "farhand workers" lists those that are.`,
  );
}

import { createHash, createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { setMaxListeners } from "node:events";
import { type Clock, FarhandError, hasCode, type RecordStore, systemClock } from "@farhand/core";
import { type Scope, type TokenInfo, tokenInfoSchema, tokenNameSchema } from "@farhand/core/api";
import { ignoring, parseOrThrow, sleep } from "@farhand/core/support";
import { z } from "zod";

/** Whoever made a request. */
export interface Caller {
  name: string;
  scope: Scope;
  /** Whether its paths are this machine's. */
  local: boolean;
  /** Aborts with `until`, or when the token is revoked. `until` must abort in the end. */
  whileValid: (until: AbortSignal) => AbortSignal;
}

/** The program that made the API, or another source. */
export const trustedCaller: Caller = {
  name: "owner",
  scope: "full",
  local: true,
  whileValid: (until) => until,
};

const collection = "api-tokens";
const storedSchema = tokenInfoSchema.extend({ hash: z.string(), salt: z.string().optional() });
/** How soon a token's open streams end, once any source has revoked it. */
const recheckMs = 1000;
const maxTokens = 1000;

const digest = (text: string) => createHash("sha256").update(text).digest("hex");

export function isSameSecret(given: string, expected: string): boolean {
  return hasHash(given, digest(expected));
}

function hasHash(given: string, hash: string): boolean {
  return timingSafeEqual(Buffer.from(digest(given)), Buffer.from(hash));
}

/** The API's tokens. The store has only their hashes, and every source on it takes them. */
export class Tokens {
  readonly #records: RecordStore;
  readonly #clock: Clock;
  readonly #watches = new Map<string, { revoked: AbortSignal; streams: number }>();

  constructor(records: RecordStore, clock: Clock = systemClock) {
    this.#records = records;
    this.#clock = clock;
  }

  /** Returns the token, which cannot be had again. */
  async create(name: string, scope: Scope): Promise<string> {
    if ((await this.list()).length >= maxTokens) {
      throw new FarhandError("limit_exceeded", `There are ${maxTokens} tokens. Revoke some.`);
    }
    const token = `fh.${name}.${randomBytes(32).toString("base64url")}`;
    await this.#put({ name, scope, hash: digest(token) }, 0).catch((cause: unknown) => {
      if (!hasCode(cause, "conflict")) throw cause;
      const message = `There is a token named ${name}. Revoke it, or choose another name.`;
      throw new FarhandError("already_exists", message, { cause });
    });
    return token;
  }

  /** A full token that whoever has `secret` can work out again. Once revoked, the next is another. */
  async derive(name: string, secret: string): Promise<string> {
    while (true) {
      const { stored, version = 0 } = (await this.#read(name)) ?? {};
      const salt = stored?.salt ?? randomBytes(16).toString("base64url");
      const mac = createHmac("sha256", secret).update(`api token ${name} ${salt}`);
      const token = `fh.${name}.${mac.digest("base64url")}`;
      if (stored && hasHash(token, stored.hash)) return token;
      await this.#put({ name, scope: "full", hash: digest(token), salt }, version).catch(
        ignoring("conflict"),
      );
    }
  }

  async list(): Promise<TokenInfo[]> {
    const records = await this.#records.listRecords(collection);
    return records.map(({ value }) => tokenInfoSchema.parse(value));
  }

  async revoke(name: string): Promise<void> {
    const found = await this.#read(name);
    if (!found) throw new FarhandError("not_found", `There is no token named ${name}.`);
    await this.#records.deleteRecord(collection, name, found.version);
  }

  /** Undefined unless `token` is one of these. */
  async verify(token: string): Promise<Caller | undefined> {
    const { stored } = (await this.#read(token.split(".")[1] ?? "")) ?? {};
    if (!stored || !hasHash(token, stored.hash)) return undefined;
    const { name, scope } = stored;
    return { name, scope, local: false, whileValid: (until) => this.#whileValid(token, until) };
  }

  #whileValid(token: string, until: AbortSignal): AbortSignal {
    if (until.aborted) return until;
    const watch = this.#watches.get(token) ?? this.#watch(token);
    watch.streams++;
    until.addEventListener("abort", () => watch.streams--);
    return AbortSignal.any([until, watch.revoked]);
  }

  #watch(token: string) {
    const revoked = new AbortController();
    setMaxListeners(0, revoked.signal);
    const watch = { revoked: revoked.signal, streams: 0 };
    this.#watches.set(token, watch);
    const recheck = async () => {
      do {
        await sleep(this.#clock, recheckMs);
        // An outage of the store revokes nothing.
        if (watch.streams > 0 && !(await this.verify(token).catch(() => true)))
          revoked.abort(new FarhandError("unauthorized", "The token has been revoked."));
      } while (watch.streams > 0 && !revoked.signal.aborted);
      this.#watches.delete(token);
    };
    void recheck();
    return watch;
  }

  async #read(name: string) {
    if (!tokenNameSchema.safeParse(name).success) return undefined;
    const record = await this.#records.getRecord(collection, name);
    return record && { stored: storedSchema.parse(record.value), version: record.version };
  }

  async #put(token: Omit<z.infer<typeof storedSchema>, "createdAt">, version: number) {
    const name = parseOrThrow(tokenNameSchema, token.name, "The token's name");
    const value = { ...token, createdAt: this.#clock.now() };
    await this.#records.putRecord(collection, name, value, version);
  }
}

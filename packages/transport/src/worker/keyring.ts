import { isDeepStrictEqual } from "node:util";
import { FarhandError } from "@farhand/core";
import { Serial } from "@farhand/core/support";
import { type JoinCode, parseJoinCode } from "../pairing/join-code.ts";
import { type Identity, prepareKeyFile, readKeyFile, writeKeyFile } from "./key-file.ts";
import type { Fleet, SavedKeys } from "./key-file.ts";
import { createLastingKey, fingerprint } from "../pairing/keys.ts";
import { newMemberName, parseWorkerName } from "../pairing/names.ts";

export interface KeyringOptions {
  keyFile: string;
  join?: string;
  name?: string;
  listen?: unknown;
}

type Identities = [current: Identity, alternative?: Identity];

/** Decides who a worker says it is, and keeps the key file in step with a join. */
export class Keyring {
  readonly #path: string;
  readonly #writes = new Serial();
  #saved: SavedKeys;
  #current: Identity;
  #fleet: Fleet | undefined;
  /**
   * After a crash in the middle of a join, and a restart with no code, only the source knows
   * whether the old pairing or the new one is good. The two then take turns.
   */
  #alternative: Identity | undefined;

  /** A pool's code. It is not saved, and lets a member that was forgotten join again. */
  readonly #poolKey: string | undefined;

  private constructor(path: string, saved: SavedKeys, identities: Identities, poolKey?: string) {
    this.#path = path;
    this.#saved = saved;
    [this.#current, this.#alternative] = identities;
    this.#poolKey = poolKey;
    this.#fleet = saved.fleet;
  }

  static async load({ keyFile, join, name, listen }: KeyringOptions): Promise<Keyring> {
    const code = join === undefined ? undefined : parseJoinCode(join);
    const saved = await readKeyFile(keyFile);
    let candidates = [saved.joining, saved.joined].filter((identity) => identity !== undefined);
    if (code) candidates = [identityFor(code, name, candidates)];
    const [current, alternative] = candidates.filter((identity) => !listen === dials(identity));
    if (!current) throw new FarhandError("invalid_input", explainUnusable(candidates[0], keyFile));
    if (current.codeKey) await prepareKeyFile(keyFile);
    return new Keyring(keyFile, saved, [current, alternative], code?.pool && code.key);
  }

  /** The key of the code that the worker can offer, if the source does not know its own. */
  get codeKey(): string | undefined {
    return this.#current.codeKey ?? this.#poolKey;
  }

  get current(): Identity {
    return this.#current;
  }

  /** The sources that go with the current identity. */
  get fleet(): Fleet {
    return (this.#current.codeKey ? undefined : this.#fleet) ?? { sources: [] };
  }

  /** Takes effect at once, and resolves when it is saved. A source says nothing of its own `url`. */
  async learn(from: string, told: Fleet): Promise<void> {
    const { url } = this.fleet.sources.find(({ id }) => id === from) ?? {};
    const sources = told.sources.map((each) => (url && each.id === from ? { ...each, url } : each));
    const ticket = told.ticket ?? this.fleet.ticket;
    const fleet = { sources, ...(ticket && { ticket }) };
    if (isDeepStrictEqual(fleet, this.#fleet)) return;
    this.#fleet = fleet;
    await this.#save((saved) => ({ ...saved, fleet }));
  }

  /** Whether the source cannot possibly hold the current key. */
  get unsent(): boolean {
    return ![this.#saved.joined?.id, this.#saved.joining?.id].includes(this.#current.id);
  }

  /** Whether this worker has ever joined, with the current identity or an earlier one. */
  get hasJoined(): boolean {
    return this.#saved.joined !== undefined;
  }

  /** Must resolve before the identity's key is sent. The pairing before it stays in the file. */
  saveJoining(identity: Identity): Promise<void> {
    return this.#save((saved) =>
      saved.joined?.key === identity.key ? saved : { ...saved, joining: identity },
    );
  }

  /** The source has welcomed `identity`. If that completes a join, it replaces what was saved. */
  async welcomed({ codeKey, ...joined }: Identity): Promise<void> {
    if (this.#current.codeKey) this.#fleet = undefined;
    this.#current = joined;
    this.#alternative = undefined;
    if (!codeKey && this.#saved.joined?.id === joined.id) return;
    await this.#save(() => ({ joined, fleet: this.#fleet }));
  }

  /**
   * A member that is given its pool's new code is told that its name is taken: by itself. It then
   * goes back to its own key. Says whether this is such a case.
   */
  reclaimName(): boolean {
    const { joined } = this.#saved;
    const { codeKey, ...current } = this.#current;
    if (!codeKey || joined?.name !== current.name || joined.pool !== current.pool) return false;
    this.#current = { ...current, key: joined.key };
    return true;
  }

  /** Moves on to the other identity, if there is one, and says whether there was. */
  tryAlternative(keepCurrent: boolean): boolean {
    const next = this.#alternative;
    if (!next) return false;
    this.#alternative = keepCurrent ? this.#current : undefined;
    this.#current = next;
    return true;
  }

  #save(change: (saved: SavedKeys) => SavedKeys): Promise<void> {
    return this.#writes.run(async () => {
      const next = change(this.#saved);
      await writeKeyFile(this.#path, next);
      this.#saved = next;
    });
  }
}

/** The saved identity that was made from this code, or else a new one. */
function identityFor(code: JoinCode, wanted: string | undefined, saved: Identity[]): Identity {
  const { name: codeName, pool, key: codeKey, ...route } = code;
  const id = fingerprint(codeKey);
  const member = saved.find((identity) => identity.pool === codeName);
  const name = wanted ?? (pool ? (member?.name ?? newMemberName()) : codeName);
  parseWorkerName(name);
  if (!pool && name !== codeName) {
    const message = `This join code is for "${codeName}". Leave out --name, or use a pool's code.`;
    throw new FarhandError("invalid_input", message);
  }
  const fresh = { ...route, name, pool: pool && codeName, id, key: createLastingKey(), codeKey };
  return saved.find((identity) => identity.id === id && identity.name === name) ?? fresh;
}

export function dials({ url, hubs }: Identity): boolean {
  return url !== undefined || hubs !== undefined;
}

function explainUnusable(identity: Identity | undefined, path: string): string {
  if (!identity) {
    return `This worker has not joined: there is no key in ${path}. Run "farhand pair NAME" on the source, and pass the code with --join.`;
  }
  return !dials(identity)
    ? `"${identity.name}" is paired for the source to dial it. Say where to wait, with --listen HOST:PORT.`
    : `"${identity.name}" is paired to dial ${identity.url ?? "a hub"}. Leave out --listen, or pair it with --dial.`;
}

import { FarhandError, Serial } from "@farhand/core";
import { parseJoinCode } from "./join-code.ts";
import { type Identity, prepareKeyFile, readKeyFile, writeKeyFile } from "./key-file.ts";
import type { SavedKeys } from "./key-file.ts";
import { createLastingKey, fingerprint } from "./keys.ts";

/** Decides who a worker says it is, and keeps the key file in step with a join. */
export class Keyring {
  readonly #path: string;
  readonly #writes = new Serial();
  #saved: SavedKeys;
  #current: Identity;
  /**
   * After a crash in the middle of a join, and a restart with no code, only the source knows
   * whether the old pairing or the new one is good. The two then take turns.
   */
  #alternative: Identity | undefined;

  private constructor(path: string, saved: SavedKeys, current: Identity, alternative?: Identity) {
    this.#path = path;
    this.#saved = saved;
    this.#current = current;
    this.#alternative = alternative;
  }

  static async load(path: string, join: string | undefined, listens: boolean): Promise<Keyring> {
    const code = join === undefined ? undefined : parseJoinCode(join);
    const saved = await readKeyFile(path);
    let candidates = [saved.joining, saved.joined].filter((identity) => identity !== undefined);
    if (code) {
      const id = fingerprint(code.key);
      const fresh = { ...code, id, key: createLastingKey(), codeKey: code.key };
      candidates = [candidates.find((identity) => identity.id === id) ?? fresh];
    }
    const [current, alternative] = candidates.filter(({ url }) => listens === (url === undefined));
    if (!current) throw new FarhandError("invalid_input", explainMisfit(candidates[0], path));
    if (current.codeKey) await prepareKeyFile(path);
    return new Keyring(path, saved, current, alternative);
  }

  get current(): Identity {
    return this.#current;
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
    return this.#save(({ joined }) =>
      joined?.id === identity.id ? { joined } : { joined, joining: identity },
    );
  }

  /** The source has welcomed `identity`. If that completes a join, it replaces what was saved. */
  async welcomed({ codeKey, ...joined }: Identity): Promise<void> {
    this.#current = joined;
    this.#alternative = undefined;
    if (codeKey) await this.#save(() => ({ joined }));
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

function explainMisfit(identity: Identity | undefined, path: string): string {
  if (!identity) {
    return `This worker has not joined: there is no key in ${path}. Run "farhand pair NAME" on the source, and pass the code with --join.`;
  }
  return identity.url === undefined
    ? `"${identity.name}" is paired for the source to dial it. Say where to wait, with --listen HOST:PORT.`
    : `"${identity.name}" is paired to dial ${identity.url}. Leave out --listen, or pair it with --dial.`;
}

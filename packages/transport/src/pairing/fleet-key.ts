import { createPrivateKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import type { RecordStore } from "@farhand/core";
import { z } from "zod";
import type { Sealer } from "./seal.ts";
import { Table } from "./table.ts";

const schema = z.object({ format: z.literal(1), key: z.string() });
const name = "key";

/**
 * The private key that all sources of one store share, and by which a hub knows them. The first to
 * come makes it. Opening it is also what shows that a source has the right secret.
 */
export class FleetKey {
  readonly #table: Table<z.infer<typeof schema>>;
  readonly #sealer: Sealer;
  #key: KeyObject | undefined;

  constructor(records: RecordStore, sealer: Sealer) {
    this.#table = new Table(records, "fleet", schema);
    this.#sealer = sealer;
  }

  /** Throws `unauthorized` if the secret is not the store's. */
  async open(): Promise<KeyObject> {
    if (this.#key) return this.#key;
    const place = this.#table.place(name);
    let key = "";
    await this.#table.update(name, (stored) => {
      key = stored?.key ?? this.#sealer.seal(generate(), place);
      return stored ? undefined : { format: 1, key };
    });
    return (this.#key = createPrivateKey(this.#sealer.open(key, place)));
  }

  /** Throws as `open` does, but makes no key. */
  async verify(): Promise<void> {
    const stored = await this.#table.get(name);
    if (stored) this.#sealer.open(stored.key, this.#table.place(name));
  }

  async forget(): Promise<void> {
    await this.#table.remove(name);
    this.#key = undefined;
  }
}

function generate(): string {
  const { privateKey } = generateKeyPairSync("ed25519");
  return privateKey.export({ type: "pkcs8", format: "pem" }).toString();
}

import { isDeepStrictEqual } from "node:util";
import type { RecordStore } from "@farhand/core";
import { isLoopback } from "@farhand/core/support";
import { z } from "zod";
import { bounds } from "../bounds.ts";
import type { Context } from "../context.ts";
import { addressSchema, hubsSchema, nameSchema } from "./names.ts";
import type { Route } from "./pairings.ts";
import type { Sealer } from "./seal.ts";
import { Table } from "./table.ts";

/** Where workers can reach one source. */
export const sourceAddressSchema = z.object({
  id: nameSchema,
  url: addressSchema.optional(),
  hubs: hubsSchema.optional(),
});
export type SourceAddress = z.infer<typeof sourceAddressSchema>;

const recordSchema = z.object({
  format: z.literal(1),
  seenAt: z.number(),
  /** Sealed, so that a writer without the secret cannot choose what workers dial. */
  address: z.string(),
});

/** The addresses of the sources that share a store. Each source passes them on to its workers. */
export class Announcements {
  readonly #table: Table<z.infer<typeof recordSchema>>;
  readonly #sealer: Sealer;
  readonly #context: Context;
  #own: SourceAddress;
  #all: SourceAddress[] | undefined;

  constructor(id: string, records: RecordStore, sealer: Sealer, context: Context) {
    this.#table = new Table(records, "source-addresses", recordSchema);
    this.#sealer = sealer;
    this.#context = context;
    this.#own = { id };
  }

  /** Takes effect at the next `refresh`. A field that is already set keeps its value. */
  announce(address: Omit<SourceAddress, "id">): void {
    this.#own = { ...address, ...this.#own };
  }

  /** Renews this source's record, removes those that are long gone, and reads the rest. */
  async refresh(): Promise<void> {
    const { clock, timings } = this.#context;
    const now = clock.now();
    const gone = ({ seenAt }: { seenAt: number }) => now - seenAt > timings.sourceGoneMs;
    const found = [];
    for (const [id, record] of await this.#table.list()) {
      if (record && gone(record)) await this.#table.remove(id, gone);
      else if (record) found.push({ seenAt: record.seenAt, address: this.#open(id, record) });
    }

    const own = this.#own;
    const stored = found.find(({ address }) => address?.id === own.id);
    const current = stored && now - stored.seenAt < timings.presenceMs;
    const reachable = own.url !== undefined || own.hubs !== undefined;
    if (reachable && !(current && isDeepStrictEqual(stored.address, own))) {
      const address = this.#sealer.seal(JSON.stringify(own), this.#table.place(own.id));
      await this.#table.update(own.id, () => ({ format: 1, seenAt: now, address }));
    }

    // If several sources have announced the same URL, only the latest can be listening there.
    const others = found
      .sort((a, b) => b.seenAt - a.seenAt)
      .flatMap(({ address }) => (address && address.id !== own.id ? [address] : []));
    this.#all = [own, ...others]
      .filter(({ url }, at, all) => !url || all.findIndex((other) => other.url === url) === at)
      .slice(0, bounds.sources)
      .sort((a, b) => a.id.localeCompare(b.id));
  }

  /**
   * What to tell a worker that dials, once the store has been read.
   *
   * This source's own `url` is left out, because the worker has a way here
   * that works. So is an address on loopback, unless the worker was paired on loopback too.
   */
  listFor(route: Route): SourceAddress[] | undefined {
    if ("dial" in route) return undefined;
    const isLocal = (url: string) => isLoopback(new URL(url).hostname);
    const near = ("url" in route ? [route.url] : route.hubs).some(isLocal);
    return this.#all?.map(({ url, ...rest }) =>
      url && rest.id !== this.#own.id && (near || !isLocal(url)) ? { ...rest, url } : rest,
    );
  }

  #open(id: string, { address }: { address: string }): SourceAddress | undefined {
    try {
      const text = this.#sealer.open(address, this.#table.place(id));
      return sourceAddressSchema.parse(JSON.parse(text));
    } catch {
      return undefined; // No source of ours wrote it.
    }
  }
}

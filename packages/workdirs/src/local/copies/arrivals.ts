import type { PackCache } from "@farhand/checkpoints";
import { FarhandError } from "@farhand/core";
import { abortable } from "@farhand/core/support";
import type { Pack, PackReader } from "@farhand/core/workdirs";

/** Brings packs into a cache. Of all who want a pack at one time, one fetches it. */
export class PackArrivals {
  readonly #cache: PackCache;
  /** By id. Each settles when its fetcher has the pack, or has given up. */
  readonly #underWay = new Map<string, Promise<void>>();

  constructor(cache: PackCache) {
    this.#cache = cache;
  }

  async fetch(packs: Pack[], readPack: PackReader, signal: AbortSignal): Promise<void> {
    let wanted = [...new Map(packs.map((pack) => [pack.id, pack])).values()];
    while (wanted.length > 0) {
      const own = wanted.filter(({ id }) => !this.#underWay.has(id));
      wanted = wanted.filter(({ id }) => this.#underWay.has(id));
      const others = wanted.flatMap(({ id }) => this.#underWay.get(id) ?? []);
      await this.#fetchAlone(own, readPack, signal);
      await abortable(Promise.all(others), signal);
    }
  }

  async #fetchAlone(packs: Pack[], readPack: PackReader, signal: AbortSignal): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    for (const { id } of packs) this.#underWay.set(id, promise);
    try {
      const held = await Promise.all(packs.map((pack) => this.#cache.held(pack)));
      // All are asked for before one is read, so that they take one round trip together.
      const asked = packs.flatMap((pack, at) => {
        const from = held[at] ?? 0;
        return from < pack.size ? [{ pack, from, bytes: readPack(pack, from, signal) }] : [];
      });
      for (const { pack, from, bytes } of asked) {
        if ((await this.#cache.receive(pack, from, bytes, signal)) < pack.size)
          throw new FarhandError("protocol", `Pack ${pack.id} of the project ended early.`);
      }
    } finally {
      for (const { id } of packs) this.#underWay.delete(id);
      resolve();
    }
  }
}

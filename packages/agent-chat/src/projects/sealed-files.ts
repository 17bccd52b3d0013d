import { hash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { FarhandError } from "@farhand/core";
import { ignoring, parseOrThrow } from "@farhand/core/support";
import {
  type IncludedFiles,
  includedFilesSchema,
  includePath,
  type Pack,
} from "@farhand/core/workdirs";
import type { StoredPacks } from "./stored-packs.ts";

/** Encrypts with the source's secret. `open` throws `unauthorized` for another secret or `place`. */
export interface Sealer {
  seal(text: string, place: string): string;
  open(sealed: string, place: string): string;
}

const place = "included-files";

/**
 * The ignored files that come along with a project. They are sealed into a pack of their own, which no
 * checkpoint builds on, so that no export or worker is given it.
 */
export class SealedFiles {
  readonly #packs: StoredPacks;
  readonly #sealer: Sealer | undefined;
  readonly #closed: AbortSignal;

  constructor(packs: StoredPacks, sealer: Sealer | undefined, closed: AbortSignal) {
    this.#packs = packs;
    this.#sealer = sealer;
    this.#closed = closed;
  }

  /** The result is a capture's `sealed`. It stays for as long as the chat `user` does, or else for a day. */
  async put(files: IncludedFiles, user?: string): Promise<Pack> {
    if (!this.#sealer) {
      const message = `This source has no \`sealer\`, so it cannot store the files that ${includePath} names.`;
      throw new FarhandError("unsupported", message);
    }
    const checked = parseOrThrow(includedFilesSchema, files, "The included files");
    const bytes = Buffer.from(this.#sealer.seal(JSON.stringify(checked), place));
    const pack = { id: hash("sha256", bytes), size: bytes.length };
    const read = (_: Pack, from: number) => ReadableStream.from([bytes.subarray(from)]);
    await this.#packs.put(pack, read, this.#closed, user);
    return pack;
  }

  /** Undefined if the store lacks them, as after an import, or if another secret sealed them. */
  open(pack: Pack, signal: AbortSignal): Promise<IncludedFiles | undefined> {
    return buffer(this.#packs.read(pack, 0, signal))
      .then((sealed) => this.#sealer?.open(String(sealed), place))
      .then((text) => (text ? includedFilesSchema.parse(JSON.parse(text)) : undefined))
      .catch(ignoring("not_found", "unauthorized"));
  }
}

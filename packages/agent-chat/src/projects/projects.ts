import { hash } from "node:crypto";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { FarhandError } from "@farhand/core";
import { parseOrThrow } from "@farhand/core/support";
import {
  type Capture,
  type Copies,
  type Merges,
  type Pack,
  type PackReader,
  packSchema,
  type TakenCapture,
  takenCaptureSchema,
  unignoredWarning,
  type Workdirs,
} from "@farhand/core/workdirs";
import { acrossCuts, connect, copiesOf, type Workers } from "../connect.ts";
import { reportProgress } from "./progress.ts";
import { SealedFiles, type Sealer } from "./sealed-files.ts";
import type { StoredPacks } from "./stored-packs.ts";

/** The source's own machine, where its user's projects are. */
export interface Home {
  copies: Copies;
  merges: Merges;
  /** For its saves, which it has even if it runs no chats. */
  workdirs: Workdirs;
  /** Where that machine keeps packs. */
  packDirectory: string;
}

export interface CaptureOptions {
  /** The worker that has the project. Default: the source's own machine. */
  worker?: string | null;
  /** Told in a sentence how far a long transfer has come. */
  onProgress?: (detail: string) => void;
  /** Told what the user should know before the project is stored. If it throws, nothing is. */
  onWarning?: (text: string) => void;
  /** For a user who cannot be asked meanwhile. If given, even empty, any other warning is thrown as `conflict`. */
  acceptedWarning?: string;
  signal?: AbortSignal;
}

/** Packs that are handled together share their round trips, to a worker and to the store. */
const packsAtOnce = 6;
/** The end of a pack, which cannot be told from its hash. */
const proofBytes = 1024;

/** The chat that a capture is taken for. */
interface User {
  id: string;
  /** Gives what it may have of the capture, before anything is stored. */
  fit?: (taken: TakenCapture) => TakenCapture;
}

/** Brings projects into the store, for chats to start from. */
export class Projects {
  /** The files that a project's `.worktreeinclude` names. */
  readonly sealed: SealedFiles;
  readonly #host: Workers & { home?: Home };
  readonly #packs: StoredPacks;
  readonly #closed: AbortSignal;

  constructor(
    host: Workers & { home?: Home; sealer?: Sealer },
    packs: StoredPacks,
    closed: AbortSignal,
  ) {
    this.sealed = new SealedFiles(packs, host.sealer, closed);
    this.#host = host;
    this.#packs = packs;
    this.#closed = closed;
  }

  /**
   * Stores a directory as it is now. Pass the result as the `project` of any number of new chats,
   * within a day, or until the last chat made from it is removed. If it is for one chat, that chat keeps it.
   */
  async capture(
    path: string | null,
    options: CaptureOptions = {},
    { id: user, fit }: Partial<User> = {},
  ): Promise<Capture> {
    const { worker = null, onProgress, onWarning, acceptedWarning } = options;
    const signal = AbortSignal.any([this.#closed, options.signal ?? this.#closed]);
    const copies = await this.#copiesOn(worker, signal);
    const answer = await copies.capture({ path }, signal);
    const taken = parseOrThrow(takenCaptureSchema, answer, "The captured project", "protocol");
    const { included, ...capture } = fit?.(taken) ?? taken;
    const warning = unignoredWarning(capture.secrets);
    if (warning && warning !== (acceptedWarning ?? warning))
      throw new FarhandError("conflict", warning, { reason: "secrets" });
    if (warning) onWarning?.(warning);
    const sealed = included && (await this.sealed.put(included, user));
    const from = (...args: Parameters<PackReader>) => copies.readPack(...args);
    const read = reportProgress(
      this.#host.clock,
      capture.packs,
      from,
      "Storing the project",
      onProgress,
    );
    await forEachPack(capture, async (pack) => {
      const put = async () => {
        if (worker !== null) await this.#requireProof(pack, from, signal);
        return this.#packs.put(pack, read, signal, user);
      };
      const held = () => this.#packs.held(pack);
      if ((await acrossCuts(this.#host, { worker, signal }, put, held)) < pack.size)
        throw new FarhandError("protocol", `Pack ${pack.id} of the project was cut short.`);
    });
    // A machine keeps its spares by this id, so a worker must not be able to claim another's.
    const claimed = capture.project.id;
    const id = worker === null ? claimed : hash("sha256", `${worker}\0${claimed}`).slice(0, 32);
    return { ...capture, sealed, project: { ...capture.project, id, worker: worker ?? undefined } };
  }

  /** Has the chat `user` keep a capture's packs. Throws `not_found` unless the store has them all. */
  async keep({ packs, sealed }: Pick<Capture, "packs" | "sealed">, user: string): Promise<void> {
    const nothing = () => ReadableStream.from<Uint8Array>([]);
    await forEachPack({ packs: sealed ? [...packs, sealed] : packs }, async (pack) => {
      if ((await this.#packs.put(pack, nothing, this.#closed, user)) === pack.size) return;
      const message = `The store lacks pack ${pack.id} of the project. Send the project again.`;
      throw new FarhandError("not_found", message);
    });
  }

  /** How many of a pack's bytes the store has. For a project that is captured on another machine. */
  held(pack: Pack): Promise<number> {
    return this.#packs.held(parseOrThrow(packSchema, pack, "The pack"));
  }

  /**
   * Stores `bytes`, which begin at offset `from` of the pack, and returns how much of it the store
   * then has. What arrived before a failure is kept. Throws `conflict` if they would leave a gap.
   */
  append(pack: Pack, from: number, bytes: AsyncIterable<Uint8Array>): Promise<number> {
    async function* read(_: Pack, held: number) {
      if (from > held)
        throw new FarhandError("conflict", `The store has only ${held} bytes of pack ${pack.id}.`);
      let offset = from;
      for await (const piece of bytes) {
        yield piece.subarray(Math.max(0, held - offset));
        offset += piece.length;
      }
    }
    return this.#packs.put(parseOrThrow(packSchema, pack, "The pack"), read, this.#closed);
  }

  /** A stored pack, from offset `from`. */
  read(pack: Pack, from = 0, signal = this.#closed): AsyncIterable<Uint8Array> {
    return this.#packs.read(pack, from, signal);
  }

  /** A chat's worker may read its packs. So to name one that the store has already, a worker must have it too. */
  async #requireProof(pack: Pack, read: PackReader, signal: AbortSignal): Promise<void> {
    if ((await this.#packs.held(pack)) < pack.size) return;
    const from = Math.max(0, pack.size - proofBytes);
    let rest = await buffer(this.#packs.read(pack, from, signal));
    for await (const piece of read(pack, from, signal)) {
      if (!rest.subarray(0, piece.length).equals(piece)) break;
      rest = rest.subarray(piece.length);
    }
    if (rest.length > 0)
      throw new FarhandError(
        "protocol",
        `The worker does not have pack ${pack.id}, which it named.`,
      );
  }

  async #copiesOn(worker: string | null, signal: AbortSignal): Promise<Copies> {
    const { home } = this.#host;
    if (worker !== null) return copiesOf((await connect(this.#host, worker, signal)).client);
    if (home) return home.copies;
    throw new FarhandError("unsupported", "This source reads no projects on its own machine.");
  }
}

function forEachPack({ packs }: Pick<Capture, "packs">, work: (pack: Pack) => Promise<void>) {
  return Readable.from(packs).forEach(work, { concurrency: packsAtOnce });
}

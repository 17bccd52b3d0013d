import { existsSync } from "node:fs";
import { join } from "node:path";
import { PackCache } from "@farhand/checkpoints";
import { type Clock, FarhandError, type Logger, messageOf } from "@farhand/core";
import { KeyedSerial, parseOrThrow } from "@farhand/core/support";
import {
  type AdoptRequest,
  adoptRequestSchema,
  type CaptureRequest,
  type CopyRequest,
  type CopySetup,
  copyRequestSchema,
  type DirectoryInfo,
  type PackReader,
  type Restored,
  type Supply,
  type TakenCapture,
} from "@farhand/core/workdirs";
import { copyOf, type WorkdirRules } from "../../workdir.ts";
import { fetchLog } from "../fetch-log.ts";
import type { RunningTurns } from "../running-turns.ts";
import type { HostedCopies } from "../with-checkpoints.ts";
import { PackArrivals } from "./arrivals.ts";
import { ChatCopies, type ChatRepositories } from "./chat-copies.ts";
import { setupOf } from "./copy-setup.ts";
import { asFullDisk, hasRoomToSpare } from "./disk-space.ts";
import { inspect } from "./inspect.ts";
import { Projects } from "./projects.ts";
import { CopyRecords } from "./records.ts";
import type { Slots } from "./slots.ts";
import { Spares } from "./spares.ts";
import { Upkeep } from "./upkeep.ts";

interface LocalCopiesOptions {
  /** For all but the copies themselves. */
  directory: string;
  slots: Slots;
  rules: WorkdirRules;
  repositories: ChatRepositories;
  turns: RunningTurns;
  /** Marks the open sessions of chats that work in a copy. */
  sessions: RunningTurns;
  limitBytes: number;
  trustsPacks: boolean | undefined;
  maxBytes: number | undefined;
  clock: Clock;
  logger: Logger;
}

/** This machine's projects and copies, as a source asks for them. It runs each chat's calls one at a time. */
export class LocalCopies implements HostedCopies {
  readonly directory: string;
  /** The directory of a `PackCache`. */
  readonly packDirectory: string;
  readonly #options: LocalCopiesOptions;
  readonly #cache: PackCache;
  readonly #arrivals: PackArrivals;
  readonly #projects: Projects;
  /** By key. */
  readonly #chats: CopyRecords;
  readonly #spares: Spares;
  readonly #copies: ChatCopies;
  readonly #writes = new KeyedSerial();
  readonly #upkeep: Upkeep;

  constructor(options: LocalCopiesOptions) {
    const { directory, clock } = options;
    this.#options = options;
    this.directory = options.slots.directory;
    this.packDirectory = join(directory, "packs");
    const cache = new PackCache(this.packDirectory, { trusted: options.trustsPacks });
    this.#cache = cache;
    this.#arrivals = new PackArrivals(cache);
    this.#projects = new Projects({ ...options, cache, directory: join(directory, "projects") });
    this.#chats = new CopyRecords(join(directory, "chats"), clock);
    this.#spares = new Spares({ ...options, cache, chats: this.#chats });
    this.#copies = new ChatCopies({ ...options, chats: this.#chats, spares: this.#spares });
    this.#upkeep = new Upkeep({
      ...options,
      cache,
      projects: this.#projects,
      chats: this.#chats,
      spares: this.#spares,
      repositoryOf: (key) => options.repositories.directoryOf(key),
      evict: (key, signal) => this.#writes.run(key, () => this.#copies.evict(key, signal)),
    });
    if (existsSync(this.packDirectory)) this.#upkeep.schedule();
  }

  async capture(request: CaptureRequest, signal: AbortSignal): Promise<TakenCapture> {
    const capture = await this.#projects.capture(request, signal);
    this.#upkeep.schedule();
    return capture;
  }

  readonly readPack: PackReader = (...args) => this.#projects.readPack(...args);

  inspect(request: CaptureRequest, signal: AbortSignal): Promise<DirectoryInfo> {
    return inspect(request, this.#options, signal);
  }

  async has(key: string): Promise<boolean> {
    return this.#copies.isWhole(checkedKey(key));
  }

  async make(given: CopyRequest, supply: Supply, signal: AbortSignal): Promise<Restored> {
    const request = parseOrThrow(copyRequestSchema, given, "The request for a copy");
    return this.#writes.run(request.key, async () => {
      try {
        return await this.#make(request, supply, signal);
      } catch (error) {
        const full = await asFullDisk(error, [this.directory, this.packDirectory]);
        if (!full) throw error;
        await this.#giveUp(request).catch((failure: unknown) => {
          this.#options.logger.warn("Could not free a full disk.", { error: messageOf(failure) });
        });
        throw full;
      }
    });
  }

  async adopt(given: AdoptRequest, readPack: PackReader, signal: AbortSignal): Promise<void> {
    const { key, bases } = parseOrThrow(adoptRequestSchema, given, "The chat's bases");
    const packs = bases.flatMap((base) => base.packs);
    await this.#arrivals.fetch(packs, readPack, signal);
    const repository = this.#options.repositories.of(key);
    for (const base of bases) await repository.adopt(base, this.#cache, signal);
  }

  async confirm(key: string, id: string): Promise<void> {
    await this.#writes.run(checkedKey(key), () => {
      const record = this.#chats.read(key);
      if (record?.state === "whole") this.#chats.write({ ...record, stored: id });
    });
    this.#upkeep.schedule();
  }

  keys(): string[] {
    return this.#chats.owners();
  }

  /** Whether the chat's repository is needed, since a copy stands on it. */
  needsRepository(key: string): boolean {
    return (this.#chats.read(key)?.state ?? "empty") !== "empty";
  }

  setupOf(key: string, cwd: string | null): CopySetup | undefined {
    const copy = copyOf(cwd, this.#options.rules);
    return copy === undefined ? undefined : setupOf(copy, () => this.#options.repositories.of(key));
  }

  hold(key: string, cwd: string | null): Disposable | undefined {
    const copy = copyOf(cwd, this.#options.rules);
    if (copy === undefined) return undefined;
    const mark = this.#options.sessions.mark(key, copy);
    return {
      [Symbol.dispose]: () => {
        this.#chats.touch(key);
        mark[Symbol.dispose]();
      },
    };
  }

  /** Removes the chat's copy, whatever it holds, and with a project's last chat here its spare. */
  remove(key: string): Promise<void> {
    return this.#writes.run(key, async () => {
      const record = this.#chats.read(key);
      if (record) await this.#copies.empty(key);
      this.#chats.remove(key);
      if (record?.project) await this.#spares.dropIfUnused(record.project);
    });
  }

  /** Makes the spares that are wanted, and evicts and sweeps. It also runs by itself. */
  tidy(): Promise<void> {
    return this.#upkeep.run();
  }

  close(): Promise<void> {
    return this.#upkeep.close();
  }

  async #make(request: CopyRequest, supply: Supply, signal: AbortSignal): Promise<Restored> {
    const { key, id, project, bases } = request;
    const { repositories } = this.#options;
    signal.throwIfAborted();
    await this.adopt(request, supply.readPack, signal);
    const repository = repositories.of(key);
    const directory = repositories.directoryOf(key);
    await fetchLog({ repository, directory, id }, supply.readLog, signal);
    if (!(await repository.has(id)))
      throw new FarhandError("not_found", `The chat's log does not have checkpoint ${id}.`);
    const isRoomy = await hasRoomToSpare(this.directory, request);
    if (!isRoomy) await this.#spares.dropAll({ except: project.id });
    const restored = await this.#copies.fill(request, signal);
    const base = isRoomy && !request.noSpare ? bases[0] : undefined;
    this.#upkeep.schedule(base && { project, base });
    return restored;
  }

  /** Frees what a request took of a disk that is now full, so that the other chats can go on. */
  async #giveUp({ key, bases }: CopyRequest): Promise<void> {
    await this.#spares.dropAll();
    if (!this.needsRepository(key)) await this.#copies.empty(key);
    const inUse = new Set(this.#chats.all().flatMap(({ packs }) => packs));
    const packs = bases.flatMap((base) => base.packs);
    await this.#cache.delete(packs.filter(({ id }) => !inUse.has(id)));
  }
}

function checkedKey(key: string): string {
  return parseOrThrow(adoptRequestSchema.shape.key, key, "The chat's key");
}

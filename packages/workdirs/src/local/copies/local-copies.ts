import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { type CheckpointRepository, PackCache, projectAt } from "@farhand/checkpoints";
import { type Clock, FarhandError, type Logger, messageOf } from "@farhand/core";
import { parseOrThrow, RecentMap, Serial } from "@farhand/core/support";
import {
  type AdoptRequest,
  adoptRequestSchema,
  type CaptureRequest,
  type CopyRequest,
  type CopySetup,
  copyRequestSchema,
  type DirectoryInfo,
  fileList,
  type PackReader,
  type Restored,
  type Supply,
  type TakenCapture,
} from "@farhand/core/workdirs";
import { confine, isInsideRoots } from "../../roots.ts";
import { copyOf, locateWorkdir, type WorkdirRules } from "../../workdir.ts";
import { chatIdOf, isVacant } from "../destinations.ts";
import { fetchLog } from "../fetch-log.ts";
import type { RunningTurns } from "../running-turns.ts";
import type { HostedCopies } from "../with-checkpoints.ts";
import { PackArrivals } from "./arrivals.ts";
import { setupOf } from "./copy-setup.ts";
import { isAllStored, restMs } from "./eviction.ts";
import { hasCommittedSecrets, placeIncludedFiles } from "./included-files.ts";
import { Projects } from "./projects.ts";
import { type CopyRecord, CopyRecords, newSlot, type StoredRecord } from "./records.ts";
import { nameOf, type Slots } from "./slots.ts";
import { Spares } from "./spares.ts";
import { Upkeep } from "./upkeep.ts";

/** The private repositories of the chats on this machine. */
export interface ChatRepositories {
  of(key: string): CheckpointRepository;
  directoryOf(key: string): string;
  /** The chat's directory `path` has been made as the request asked. */
  restored(request: CopyRequest, path: string): void;
  drop(key: string): Promise<void>;
}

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

/** The copies on this machine, from their making to their eviction. */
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
  readonly #writes = new RecentMap<string, Serial>(10_000);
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
    const isOwned = (slot: string) =>
      [...this.#spares.ready.all(), ...this.#chats.all()].some((one) => one.slot === slot);
    this.#spares = new Spares({ ...options, cache, isOwned });
    this.#upkeep = new Upkeep({
      ...options,
      cache,
      projects: this.#projects,
      chats: this.#chats,
      spares: this.#spares,
      repositoryOf: (key) => options.repositories.directoryOf(key),
      evict: (key, signal) => this.#evict(key, signal),
    });
    if (existsSync(this.packDirectory)) this.#upkeep.schedule();
  }

  async capture(request: CaptureRequest, signal: AbortSignal): Promise<TakenCapture> {
    const capture = await this.#projects.capture(request, signal);
    this.#upkeep.schedule();
    return capture;
  }

  readonly readPack: PackReader = (...args) => this.#projects.readPack(...args);

  /** Whether the project at that real path was captured here in the last week. */
  hasCaptured(top: string): boolean {
    return this.#projects.knows(top);
  }

  async inspect({ path: asked }: CaptureRequest, signal: AbortSignal): Promise<DirectoryInfo> {
    const { rules, turns } = this.#options;
    if (asked === null && rules.roots?.length === 0)
      return { path: null, holds: "absent", activeChats: [] };
    const path = copyOf(asked, rules) ?? (await locateWorkdir(asked, rules.roots));
    const holds = (await isVacant(path)) || "files";
    const active = new Set<string>();
    for (const { key, cwd } of await turns.list())
      if (await isInsideRoots(cwd, [path])) active.add(chatIdOf(key));
    const top = (await projectAt(path, signal).catch(() => undefined))?.root;
    // What lies above the roots is not the source's to know.
    const isShown =
      top && existsSync(join(top, ".git")) && (await isInsideRoots(top, rules.roots ?? [top]));
    const repository = isShown ? top : undefined;
    return { path, holds, repository, activeChats: [...active].slice(0, 100) };
  }

  async has(key: string): Promise<boolean> {
    const { slots, repositories } = this.#options;
    this.#chats.touch(parseOrThrow(adoptRequestSchema.shape.key, key, "The chat's key"));
    const record = this.#chats.read(key);
    if (record?.state !== "whole" || !record.made || !existsSync(slots.pathOf(record)))
      return false;
    return repositories.of(key).has(record.made);
  }

  async make(given: CopyRequest, supply: Supply, signal: AbortSignal): Promise<Restored> {
    const { included, ...request } = parseOrThrow(
      copyRequestSchema,
      given,
      "The request for a copy",
    );
    const { key, id, project } = request;
    const { slots, repositories } = this.#options;
    const make = async () => {
      signal.throwIfAborted();
      await this.adopt(request, supply.readPack, signal);
      const repository = repositories.of(key);
      const directory = repositories.directoryOf(key);
      await fetchLog({ repository, directory, id }, supply.readLog, signal);
      if (!(await repository.has(id)))
        throw new FarhandError("not_found", `The chat's log does not have checkpoint ${id}.`);
      const { record, restored } = await this.#write(request, repository, signal);
      const path = slots.pathOf(record);
      const placed = await placeIncludedFiles(path, { repository, id }, included ?? [], signal);
      const unplaced = included && fileList(placed.unplaced);
      // The directory may be empty or ignored, and so in no checkpoint. A link there may lead anywhere.
      const cwd = await confine(join(path, project.subdirectory), [path])
        .then(async (inner) => mkdir(inner, { recursive: true }).then(() => inner))
        .catch(() => path);
      this.#chats.write({ ...record, state: "whole", made: id, stored: id });
      repositories.restored(request, path);
      this.#upkeep.schedule(request);
      const [kept, unfiltered] = [fileList(restored.kept), fileList(restored.unfiltered)];
      return {
        cwd,
        saves: [],
        kept,
        unfiltered,
        unplaced,
        leftBehind: await repository.leftBehind(id),
      };
    };
    return this.#alone(key, make);
  }

  async adopt(given: AdoptRequest, readPack: PackReader, signal: AbortSignal): Promise<void> {
    const { key, bases } = parseOrThrow(adoptRequestSchema, given, "The chat's bases");
    const packs = bases.flatMap((base) => base.packs);
    await this.#arrivals.fetch(packs, readPack, signal);
    const repository = this.#options.repositories.of(key);
    for (const base of bases) await repository.adopt(base, this.#cache, signal);
  }

  async confirm(key: string, id: string): Promise<void> {
    await this.#alone(parseOrThrow(adoptRequestSchema.shape.key, key, "The chat's key"), () => {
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

  /** Removes the chat's copy, whatever it holds. */
  remove(key: string): Promise<void> {
    return this.#alone(key, async () => {
      const record = this.#chats.read(key);
      if (record) await this.#empty(record);
      this.#chats.remove(key);
    });
  }

  /** Makes the spares that are wanted, and evicts and sweeps. It also runs by itself. */
  tidy(): Promise<void> {
    return this.#upkeep.run();
  }

  close(): Promise<void> {
    return this.#upkeep.close();
  }

  /** Brings the chat's copy, or else a spare, or else an empty slot, to the checkpoint. */
  async #write(request: CopyRequest, repository: CheckpointRepository, signal: AbortSignal) {
    const { key, id, project, bases } = request;
    const { slots } = this.#options;
    const own = this.#chats.read(key);
    // A chat that has had a copy here gets the same path again, since the model knows that one.
    const spare = own ? undefined : this.#spares.take(project, this.#chats, key);
    const { slot = newSlot(), name = nameOf(project) } = this.#chats.read(key) ?? {};
    const packs = bases.flatMap((base) => base.packs.map((pack) => pack.id));
    const record: CopyRecord = { slot, name, owner: key, state: "empty", packs };
    const path = slots.pathOf(record);

    const isThere = own && own.state !== "empty" && existsSync(path);
    // No checkpoint describes such a copy, so it cannot be changed by difference.
    if (isThere && !(await hasCommittedSecrets(path, repository, signal))) {
      this.#chats.write({ ...record, state: "changing" });
      try {
        const restored = await repository.restore(id, path, { copy: true, undo: true, signal });
        return { record, restored };
      } catch (error) {
        // What is in the way, such as the lock of a git that was killed, would be so at each try.
        signal.throwIfAborted();
        const text =
          "A copy could not be brought up to date, and is made anew without its ignored files.";
        this.#options.logger.warn(text, { path, error: messageOf(error) });
      }
    }
    this.#chats.write(record);
    const taken = spare && (await this.#spares.bringUp(spare, repository, id, signal));
    if (taken) return { record, restored: taken };
    await slots.prepare(record);
    return { record, restored: await repository.restore(id, path, { copy: true, signal }) };
  }

  async #empty(record: StoredRecord): Promise<void> {
    this.#chats.write({ ...record, state: "empty", packs: [] }, record.usedAt);
    await this.#options.slots.remove(record);
    await this.#options.repositories.drop(record.owner);
  }

  /** False if the chat's copy is in use, or has work that the store lacks. */
  #evict(key: string, signal: AbortSignal): Promise<boolean> {
    const { slots, repositories, sessions, clock } = this.#options;
    const atRest = async () => {
      const open = await sessions.list();
      const record = this.#chats.read(key);
      if (!record || clock.now() - record.usedAt < restMs) return undefined;
      return open.some(({ cwd }) => cwd === slots.pathOf(record)) ? undefined : record;
    };
    return this.#alone(key, async () => {
      const record = await atRest();
      if (!record) return false;
      const path = slots.pathOf(record);
      const mayHaveWork = record.state === "whole" && existsSync(path);
      const isStored = () =>
        isAllStored(record, path, repositories.of(key), signal).catch(() => false);
      if ((mayHaveWork && !(await isStored())) || !(await atRest())) return false;
      await this.#empty(record);
      return true;
    });
  }

  #alone<T>(key: string, work: () => T | Promise<T>): Promise<T> {
    const serial = this.#writes.get(key) ?? new Serial();
    this.#writes.set(key, serial);
    return serial.run(work);
  }
}

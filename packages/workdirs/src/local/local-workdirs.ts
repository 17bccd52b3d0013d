import { existsSync } from "node:fs";
import { readdir, rm, stat, utimes } from "node:fs/promises";
import { join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { CheckpointRepository } from "@farhand/checkpoints";
import {
  type Clock,
  FarhandError,
  type Logger,
  type Save,
  silentLogger,
  systemClock,
} from "@farhand/core";
import { abortable, RecentMap, Serial, Wakeup } from "@farhand/core/support";
import type {
  CheckpointRequest,
  LogReader,
  Moment,
  ReadRequest,
  Recovered,
  RecoverRequest,
  Restored,
  RestoreRequest,
  Survey,
  SurveyRequest,
} from "@farhand/core/workdirs";
import { copiesBeside } from "../copy-paths.ts";
import { readInside } from "../regular-files.ts";
import {
  copyOf,
  locateWorkdir,
  resolveWorkdir,
  topOf,
  uncheckedPathOf,
  type WorkdirRules,
} from "../workdir.ts";
import type { ChatRepositories } from "./copies/chat-copies.ts";
import { withheldIn } from "./copies/copy-notes.ts";
import { LocalCopies } from "./copies/local-copies.ts";
import { Slots } from "./copies/slots.ts";
import { Destinations } from "./destinations.ts";
import { DirectoryNotes } from "./directory-notes.ts";
import { fetchLog } from "./fetch-log.ts";
import { LocalMerges } from "./merges/local-merges.ts";
import { RunningTurns } from "./running-turns.ts";
import { Saves } from "./saves.ts";
import { survey } from "./survey.ts";
import type { HostedWorkdirs } from "./with-checkpoints.ts";

/** Where a machine keeps the copies that its chats work in, and how much of them. */
export interface CopiesOptions {
  /** They lie in a directory `farhand-copies` in it, unless its own path has one. Default: beside Farhand's data. */
  copiesDirectory?: string;
  /** Past this, with their ignored files, checkpoints and packs, idle copies are evicted. Default 20 GiB. */
  copiesBytes?: number;
}

interface LocalWorkdirsOptions extends CopiesOptions {
  /** Holds a repository for each chat. Nothing that a source has collected is lost with it. */
  directory: string;
  /**
   * Holds what moves replaced in the user's directories, which is nowhere else. Default: `directory`
   * with `-saves` added.
   */
  savesDirectory?: string;
  /** The same as the back ends are given. Without them, any directory will do. */
  roots?: string[];
  /** The most that the files of a checkpoint may come to. Default 256 MiB. */
  maxBytes?: number;
  /** Whether the packs of projects come only from a source, so that git need not check them. */
  trustsPacks?: boolean;
  clock?: Clock;
  logger?: Logger;
}

interface Snapshot {
  id: Promise<string>;
  /** Until when a worker that leaves waits for the source to collect it. 0 once that is done. */
  awaitedUntil: number;
}

interface Tracked {
  repository: CheckpointRepository;
  /** The latest snapshots of its turns, by moment. */
  taken: Map<string, Snapshot>;
  /** A try that was cut may still be writing what it got of the log. */
  fetches: Serial;
  /** The checkpoint that a copy has just been made from, for a turn that has yet to start. */
  made?: { id: string; until: number };
  /** What the last restore left. It may have a nested repository that the checkpoint lacks. */
  restored?: Promise<string[]>;
}

const kept = { chats: 200, moments: 16, madeMs: 5000, awaitedMs: 30_000, ms: 7 * 24 * 60 * 60_000 };

const defaultCopiesBytes = 20 * 2 ** 30;

/** The working directories on this machine. */
export class LocalWorkdirs implements HostedWorkdirs, AsyncDisposable {
  readonly copies: LocalCopies;
  readonly merges: LocalMerges;
  readonly #rules: WorkdirRules;
  readonly #options: LocalWorkdirsOptions;
  readonly #chats = new RecentMap<string, Tracked>(kept.chats);
  readonly #notes: DirectoryNotes;
  readonly #turns: RunningTurns;
  readonly #saves: Saves;
  readonly #destinations: Destinations;
  readonly #collected = new Wakeup();
  #sweptAt = 0;

  constructor(options: LocalWorkdirsOptions) {
    const { directory, savesDirectory = `${resolve(directory)}-saves`, maxBytes } = options;
    const roots = options.roots?.map((root) => resolve(root));
    this.#options = { ...options, roots };
    // A chat's key never begins with a dot, so these names are free.
    const notes = (this.#notes = new DirectoryNotes(join(directory, ".notes")));
    const turns = (this.#turns = new RunningTurns(join(directory, ".turns")));
    const saves = (this.#saves = new Saves(resolve(savesDirectory), maxBytes));
    this.#destinations = new Destinations({ roots, notes, turns, saves });

    const {
      copiesBytes = defaultCopiesBytes,
      clock = systemClock,
      logger = silentLogger,
    } = options;
    if (!(copiesBytes >= 0))
      throw new FarhandError("invalid_input", `copiesBytes must be 0 or more, not ${copiesBytes}.`);
    const slots = new Slots(options.copiesDirectory ?? copiesBeside(directory));
    slots.checkOutside(roots ?? []);
    this.#rules = { roots, dataDirectory: directory, copiesDirectory: slots.directory };
    const repositories: ChatRepositories = {
      of: (key) => this.#track(key).repository,
      directoryOf: (key) => join(directory, key),
      restored: ({ key, id, forTurn }, path) => {
        this.#forgetSnapshots(key);
        if (forTurn) this.#track(key).made = { id, until: Date.now() + kept.madeMs };
        notes.saw(key, path, id);
      },
      drop: (key) => this.#dropRepository(key),
    };
    this.copies = new LocalCopies({
      directory: resolve(directory, ".copies"),
      slots,
      rules: this.#rules,
      repositories,
      turns,
      sessions: new RunningTurns(join(directory, ".sessions"), { shared: false }),
      limitBytes: copiesBytes,
      trustsPacks: options.trustsPacks,
      maxBytes,
      clock,
      logger,
    });
    this.merges = new LocalMerges({ rules: this.#rules, saves, copies: this.copies, repositories });
  }

  /** Stops the work on copies that goes on between calls. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.copies.close();
  }

  async take(
    key: string,
    cwd: string | null,
    moment: Moment,
    after?: Promise<unknown>,
  ): Promise<void> {
    const { taken } = this.#track(key);
    const name = nameOf(moment);
    // A turn's first start is the one that counts. Its end is taken anew, since a source with a copy
    // of the store may have asked for that while the turn was still running.
    if (!taken.has(name) || moment.at !== "start") {
      // A turn's last batch leaves first, so that the turn's end does not wait for the snapshot's start.
      const ready = Promise.allSettled([after, moment.at === "end" ? setImmediate() : undefined]);
      const id = ready.then(() => this.#snapshot(key, cwd, moment));
      // If the chat has left, nobody will come for it.
      taken.set(name, { id, awaitedUntil: Date.now() + kept.awaitedMs });
    }
    await taken.get(name)?.id.catch(() => {});
  }

  async collected(signal: AbortSignal): Promise<void> {
    const isAwaited = ({ taken }: Tracked) =>
      taken.values().some(({ awaitedUntil }) => awaitedUntil > Date.now());
    while (this.#chats.values().some(isAwaited)) await this.#collected.wait(signal);
  }

  async *checkpoint(
    { key, cwd, moment, have }: CheckpointRequest,
    signal: AbortSignal,
  ): AsyncGenerator<Uint8Array, string> {
    const { repository, taken } = this.#track(key);
    // The request may have overtaken the prompt, or the source may have ended the turn by itself.
    if (moment && !taken.has(nameOf(moment))) void this.take(key, cwd, moment);
    const snapshot = (moment && taken.get(nameOf(moment))?.id) ?? this.#snapshot(key, cwd);
    try {
      const id = await abortable(snapshot, signal);
      yield* repository.pack([id], have ? [have] : [], signal);
      return id;
    } finally {
      // The source collects in order, so it has passed over any before this one.
      const inOrder = [...taken.values()];
      const passed = inOrder.slice(0, inOrder.findIndex(({ id }) => id === snapshot) + 1);
      for (const each of passed) each.awaitedUntil = 0;
      this.#collected.wake();
    }
  }

  async restore(
    request: RestoreRequest,
    readLog: LogReader,
    signal: AbortSignal,
  ): Promise<Restored> {
    const { key, id } = request;
    const tracked = this.#track(key);
    const { repository } = tracked;
    const over = [...request.over, ...((await tracked.restored) ?? [])];
    if (id !== undefined) {
      const wanted = { repository, directory: join(this.#options.directory, key), id };
      await tracked.fetches.run(() =>
        fetchLog({ ...wanted, from: request.logFrom }, readLog, signal),
      );
    }
    const restored = await this.#destinations.restore({ ...request, over }, repository, signal);
    this.#forgetSnapshots(key);
    if (id !== undefined)
      tracked.restored = repository
        .snapshot(restored.cwd)
        // A file that differs may have been written since, and is then somebody's work.
        .then(async (left) => ((await repository.changedPaths(id, left)).length > 0 ? [] : [left]))
        .catch(() => []);
    return restored;
  }

  async survey(
    request: SurveyRequest,
    log: AsyncIterable<Uint8Array>,
    signal: AbortSignal,
  ): Promise<Survey> {
    const copy = copyOf(request.cwd, this.#rules);
    // Its repository was evicted with it, and the log cannot be read without the chat's bases.
    if (copy !== undefined && !existsSync(copy))
      return { cwd: copy, holds: "nothing", origin: "unknown", lacking: { paths: [], more: 0 } };
    const cwd = copy ?? (await locateWorkdir(request.cwd, this.#options.roots));
    const { repository } = this.#track(request.key);
    return survey({ ...request, cwd, repository, notes: this.#notes }, log, signal);
  }

  saves(): Promise<Save[]> {
    return this.#saves.list();
  }

  async recover(request: RecoverRequest, signal: AbortSignal): Promise<Recovered> {
    const { id, into } = request;
    const mergedIn = await this.#saves.mergedIn(id);
    // Such a save has only some files, so it must not be restored over a whole directory.
    if (mergedIn !== undefined && (await this.merges.isAt(mergedIn, into)))
      return this.merges.recover(id, mergedIn, signal);
    return this.#destinations.recover(request, signal);
  }

  discard(saveId: string): Promise<void> {
    return this.#saves.discard(saveId);
  }

  beginTurn(key: string, cwd: string | null): Disposable {
    const path = copyOf(cwd, this.#rules) ?? uncheckedPathOf(cwd, this.#options.roots);
    this.#notes.update(key, () => ({ cwd: path, arrival: undefined }));
    return this.#turns.mark(key, path);
  }

  async *read({ cwd, path }: ReadRequest, signal: AbortSignal): AsyncGenerator<Uint8Array> {
    const workdir = await resolveWorkdir(cwd, this.#rules);
    yield* readInside(resolve(topOf(workdir), path), workdir.roots, signal);
  }

  async forget(key: string): Promise<void> {
    await this.copies.remove(key);
    await Promise.all([this.#dropRepository(key), this.#notes.forget(key)]);
  }

  /** After a restore: the kept snapshots show the directory as it was before the chat left. */
  #forgetSnapshots(key: string): void {
    const tracked = this.#track(key);
    tracked.taken.clear();
    tracked.made = undefined;
    this.#collected.wake();
  }

  async #dropRepository(key: string): Promise<void> {
    for (const { id } of this.#chats.get(key)?.taken.values() ?? []) await id.catch(() => {});
    this.#chats.delete(key);
    this.#collected.wake();
    await rm(join(this.#options.directory, key), { recursive: true, force: true });
  }

  #track(key: string): Tracked {
    const { directory, maxBytes } = this.#options;
    const tracked = this.#chats.get(key) ?? {
      repository: new CheckpointRepository(join(directory, key), {
        maxBytes,
        withheld: withheldIn,
      }),
      taken: new RecentMap(kept.moments),
      fetches: new Serial(),
    };
    this.#chats.set(key, tracked);
    return tracked;
  }

  async #snapshot(key: string, cwd: string | null, moment?: Moment): Promise<string> {
    const tracked = this.#track(key);
    const { made } = tracked;
    tracked.made = undefined;
    if (made && moment?.at === "start" && Date.now() < made.until) return made.id;
    const { directory } = this.#options;
    const workdir = await resolveWorkdir(cwd, this.#rules);
    const path = topOf(workdir);
    if (workdir.holdsKeys) {
      const message = `${path} holds the user's home or Farhand's data, and so their keys. Work in a project's directory.`;
      throw new FarhandError("unsupported", message);
    }
    const id = await tracked.repository.snapshot(path);
    this.#notes.saw(key, path, id);
    if (this.#notes.read(key).arrival?.cwd === path)
      this.#notes.update(key, () => ({ arrival: undefined }));
    const now = new Date();
    await utimes(join(directory, key), now, now);
    this.#sweep(now.getTime()).catch(() => {});
    return id;
  }

  async #sweep(now: number): Promise<void> {
    if (now - this.#sweptAt < kept.ms / 7) return;
    this.#sweptAt = now;
    const { directory } = this.#options;
    for (const key of await readdir(directory)) {
      if (key.startsWith(".") || this.copies.needsRepository(key)) continue;
      const { mtimeMs } = await stat(join(directory, key));
      if (now - mtimeMs > kept.ms && !this.#chats.get(key)) await this.#dropRepository(key);
    }
    await this.#notes.sweep(now);
  }
}

function nameOf({ turnId, at }: Moment): string {
  return `${at}/${turnId}`;
}

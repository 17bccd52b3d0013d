import { hash } from "node:crypto";
import { type Clock, FarhandError } from "@farhand/core";
import { sleep, Wakeup } from "@farhand/core/support";
import type {
  LogReader,
  CheckpointRequest,
  Moment,
  Restored,
  RestoreRequest,
  Survey,
  SurveyRequest,
  Workdirs,
} from "@farhand/core/workdirs";
import type { Dice } from "./dice.ts";

/** A directory is the names of its files. Each edit makes one file, and nothing removes any. */
type Files = Set<string>;

export const root = "/work";

/** What a machine keeps over a restart. */
export class Disk {
  readonly directories = new Map<string, Files>();
  readonly checkpoints = new Map<string, string[]>();
  /** The chat that last worked in each directory, or was last put there. */
  readonly users = new Map<string, string>();
  /** Each chat with each directory that it has had here. */
  readonly visits = new Set<string>();
  /** Whether it takes seconds to pack a checkpoint. */
  isSlow = false;

  files(cwd: string | null): Files {
    const files = this.directories.get(cwd ?? root) ?? new Set();
    this.directories.set(cwd ?? root, files);
    return files;
  }

  visit(key: string, cwd: string): void {
    this.users.set(cwd, key);
    this.visits.add(`${key} ${cwd}`);
  }
}

/** A model of a machine's working directories. A checkpoint travels as a line of JSON. */
export class Directories implements Workdirs {
  readonly #disk: Disk;
  readonly #clock: Clock;
  readonly #dice: Dice;
  /** By chat: the snapshots of its turns, by moment. They do not outlive the process. */
  readonly #taken = new Map<string, Map<string, string>>();
  readonly #uncollected = new Set<string>();
  readonly #collected = new Wakeup();

  constructor(disk: Disk, clock: Clock, dice: Dice) {
    this.#disk = disk;
    this.#clock = clock;
    this.#dice = dice;
  }

  async take(key: string, cwd: string | null, moment: Moment): Promise<void> {
    if (moment.at !== "start") this.#taken.get(key)?.delete(nameOf(moment));
    this.#snapshotAt(key, cwd, moment);
    this.#uncollected.add(key);
    await this.#work();
  }

  async collected(signal: AbortSignal): Promise<void> {
    while (this.#uncollected.size > 0) await this.#collected.wait(signal);
  }

  async *checkpoint({ key, cwd, moment }: CheckpointRequest): AsyncGenerator<Uint8Array, string> {
    const id = moment ? this.#snapshotAt(key, cwd, moment) : this.#snapshot(cwd);
    await (this.#disk.isSlow ? sleep(this.#clock, 5000) : this.#work());
    yield Buffer.from(`${JSON.stringify([id, this.#disk.checkpoints.get(id)])}\n`);
    if (moment && [...(this.#taken.get(key)?.keys() ?? [])].at(-1) === nameOf(moment))
      this.#uncollected.delete(key);
    this.#collected.wake();
    return id;
  }

  async restore(request: RestoreRequest, readLog: LogReader): Promise<Restored> {
    const { key, id, into, named, over, otherwise } = request;
    const files = id === undefined ? [] : await this.#filesOf(id, readLog(request.logFrom ?? 0));
    await this.#work();
    const { directories, users } = this.#disk;
    const isFree = (path: string) =>
      (named || (users.get(path) ?? key) === key) &&
      (this.#disk.files(path).size === 0 || [id, ...over].includes(this.#snapshot(path)));
    const free = into.map((path) => path ?? root).find(isFree);
    if (free === undefined && otherwise === "throw")
      throw new FarhandError("conflict", "The directory holds other work.");
    const cwd = free ?? `${root}/chats/${directories.size}`;
    directories.set(cwd, new Set(files));
    this.#disk.visit(key, cwd);
    this.#taken.delete(key);
    return { cwd, saves: [] };
  }

  async survey(request: SurveyRequest, log: AsyncIterable<Uint8Array>): Promise<Survey> {
    const cwd = request.cwd ?? root;
    const last = await this.#filesOf(request.last, log);
    const now = this.#disk.files(cwd);
    const lacking = last.filter((file) => !now.has(file));
    const isLast = this.#snapshot(cwd) === request.last;
    return {
      cwd,
      holds: isLast ? "last" : now.size === 0 ? "nothing" : "other",
      origin: this.#disk.visits.has(`${request.key} ${cwd}`) ? "same" : "new",
      lacking: { paths: now.size === 0 ? [] : lacking, more: 0 },
    };
  }

  beginTurn(key: string, cwd: string | null): Disposable {
    this.#disk.visit(key, cwd ?? root);
    return new DisposableStack();
  }

  async forget(key: string): Promise<void> {
    this.#taken.delete(key);
  }

  saves = notModelled;
  recover = notModelled;
  discard = notModelled;
  read = notModelled;

  #snapshotAt(key: string, cwd: string | null, moment: Moment): string {
    const taken = this.#taken.get(key) ?? new Map<string, string>();
    const id = taken.get(nameOf(moment)) ?? this.#snapshot(cwd);
    this.#taken.set(key, taken.set(nameOf(moment), id));
    return id;
  }

  #snapshot(cwd: string | null): string {
    const files = [...this.#disk.files(cwd)].sort();
    const id = hash("sha1", files.join());
    this.#disk.checkpoints.set(id, files);
    return id;
  }

  async #filesOf(id: string, log: AsyncIterable<Uint8Array>): Promise<string[]> {
    const { checkpoints } = this.#disk;
    if (!checkpoints.has(id)) {
      const lines = String(Buffer.concat(await Array.fromAsync(log))).match(/.+/g) ?? [];
      for (const line of lines) checkpoints.set(...(JSON.parse(line) as [string, string[]]));
    }
    const files = checkpoints.get(id);
    if (files) return files;
    throw new FarhandError("not_found", `The checkpoint log lacks ${id}.`);
  }

  #work(): Promise<void> {
    return sleep(this.#clock, this.#dice.duration(200));
  }
}

function nameOf({ turnId, at }: Moment): string {
  return `${at}/${turnId}`;
}

function notModelled(): never {
  throw new Error("The simulation has no model of this.");
}

import { type Clock, FarhandError } from "@farhand/core";
import { sleep, Wakeup } from "@farhand/core/support";
import type {
  LogReader,
  CheckpointRequest,
  Merges,
  Moment,
  Restored,
  RestoreRequest,
  Survey,
  SurveyRequest,
  Workdirs,
} from "@farhand/core/workdirs";
import type { Machine } from "./backend.ts";
import { Copies } from "./copies.ts";
import type { Dice } from "./dice.ts";
import { type Disk, notModelled, root } from "./disk.ts";
import { mergesOn } from "./merges.ts";

/** A model of a machine's working directories. */
export class Directories implements Workdirs {
  readonly copies: Copies;
  readonly merges: Merges;
  readonly #disk: Disk;
  readonly #clock: Clock;
  readonly #dice: Dice;
  /** By chat: the snapshots of its turns, by moment. They do not outlive the process. */
  readonly #taken = new Map<string, Map<string, string>>();
  readonly #uncollected = new Set<string>();
  readonly #collected = new Wakeup();

  constructor(machine: Machine) {
    this.#disk = machine.disk;
    this.#clock = machine.process;
    this.#dice = machine.dice;
    this.copies = new Copies(machine, (key) => this.#taken.delete(key));
    this.merges = mergesOn(machine, this.copies);
  }

  async take(key: string, cwd: string | null, moment: Moment): Promise<void> {
    if (moment.at !== "start") this.#taken.get(key)?.delete(nameOf(moment));
    if (this.#isEvicted(cwd)) return;
    this.#snapshotAt(key, cwd, moment);
    this.#uncollected.add(key);
    await this.#work();
  }

  async collected(signal: AbortSignal): Promise<void> {
    while (this.#uncollected.size > 0) await this.#collected.wait(signal);
  }

  async *checkpoint({ key, cwd, moment }: CheckpointRequest): AsyncGenerator<Uint8Array, string> {
    if (this.#isEvicted(cwd)) throw new FarhandError("not_found", `${cwd} does not exist.`);
    const id = moment ? this.#snapshotAt(key, cwd, moment) : this.#disk.snapshot(cwd);
    await (this.#disk.isSlow ? sleep(this.#clock, 5000) : this.#work());
    yield Buffer.from(`${JSON.stringify([id, this.#disk.checkpoints.get(id)])}\n`);
    if (moment && [...(this.#taken.get(key)?.keys() ?? [])].at(-1) === nameOf(moment))
      this.#uncollected.delete(key);
    this.#collected.wake();
    return id;
  }

  async restore(request: RestoreRequest, readLog: LogReader): Promise<Restored> {
    const { key, id, into, named, over, otherwise } = request;
    const files =
      id === undefined ? [] : await this.#disk.filesOf(id, () => readLog(request.logFrom ?? 0));
    await this.#work();
    const { directories, users } = this.#disk;
    const isFree = (path: string) =>
      (named || (users.get(path) ?? key) === key) &&
      (this.#disk.files(path).size === 0 || [id, ...over].includes(this.#disk.snapshot(path)));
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
    const last = await this.#disk.filesOf(request.last, () => log);
    const now = this.#disk.files(cwd);
    const lacking = last.filter((file) => !now.has(file));
    const isLast = this.#disk.snapshot(cwd) === request.last;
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
    await this.copies.remove(key);
  }

  saves = notModelled;
  recover = notModelled;
  discard = notModelled;
  read = notModelled;

  #isEvicted(cwd: string | null): boolean {
    return (
      cwd !== null && cwd.startsWith(this.copies.directory) && !this.#disk.directories.has(cwd)
    );
  }

  #snapshotAt(key: string, cwd: string | null, moment: Moment): string {
    const taken = this.#taken.get(key) ?? new Map<string, string>();
    const id = taken.get(nameOf(moment)) ?? this.#disk.snapshot(cwd);
    this.#taken.set(key, taken.set(nameOf(moment), id));
    return id;
  }

  #work(): Promise<void> {
    return sleep(this.#clock, this.#dice.duration(200));
  }
}

function nameOf({ turnId, at }: Moment): string {
  return `${at}/${turnId}`;
}

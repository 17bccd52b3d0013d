import { sleep } from "@farhand/core/support";
import { Audit } from "./audit.ts";
import { Database } from "./database.ts";
import { Dice } from "./dice.ts";
import { Disk } from "./disk.ts";
import { Source, Worker } from "./machines.ts";
import { Timeline } from "./timeline.ts";
import { Trace } from "./trace.ts";
import { User } from "./user.ts";

/** Once no fault is left, whatever takes longer than this is stuck. */
const patienceMs = 120_000;

/** A store, its sources, three workers and a user, and the means to break them. */
export class World {
  readonly timeline = new Timeline();
  readonly trace = new Trace(this.timeline);
  readonly audit = new Audit(this.trace);
  readonly user = new User(this.audit, this.trace, () => this.source);
  readonly dice: Dice;
  readonly database: Database;
  readonly settings;
  readonly workerNames = ["w1", "w2", "w3"] as const;
  /** The sources all run on one machine. */
  readonly sourceDisk = new Disk();
  readonly unpaired = new Set<string>();
  readonly #workers = new Map<string, Worker>();
  readonly #sources: Source[] = [];
  /** A worker's name for each fault that cuts it off. */
  readonly #cutOff: string[] = [];

  constructor(seed: number) {
    const dice = (this.dice = new Dice(seed));
    this.database = new Database(this.timeline, dice, this.audit);
    this.settings = {
      leaseMs: dice.pick([4000, 10_000]),
      failoverMs: dice.pick([1500, 4500]),
      capacity: dice.pick([1, 32]),
      expectsRivals: dice.chance(0.5),
    };
  }

  start(): void {
    this.trace.add(JSON.stringify(this.settings));
    for (const name of this.workerNames) this.startWorker(name);
    this.startSource();
  }

  sleep(ms: number): Promise<void> {
    return sleep(this.timeline, ms);
  }

  /** Waits until `remaining` lists nothing, and throws if that takes too long. */
  async until(what: string, remaining: () => string[] | Promise<string[]>): Promise<void> {
    const deadline = this.timeline.now() + patienceMs;
    for (let left = await remaining(); left.length > 0; left = await remaining()) {
      if (this.timeline.now() > deadline)
        throw new Error(`Stuck: waited in vain for ${what}: ${left.join(", ")}.`);
      await this.sleep(200);
    }
  }

  /** The sources of the real store that have not died. */
  get sources(): Source[] {
    return this.#sources.filter(({ process, isOnCopy }) => process.state !== "dead" && !isOnCopy);
  }

  /** One that the user can talk to, if there is any. */
  get source(): Source | undefined {
    return this.dice.oneOf(
      this.sources.filter(({ process, isClosing }) => process.state === "running" && !isClosing),
    );
  }

  startSource(database = this.database): Source {
    const name = `${database === this.database ? "s" : "copy"}${this.#sources.length + 1}`;
    const source = new Source(this, name, database);
    this.#sources.push(source);
    this.trace.add(`${name} starts`);
    this.reconnect();
    return source;
  }

  worker(name: string): Worker {
    const worker = this.#workers.get(name);
    if (worker) return worker;
    throw new Error(`There is no worker ${name}.`);
  }

  startWorker(name: string, disk?: Disk): void {
    this.#workers.set(name, new Worker(this, name, disk));
    this.trace.add(`${name} starts`);
    this.reconnect();
  }

  killWorker({ name, process }: Worker): void {
    process.kill();
    this.trace.add(`${name} dies`);
    this.#cutLinks(name);
  }

  /** Call it for a worker that is dead. Only a chat that stays in its copy or its pool is promised its files back. */
  loseDisk({ disk }: Worker): void {
    const files = [...disk.directories.values()].flatMap((directory) => [...directory]);
    const isMoving = this.user.pending.values().some(({ what }) => what.startsWith("move"));
    for (const chat of this.audit.chats) {
      const isPromised = chat.isInCopy || (chat.isPooled && !isMoving);
      if (!isPromised) for (const file of files) chat.forgone.add(file);
    }
  }

  /** Keeps a worker from every source, until the result is disposed of. */
  cutOff(name: string): Disposable {
    this.#cutOff.push(name);
    this.#cutLinks(name);
    return {
      [Symbol.dispose]: () => {
        this.#cutOff.splice(this.#cutOff.indexOf(name), 1);
        this.reconnect();
      },
    };
  }

  /** Every source refuses the worker until the result is disposed of. A worker stops when it is told that. */
  unpair(worker: Worker): Disposable {
    const { name } = worker;
    this.killWorker(worker);
    this.unpaired.add(name);
    for (const source of this.#sources) source.process.after(0, () => source.peer(name).dismiss());
    return { [Symbol.dispose]: () => void this.unpaired.delete(name) };
  }

  /** Takes the store down, until the result is disposed of. */
  outage(): Disposable {
    this.database.outages++;
    return {
      [Symbol.dispose]: () => {
        if (--this.database.outages === 0) this.trace.add("the store is back");
      },
    };
  }

  /** In a moment, links each worker to each source that it can reach. */
  reconnect(): void {
    for (const source of this.#sources) {
      for (const name of this.#workers.keys()) {
        source.process.after(this.dice.duration(300), () => {
          const worker = this.worker(name);
          const isThere = worker.process.state === "running" && !this.#cutOff.includes(name);
          if (isThere && source.peer(name).latest?.isCut !== false) source.link(worker);
        });
      }
    }
  }

  #cutLinks(name: string): void {
    this.audit.disturbed.add(name);
    for (const source of this.#sources) source.peer(name).latest?.cut();
  }
}

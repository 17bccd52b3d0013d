import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { FarhandClient } from "@farhand/client";
import type { Store } from "@farhand/core";
import { z } from "zod";
import { Cluster, type Machine } from "../support/cluster.ts";
import { type Farhand, freePort } from "../support/processes.ts";
import { Ledger, machineVariable, runVariable } from "./ledger.ts";
import { killProcess, type MarkedProcess, markedProcesses } from "./marked-processes.ts";
import { PlanFollower } from "./model.ts";
import { Project } from "./project.ts";
import { type BreakableStore, startStore, type StoreKind } from "./store.ts";
import { Switchboard } from "./switchboard.ts";
import { until } from "./until.ts";

/** One process of `serve`. */
export interface Source {
  process: Farhand;
  home: string;
  /** Its place in `Rig.sources`. */
  slot: number;
  client: FarhandClient;
  /** Where it listens for workers. */
  port: number;
  /** Aborts when another has been started in its place. */
  replaced: AbortController;
}

const serveNoteSchema = z.object({
  api: z.object({ url: z.string(), token: z.string() }),
});

/** Both are shorter than the default, for more takeovers and failovers in a run. */
const leaseSeconds = 4;
export const failoverSeconds = 3;

const moduleAt = (name: string) => fileURLToPath(new URL(name, import.meta.url));

/** All that a run breaks: one or two sources, their store, and workers with their links. */
export class Rig implements AsyncDisposable {
  readonly cluster: Cluster;
  readonly store: BreakableStore;
  readonly ledger: Ledger;
  readonly model: PlanFollower;
  readonly project: Project;
  /** Leads to the first source, from the far end of each worker's link. */
  readonly switchboard = new Switchboard();
  /** The latest process of each source. It may be dead or paused. */
  readonly sources: Source[] = [];
  /** What each source announces. The first leads nowhere, so that no worker gets around its link. */
  readonly #announced = [new Switchboard(), new Switchboard()] as const;
  readonly machines: Machine[] = [];
  /** Every source and worker process so far, with the name of its log. */
  readonly #processes = new Map<Farhand, string>();
  readonly #resources = new AsyncDisposableStack();
  #requests = 0;
  #inspected?: Store;

  private constructor(cluster: Cluster, store: BreakableStore) {
    this.cluster = cluster;
    this.store = store;
    this.ledger = new Ledger(cluster.directory);
    this.model = new PlanFollower(this.ledger);
    this.project = new Project(cluster.directory);
    this.#resources.use(cluster);
    this.#resources.use(store);
    for (const board of [this.switchboard, ...this.#announced]) this.#resources.use(board);
    this.#resources.defer(() => this.killAll());
  }

  static async start(kind: StoreKind, workers: number, sources: number): Promise<Rig> {
    await using undo = new AsyncDisposableStack();
    const cluster = await Cluster.start((request) => {
      // Kept whole, the requests of a long run would take gigabytes.
      cluster.model.requests.length = 0;
      return rig.model.reply(request);
    });
    const store = await startStore(kind, cluster.directory, sources > 1 ? 3 : 1).catch(
      async (error: unknown) => {
        await cluster[Symbol.asyncDispose]();
        throw error;
      },
    );
    const rig: Rig = undo.use(new Rig(cluster, store));
    await rig.#boot(workers, sources);
    undo.move();
    return rig;
  }

  get directory(): string {
    return this.cluster.directory;
  }

  /** The first source. */
  get source(): Source {
    if (!this.sources[0]) throw new Error("No source has been started.");
    return this.sources[0];
  }

  /** Each in turn, as behind a load balancer. */
  nextSource(): Source {
    return this.sources[this.#requests++ % this.sources.length] ?? this.source;
  }

  async kill({ process, slot }: Source): Promise<void> {
    // Its port is about to be free for anybody to take.
    this.#wayTo(slot).target = undefined;
    await process.kill();
  }

  /** Starts a source on `home`, and sends workers and clients to it. */
  async startSource(home: string, slot = 0): Promise<void> {
    await mkdir(home, { recursive: true });
    const port = await freePort();
    const flags = {
      port: 0,
      listen: `127.0.0.1:${port}`,
      url: `ws://127.0.0.1:${this.#announced[slot]?.port}`,
      store: this.store.url,
      lease: leaseSeconds,
      failover: failoverSeconds,
      tools: moduleAt("source-tools.ts"),
    };
    const args = ["serve", ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`)];
    const process = this.cluster.spawnIn(home, args, this.cluster.env);
    this.#processes.set(process, "source");
    await process.printed(/API at/);
    const note: unknown = JSON.parse(await readFile(join(home, "serve.json"), "utf8"));
    const { api } = serveNoteSchema.parse(note);
    const earlier = this.sources[slot];
    const client = new FarhandClient(api);
    this.sources[slot] = {
      process,
      home,
      slot,
      client,
      port,
      replaced: new AbortController(),
    };
    this.#wayTo(slot).target = port;
    earlier?.replaced.abort();
  }

  /** Whether the store says that `source` holds the chat's lease. False if it cannot say. */
  async owns({ process }: Source, chatId: string): Promise<boolean> {
    const record = await this.#inspected?.getChat(chatId).catch(() => undefined);
    return record?.lease.owner?.split("/")[1] === String(process.pid);
  }

  /** Whether the chat has unfinished work. True if the store cannot say. */
  async isActive(chatId: string): Promise<boolean> {
    return (await this.#inspected?.getChat(chatId).catch(() => undefined))?.active ?? true;
  }

  async restart(machine: Machine): Promise<void> {
    await machine.restart();
    this.#processes.set(machine.process, machine.name);
  }

  /** Asks a process to stop, as an operator would. False if it is still running after 30 s. */
  stop(process: Farhand): Promise<boolean> {
    const source = this.sources.find((candidate) => candidate.process === process);
    if (source) this.#wayTo(source.slot).target = undefined;
    process.child.kill("SIGTERM");
    return until(() => !process.running, 30_000);
  }

  /** Ends every process that descends from the run, paused ones too. */
  async killAll(): Promise<void> {
    await Promise.all([...this.#processes.keys()].map((process) => process.kill()));
    await this.killMarked(() => true);
  }

  async killMarked(which: (marked: MarkedProcess) => boolean): Promise<void> {
    await until(async () => {
      const left = (await markedProcesses(this.directory)).filter(which);
      for (const { pid } of left) killProcess(pid);
      return left.length === 0;
    }, 10_000);
  }

  /** Saves the scratch directory from disposal, with the logs and `files` in it. Returns its path. */
  async keep(files: Record<string, string>): Promise<string> {
    await this.killAll();
    const logs: Record<string, string> = {};
    for (const [{ pid, stdout, stderr }, name] of this.#processes) {
      logs[`${name}.log`] = `${logs[`${name}.log`] ?? ""}== process ${pid}\n${stdout}${stderr}`;
    }
    const kept = `${this.directory}-chaos`;
    await rename(this.directory, kept);
    await mkdir(join(kept, "logs"));
    for (const [name, text] of Object.entries({ ...logs, ...files })) {
      await writeFile(join(kept, "logs", name), text);
    }
    return kept;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#resources.disposeAsync();
  }

  #wayTo(slot: number): Switchboard {
    return slot === 0 ? this.switchboard : this.#announced[1];
  }

  async #boot(workers: number, sources: number): Promise<void> {
    const { cluster } = this;
    cluster.env = { [runVariable]: this.directory, FARHAND_SECRET: crypto.randomUUID() };
    await this.switchboard.listen(cluster.port);
    await this.ledger.create();
    await Promise.all(this.#announced.map((board) => board.listen(0)));
    await this.startSource(cluster.home);
    if (sources > 1) await this.startSource(join(this.directory, "second-source"), 1);
    this.#inspected = this.#resources.use(await this.store.open());
    const args = [
      "--drain=0",
      `--env=${runVariable}`,
      `--env=${machineVariable}`,
      "--tools",
      moduleAt("function-tools.ts"),
    ];
    for (let n = 1; n <= workers; n++) {
      const name = `worker${n}`;
      const machine = await cluster.addWorker(name, args, {
        ...cluster.env,
        [machineVariable]: name,
      });
      this.machines.push(machine);
      this.#processes.set(machine.process, machine.name);
    }
  }
}

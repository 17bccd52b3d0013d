import { Chats, type ChatSettings, PoolScheduler } from "@farhand/agent-chat";
import { ChatClientListener, ChatClientOverTransport, loadsOf } from "@farhand/chat-listener";
import { defineTool, type Logger, messageOf } from "@farhand/core";
import { Listeners, sleep } from "@farhand/core/support";
import { withCheckpoints } from "@farhand/workdirs/local";
import type { Audit } from "./audit.ts";
import { ScriptedBackend } from "./backend.ts";
import type { Copies } from "./copies.ts";
import type { Database } from "./database.ts";
import type { Dice } from "./dice.ts";
import { Directories } from "./directories.ts";
import { Disk } from "./disk.ts";
import { SimulatedLink, SimulatedPeer } from "./link.ts";
import { Process, type Timeline } from "./timeline.ts";
import type { Trace } from "./trace.ts";

/** What a source or a worker needs of the world. */
interface Surroundings {
  timeline: Timeline;
  dice: Dice;
  trace: Trace;
  audit: Audit;
  /** The real store, as opposed to a copy. */
  database: Database;
  sourceDisk: Disk;
  workerNames: readonly string[];
  unpaired: ReadonlySet<string>;
  settings: { leaseMs: number; failoverMs: number; capacity: number; expectsRivals: boolean };
}

export const pool = "pool";

const sourceTools = ["note", "deploy"].map((name) =>
  defineTool({ name, description: name, needsApproval: name === "deploy", handler: () => {} }),
);

function loggerOf({ trace }: Surroundings, { name }: Process, lines: string[] = []): Logger {
  const log: Logger["warn"] = (message, fields = {}) => {
    lines.push(`${message} ${JSON.stringify(fields)}`);
    trace.add(`${name} logs: ${lines.at(-1)}`);
  };
  return { debug: () => {}, info: () => {}, warn: log, error: log };
}

/** One process of a worker: the real end of the chat channel, over the scripted back end. */
export class Worker {
  readonly name: string;
  readonly process: Process;
  readonly disk: Disk;
  readonly copies: Copies;
  readonly listener: ChatClientListener;

  constructor(world: Surroundings, name: string, disk = new Disk()) {
    const { dice, audit } = world;
    const process = new Process(name, world.timeline);
    const machine = { worker: name, process, disk, dice, audit };
    const workdirs = new Directories(machine);
    this.copies = workdirs.copies;
    this.name = name;
    this.process = process;
    this.disk = disk;
    disk.isSlow = dice.chance(0.1);
    this.listener = new ChatClientListener({
      backends: { "github-copilot": new ScriptedBackend(machine) },
      workdirs,
      // The outbox spills only after megabytes.
      directory: "unused",
      capacity: world.settings.capacity,
      clock: process,
      logger: loggerOf(world, process),
    });
  }
}

/** One process of a source, put together as `createSource` does it. */
export class Source {
  readonly process: Process;
  readonly chats: Chats;
  readonly fleet: PoolScheduler<SimulatedLink>;
  /** What it has logged as a warning or an error. */
  readonly logged: string[] = [];
  readonly #world: Surroundings;
  readonly #peers = new Map<string, SimulatedPeer>();
  readonly #linked = new Listeners<{ name: string; link: SimulatedLink }>();
  readonly isOnCopy: boolean;
  isClosing = false;

  constructor(world: Surroundings, name: string, database: Database) {
    const { dice, audit, settings } = world;
    const process = (this.process = new Process(name, world.timeline));
    const machine = { worker: null, process, disk: world.sourceDisk, dice, audit };
    const workdirs = new Directories(machine);
    const local = withCheckpoints(new ScriptedBackend(machine), workdirs);
    const takeTime = (signal: AbortSignal) => sleep(process, dice.duration(2000), signal);
    this.#world = world;
    this.isOnCopy = database !== world.database;
    const ids = { source: crypto.randomUUID(), store: database.instanceId };
    this.fleet = new PoolScheduler({
      endpoint: {
        peer: (worker) => this.peer(worker),
        peers: async () =>
          world.workerNames.map((worker) => ({ name: worker, pool, online: true, joined: true })),
        pools: async () => [pool],
        onLink: (listener) =>
          this.#linked.add(({ name: worker, link }) => listener(worker, link))[Symbol.dispose],
      },
      loadsOf: (link) => loadsOf(link, ids.source),
      failoverMs: settings.failoverMs,
      clock: process,
    });
    const handlers: Pick<ChatSettings, "onApproval" | "onQuestion"> = {
      onApproval: (_, { signal }) =>
        takeTime(signal).then(() => dice.chance(0.8) || { approved: false, feedback: "No." }),
      onQuestion: (_, { signal }) => takeTime(signal).then(() => "Yes."),
    };
    this.chats = new Chats({
      store: database.connect(process),
      // A backup would run its queued prompts and its approved calls again, as the manual says.
      ...(this.isOnCopy ? { holdQueues: true } : handlers),
      clientFor: (worker) =>
        worker === null
          ? local
          : new ChatClientOverTransport(this.peer(worker), { ...ids, clock: process }),
      pools: this.fleet,
      home: { workdirs, copies: workdirs.copies, merges: workdirs.merges, packDirectory: "unused" },
      leaseMs: settings.leaseMs,
      others: settings.expectsRivals ? { address: name, follow: async function* () {} } : undefined,
      tools: sourceTools.map((tool) => ({
        ...tool,
        async call(_, context) {
          audit.sourceToolRan(process, context);
          return takeTime(context.signal).then(
            () => ({ status: "succeeded", output: "" }),
            () => ({ status: "failed", output: "Stopped." }),
          );
        },
      })),
      env: {},
      clock: process,
      logger: loggerOf(world, process, this.logged),
    });
  }

  peer(worker: string): SimulatedPeer {
    const peer =
      this.#peers.get(worker) ?? new SimulatedPeer(worker, () => !this.#world.unpaired.has(worker));
    this.#peers.set(worker, peer);
    return peer;
  }

  link({ name, process, listener }: Worker): void {
    const { dice, trace } = this.#world;
    const link = new SimulatedLink(this.process, process, listener.services, dice);
    trace.add(`${name} links to ${this.process.name}`);
    this.peer(name).attach(link);
    this.#linked.tell({ name, link });
    this.chats.reconcile(name, link.closed).catch((error: unknown) => {
      trace.add(`${this.process.name} could not check the chats of ${name}: ${messageOf(error)}`);
    });
  }

  cutLinks(): void {
    for (const peer of this.#peers.values()) peer.latest?.cut();
  }

  async close(): Promise<void> {
    this.isClosing = true;
    await this.chats.close();
    this.fleet[Symbol.dispose]();
    this.kill();
  }

  kill(): void {
    this.process.kill();
    this.cutLinks();
  }
}

import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Document, MongoClient } from "mongodb";
import { freePort, stateOf } from "./processes.ts";

export interface MongoOptions {
  /** Default 1. Three survive the loss of one. */
  members?: number;
  /** One server that is no replica set. */
  standalone?: boolean;
}

/** Real `mongod` processes on loopback, with their data in a scratch directory. */
export interface Mongo extends AsyncDisposable {
  /** Without `database`, names one that nobody has used. */
  url(database?: string): string;
  /** Makes the primary hand over, and resolves once it has. Needs several members. */
  stepDown(): Promise<void>;
  /** `kill -9` of the primary. Resolves once it is dead, not once it is replaced. */
  killPrimary(): Promise<void>;
  /** `kill -9` of every member. The data stays. */
  stop(): Promise<void>;
  /** Suspends every member: connections stay open, and nothing answers. */
  freeze(): Promise<void>;
  /** Revives the members that are dead or frozen, and resolves once there is a primary. */
  start(): Promise<void>;
  /** Kills every member and removes the data. */
  close(): Promise<void>;
}

const setName = "rs0";

/** Resolves once the servers take writes. Throws if `mongod` is not on PATH. */
export async function startMongo(options: MongoOptions = {}): Promise<Mongo> {
  const { members: count = 1, standalone = false } = options;
  const directory = mkdtempSync(join(tmpdir(), "farhand-mongo-"));
  const members = (await Promise.all(Array.from({ length: standalone ? 1 : count }, freePort))).map(
    (port) => new Member(port, join(directory, String(port)), standalone),
  );
  const hosts = members.map(({ host }) => host).join(",");

  const findPrimary = () =>
    eventually("a primary", async () => {
      for (const member of members.filter(({ isRunning }) => isRunning)) {
        if ((await member.command({ hello: 1 })).isWritablePrimary) return member;
      }
      throw new Error("No member takes writes.");
    });
  const startMembers = () => Promise.all(members.map((member) => member.start()));
  async function stop(): Promise<void> {
    await Promise.all(members.map((member) => member.kill()));
  }

  /** Synchronous, so that it also works as this process exits. */
  const killAtExit = () => members.forEach((member) => member.signal("SIGKILL"));
  process.once("exit", killAtExit);
  async function close(): Promise<void> {
    await stop();
    process.off("exit", killAtExit);
    rmSync(directory, { recursive: true, force: true });
  }

  try {
    await startMembers();
    if (!standalone) await members[0]?.command({ replSetInitiate: configure(members) });
    await findPrimary();
  } catch (error) {
    await close();
    throw error;
  }

  return {
    url: (database = `test_${randomUUID().slice(0, 13).replace("-", "")}`) =>
      `mongodb://${hosts}/${database}${standalone ? "" : `?replicaSet=${setName}`}`,
    stepDown: () =>
      eventually("a step-down", async () => {
        const primary = await findPrimary();
        await primary.command({ replSetStepDown: 2, secondaryCatchUpPeriodSecs: 2 });
      }),
    killPrimary: async () => (await findPrimary()).kill(),
    stop,
    async freeze() {
      await Promise.all(members.map((member) => member.freeze()));
    },
    async start() {
      await startMembers();
      await findPrimary();
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}

function configure(members: Member[]): Document {
  return {
    _id: setName,
    members: members.map(({ host }, _id) => ({ _id, host })),
    settings: { electionTimeoutMillis: 1500, heartbeatIntervalMillis: 250 },
  };
}

class Member {
  readonly host: string;
  readonly #directory: string;
  readonly #arguments: string[];
  #process: ChildProcess | undefined;
  #dying: Promise<unknown> | undefined;

  constructor(port: number, directory: string, standalone: boolean) {
    mkdirSync(directory);
    this.host = `127.0.0.1:${port}`;
    this.#directory = directory;
    this.#arguments = [
      `--port=${port}`,
      "--bind_ip=127.0.0.1",
      "--nounixsocket",
      `--dbpath=${directory}`,
      `--logpath=${join(directory, "log")}`,
      "--logappend",
      // A ceiling, not a reservation. At a quarter of this, a 64 MB transaction may not fit.
      "--wiredTigerCacheSizeGB=1",
      "--setParameter=diagnosticDataCollectionEnabled=false",
      ...(standalone ? [] : [`--replSet=${setName}`, "--oplogSize=512"]),
    ];
  }

  get isRunning(): boolean {
    return this.#process?.exitCode === null && this.#process.signalCode === null;
  }

  async start(): Promise<void> {
    // Clients see a killed server's sockets close before this process hears of its exit.
    await this.#dying;
    if (this.isRunning) return this.signal("SIGCONT");
    this.#process = spawn("mongod", this.#arguments, { stdio: "ignore" });
    await once(this.#process, "spawn").catch((cause: unknown) => {
      throw new Error("Cannot run mongod. Put MongoDB 8 on PATH, as `./dev test` does.", { cause });
    });
    await eventually("mongod to listen", async () => this.isRunning && this.command({ ping: 1 }));
    if (this.isRunning) return;
    const log = readFileSync(join(this.#directory, "log"), "utf8");
    throw new Error(`mongod exited as it started. Its log ends:\n${log.slice(-4000)}`);
  }

  signal(signal: NodeJS.Signals): void {
    if (this.isRunning) this.#process?.kill(signal);
  }

  /** Its other threads go on answering until the one that was signalled gets to run. */
  async freeze(): Promise<void> {
    this.signal("SIGSTOP");
    await eventually("mongod to stop", async () => {
      if (this.isRunning && (await stateOf(this.#process?.pid ?? 0)) !== "T")
        throw new Error("It still runs.");
    });
  }

  async kill(): Promise<void> {
    if (!this.#process || !this.isRunning) return;
    this.signal("SIGKILL");
    await (this.#dying = once(this.#process, "exit"));
  }

  async command(command: Document): Promise<Document> {
    const options = { directConnection: true, serverSelectionTimeoutMS: 200 };
    await using client = await MongoClient.connect(`mongodb://${this.host}`, options);
    return await client.db("admin").command(command);
  }
}

async function eventually<T>(what: string, attempt: () => Promise<T>): Promise<T> {
  const deadline = performance.now() + 45_000;
  for (;;) {
    try {
      return await attempt();
    } catch (cause) {
      if (performance.now() > deadline) throw new Error(`Gave up waiting for ${what}.`, { cause });
    }
    await setTimeout(50);
  }
}

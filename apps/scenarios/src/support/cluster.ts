import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { AgentDefinitionInput, ChatEvent } from "@farhand/core";
import {
  agentFor,
  type FaultyLink,
  type ModelScript,
  type ScriptedModel,
  startFaultyLink,
  startScriptedModel,
} from "@farhand/harness";
import { Farhand, freePort } from "./processes.ts";

/** A worker's machine: a data directory, a root, and a link to the source that can be broken. */
export interface Machine {
  name: string;
  home: string;
  root: string;
  link: FaultyLink;
  process: Farhand;
  /** Starts the worker again, with no join code. */
  restart(): Promise<void>;
}

/** A scripted model, and a source and workers that are processes of the built command line. */
export class Cluster implements AsyncDisposable {
  readonly directory: string;
  /** The source's data directory. */
  readonly home: string;
  readonly model: ScriptedModel;
  readonly port: number;
  /** Given to every command on the source. */
  env: Record<string, string> = {};
  /** A command that every process is started under. */
  under: string[] = [];
  readonly #resources = new AsyncDisposableStack();

  private constructor(directory: string, model: ScriptedModel, port: number) {
    this.directory = directory;
    this.home = join(directory, "source");
    this.model = model;
    this.port = port;
    this.#resources.defer(() => rm(directory, { recursive: true, force: true, maxRetries: 5 }));
    this.#resources.use(model);
  }

  static async start(script?: ModelScript): Promise<Cluster> {
    const directory = await realpath(await mkdtemp(join(tmpdir(), "farhand-")));
    const cluster = new Cluster(directory, await startScriptedModel(script), await freePort());
    await mkdir(cluster.home);
    await cluster.writeAgent();
    return cluster;
  }

  /** Writes `agent.json` in the source's directory, where its commands run. */
  writeAgent(rest: Partial<AgentDefinitionInput> = {}): Promise<void> {
    return writeFile(join(this.home, "agent.json"), JSON.stringify(agentFor(this.model.url, rest)));
  }

  /** Starts a command on the source. */
  spawn(...args: string[]): Farhand {
    return this.spawnIn(this.home, args, this.env);
  }

  spawnIn(home: string, args: string[], env?: Record<string, string>, cwd?: string): Farhand {
    return this.#resources.use(new Farhand(home, args, env, this.under, cwd));
  }

  /** Runs a command on the source to its end. */
  async cli(...args: string[]) {
    const command = this.spawn(...args);
    return Object.assign(command, { code: await command.exited });
  }

  async serve(...args: string[]): Promise<Farhand> {
    const serve = this.spawn("serve", "--port", "0", "--listen", `127.0.0.1:${this.port}`, ...args);
    await serve.printed(/API at/);
    return serve;
  }

  /** Pairs a worker and starts it. The source must be serving. */
  async addWorker(
    name: string,
    args: string[] = [],
    env?: Record<string, string>,
  ): Promise<Machine> {
    const home = join(this.directory, name);
    const root = join(this.directory, `${name}-root`);
    await Promise.all([mkdir(home), mkdir(root)]);
    const link = this.#resources.use(
      await startFaultyLink({ target: `ws://127.0.0.1:${this.port}` }),
    );
    const code = (await this.cli("pair", name, "--url", link.url)).stdout.trim();
    const start = async (...more: string[]) => {
      const worker = this.spawnIn(home, ["worker", "--root", root, ...args, ...more], env);
      await worker.printed(/is online|"Online\."/);
      return worker;
    };
    const restart = async () => void (machine.process = await start());
    const machine: Machine = {
      name,
      home,
      root,
      link,
      process: await start("--join", code),
      restart,
    };
    return machine;
  }

  /** Starts `run --json` for a new chat on `worker`. */
  run(prompt: string, worker: string, ...args: string[]): Farhand {
    return this.spawn(
      "run",
      prompt,
      "--worker",
      worker,
      "--agent",
      "agent.json",
      "--json",
      ...args,
    );
  }

  async events(chatId: string): Promise<ChatEvent[]> {
    return (await this.cli("show", chatId, "--json")).lines as unknown as ChatEvent[];
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#resources.disposeAsync();
  }
}

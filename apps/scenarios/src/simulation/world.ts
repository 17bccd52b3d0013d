import type { AgentChat, ChatSettings, SendOptions } from "@farhand/agent-chat";
import { FarhandError, messageOf } from "@farhand/core";
import { sleep } from "@farhand/core/support";
import { Audit } from "./audit.ts";
import { brokenCommit, Database } from "./database.ts";
import { Dice } from "./dice.ts";
import { Disk } from "./directories.ts";
import { Source, Worker } from "./machines.ts";
import { Timeline } from "./timeline.ts";
import { Trace } from "./trace.ts";

const agent = { kind: "prompt", name: "scripted", model: { id: "scripted" } } as const;

/** Once no fault is left, whatever takes longer than this is stuck. */
const patienceMs = 120_000;

/** A store, sources and workers, and the means to use them and to break them. */
export class World {
  readonly timeline = new Timeline();
  readonly trace = new Trace(this.timeline);
  readonly audit = new Audit(this.trace);
  readonly dice: Dice;
  readonly database: Database;
  readonly settings;
  readonly workerNames = ["w1", "w2", "w3"] as const;
  readonly chatIds: string[] = [];
  /** The sources all run on one machine. */
  readonly sourceDisk = new Disk();
  readonly #workers = new Map<string, Worker>();
  readonly #sources: Source[] = [];
  /** A worker's name for each fault that cuts it off. */
  readonly #cutOff: string[] = [];
  /** The user's requests that have not been answered. */
  readonly pending = new Set<{ what: string; chatId: string }>();
  /** The chat objects that the user has closed, in order. */
  readonly #closing: AgentChat[] = [];
  #prompts = 0;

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

  /** Waits until `outstanding` lists nothing, and throws if that takes too long. */
  async until(what: string, outstanding: () => unknown[] | boolean): Promise<void> {
    const deadline = this.timeline.now() + patienceMs;
    for (let left; (left = outstanding()) !== true && (left === false || left.length > 0);) {
      if (this.timeline.now() > deadline)
        throw new Error(`Stuck: waited in vain for ${what}. ${left ? JSON.stringify(left) : ""}`);
      await this.sleep(50);
    }
  }

  // Sources and workers

  /** Those that have not died, the oldest first. */
  get sources(): Source[] {
    return this.#sources.filter(({ process }) => process.state !== "dead");
  }

  startSource(): Source {
    const name = `s${this.#sources.length + 1}`;
    const source = new Source(this, name, (process) => this.database.connect(process));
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
    for (const source of this.sources) {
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
    for (const source of this.sources) source.peer(name).latest?.cut();
  }

  // The user

  /** A source that the user can talk to, if there is one. */
  get source(): Source | undefined {
    return this.dice.oneOf(
      this.sources.filter(({ process, isClosing }) => process.state === "running" && !isClosing),
    );
  }

  async addChat(settings: ChatSettings): Promise<string> {
    const id = String.fromCharCode("a".charCodeAt(0) + this.chatIds.length);
    await this.source?.chats.add({ id, agent, ...settings });
    this.chatIds.push(id);
    return id;
  }

  /**
   * Makes a request of a chat, as the API does. It resolves with undefined if that is refused, or if
   * the source dies first. Any error but a refusal fails the run.
   */
  async request<T>(
    what: string,
    chatId: string,
    work: (chat: AgentChat) => Promise<T>,
  ): Promise<T | undefined> {
    const { source } = this;
    if (!source) return undefined;
    const request = { what, chatId };
    this.trace.add(`the user asks ${source.process.name} to ${what} in ${chatId}`);
    this.pending.add(request);
    const closing = [...this.#closing];
    try {
      const answer = source.chats.use(chatId, (chat) => {
        this.audit.check(!closing.includes(chat), `The user was given ${chatId} as it closed.`);
        return work(chat);
      });
      return await Promise.race([answer, source.process.killed.then(() => undefined)]);
    } catch (error) {
      const isRefusal = error instanceof FarhandError && error.code !== "internal";
      this.audit.check(
        isRefusal || error === brokenCommit,
        `Asked to ${what}, the source threw: ${messageOf(error)}`,
      );
      this.trace.add(`${source.process.name} refuses to ${what}: ${messageOf(error)}`);
      return undefined;
    } finally {
      this.pending.delete(request);
    }
  }

  closeChat(chat: AgentChat): Promise<void> {
    this.#closing.push(chat);
    return chat.close();
  }

  /** Sends a prompt, and resolves with its turn's status, or with undefined if the user never sees that. */
  async prompt(chatId: string, script: string, { steer = false, ...options }: PromptOptions = {}) {
    const id = `p${++this.#prompts}`;
    const what = `${steer ? "steer with" : "run"} ${id} "${script}"`;
    const ended = await this.request(what, chatId, async (chat) => {
      const turn = await chat[steer ? "steer" : "send"](script, { approve: "all", ...options, id });
      this.audit.accepted(chatId, id);
      return turn.ended();
    });
    if (ended) this.audit.shown(ended);
    return ended?.status;
  }
}

interface PromptOptions extends SendOptions {
  steer?: boolean;
}

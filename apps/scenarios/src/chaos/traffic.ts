import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { ApprovalMode } from "@farhand/core";
import type { ChatSettingsRequest } from "@farhand/core/api";
import { agentFor } from "@farhand/harness";
import { drawRounds, type Plan } from "./plan.ts";
import { Random } from "./random.ts";
import type { Rig } from "./rig.ts";
import { until } from "./until.ts";
import { type Testimony, WatchedChat } from "./watched-chat.ts";

/** Few enough that the runtime never summarises a history, which the audit would take for a loss. */
const promptsPerChat = 12;
const retryMs = 150;

/** The users. Each lane works through one chat after another, with prompts that follow from the seed. */
export class Traffic implements AsyncDisposable {
  readonly testimonies: Testimony[] = [];
  /** The chats in use. One leaves only after a closing turn has completed. */
  readonly active = new Set<WatchedChat>();
  readonly #rig: Rig;
  readonly #seed: number;
  readonly #closed = new AbortController();
  #unfinished = 0;
  #windingDown = false;

  constructor(rig: Rig, seed: number, lanes: number) {
    this.#rig = rig;
    this.#seed = seed;
    for (let lane = 0; lane < lanes; lane++) this.#launch(this.#runLane(lane));
  }

  /** Starts a chat beside the lanes, with one plan. Undefined if the source refused. */
  async startChat(
    worker: string,
    plan: Plan,
    { inCopy = false } = {},
  ): Promise<WatchedChat | undefined> {
    const chat = await this.#create({ worker }, inCopy);
    if (!chat) return undefined;
    const turnId = await chat.offer(plan, "all");
    this.#launch(this.#retire(chat, plan.id));
    return turnId === undefined ? undefined : chat;
  }

  /** Sends no more work, and closes each chat. Those that cannot be closed in time stay `active`. */
  async windDown(timeoutMs: number, signal: AbortSignal): Promise<void> {
    this.#windingDown = true;
    await until(() => this.#unfinished === 0, timeoutMs, signal);
  }

  /** Stops the readers. Requests that a source has not answered are left to fail with it. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#closed.abort();
    await Promise.all([...this.active].map((chat) => chat[Symbol.asyncDispose]()));
  }

  #launch(task: Promise<void>): void {
    this.#unfinished++;
    void task
      .catch((error: unknown) => {
        if (!this.#closed.signal.aborted) throw error;
      })
      .finally(() => this.#unfinished--);
  }

  async #runLane(lane: number): Promise<void> {
    const { machines } = this.#rig;
    for (let n = 0; !this.#windingDown; n++) {
      const [inPool, inCopy] = [lane % 2 === 0, lane % 4 >= 2];
      const chatName = `${inPool ? "pool" : ""}${inCopy ? "copy" : ""}${lane}.${n}`;
      const cwd = inCopy ? undefined : chatName;
      if (cwd) for (const { root } of machines) await mkdir(join(root, cwd));
      const place = inPool
        ? { pool: { name: "*" }, cwd }
        : { worker: machines[(Math.floor(lane / 2) + n) % machines.length]?.name, cwd };
      const chat = await this.#persist(() => this.#create(place, inCopy));
      for (let prompt = 0; prompt < promptsPerChat && !this.#windingDown; prompt++) {
        const name = `${chatName}.${prompt}`;
        const random = new Random(this.#seed, "prompt", name);
        await this.#send(chat, name, drawRounds(random), random.pick(["ask", "ask", "all"]));
        // Otherwise the next prompt queues behind this one.
        if (random.chance(0.85)) await this.#idle(chat);
      }
      await this.#retire(chat, chatName);
    }
  }

  /** A closing turn shows the model the whole history, and proves that the chat still works. */
  async #retire(chat: WatchedChat, name: string): Promise<void> {
    for (let n = 0; ; n++) {
      await this.#idle(chat);
      const turnId = await this.#send(chat, `${name}.last${n}`, [{ words: 1, calls: [] }], "none");
      await this.#idle(chat);
      if (chat.statusOf(turnId) === "completed") break;
      await setTimeout(Math.min(retryMs * 2 ** n, 3000), undefined, this.#closed);
    }
    this.active.delete(chat);
    await chat[Symbol.asyncDispose]();
  }

  async #create(place: ChatSettingsRequest, inCopy: boolean): Promise<WatchedChat | undefined> {
    const tools = ["function", "guarded_function"].map(
      (name) => ({ kind: "function", name }) as const,
    );
    const agent = agentFor(this.#rig.cluster.model.url, { tools });
    const { project } = this.#rig;
    const versions = inCopy ? await project.edit() : undefined;
    const made = await this.#rig
      .nextSource()
      .client.createChat({ agent, ...place, project: inCopy ? project.path : undefined })
      .catch(() => undefined);
    if (!made || this.#closed.signal.aborted) return undefined;
    const chat = new WatchedChat(made, this.#rig, this.#seed);
    chat.testimony.sent = versions?.();
    this.testimonies.push(chat.testimony);
    this.active.add(chat);
    return chat;
  }

  /** An attempt that failed may have been stored, so each has its own id: no prompt is sent twice. */
  #send(chat: WatchedChat, name: string, rounds: Plan["rounds"], approve: ApprovalMode) {
    return this.#persist((attempt) => chat.offer({ id: `${name}-${attempt}`, rounds }, approve));
  }

  async #persist<T>(attempt: (n: number) => Promise<T | undefined>): Promise<T> {
    for (let n = 0; ; n++) {
      this.#closed.signal.throwIfAborted();
      const result = await attempt(n);
      if (result !== undefined) return result;
      await setTimeout(retryMs);
    }
  }

  async #idle(chat: WatchedChat): Promise<void> {
    await until(() => !chat.busy, Infinity, this.#closed.signal);
  }
}

import {
  type ErrorInfo,
  FarhandError,
  limits,
  type Prompt,
  promptSchema,
  type QueuedPrompt,
  type QueueEdit,
  toErrorInfo,
} from "@farhand/core";
import type { ChatConfig } from "./chat-config.ts";
import type { ChatEngine } from "./chat-engine.ts";
import type { ChatHost } from "./chat-host.ts";
import type { Appendix, ChatLog } from "./chat-log.ts";
import type { Wait } from "./running-turn.ts";

export interface QueueOptions {
  log: ChatLog;
  host: ChatHost;
  config: ChatConfig;
  engine: ChatEngine;
  closed: AbortSignal;
  step: (work: () => Promise<unknown>) => Promise<unknown>;
}

/** A worker that is there answers well within this, and is not reported as offline. */
const promptlyMs = 200;

/** The prompts that wait for their turn. As with the engine, call its methods within a step. */
export class TurnQueue {
  readonly #options: QueueOptions;
  readonly #log: ChatLog;
  /** Set while the first prompt waits for its worker, or for a secret. */
  #reaching?: { stop: AbortController; wait?: Wait };

  constructor(options: QueueOptions) {
    this.#options = options;
    this.#log = options.log;
    options.closed.addEventListener("abort", () => this.stopWaiting());
  }

  get wait(): Wait | undefined {
    return this.#reaching?.wait;
  }

  list(): Promise<QueuedPrompt[]> {
    return Promise.all(
      this.#log.state.queue.map(async ({ id, seq }) => ({
        id,
        text: (await this.#promptAt(seq)).text,
      })),
    );
  }

  async add(turnId: string, prompt: Prompt, appendix: Appendix): Promise<void> {
    if (this.#log.state.queue.length >= limits.queuedPrompts) {
      throw new FarhandError(
        "limit_exceeded",
        `The chat already has ${limits.queuedPrompts} prompts waiting.`,
      );
    }
    await this.#log.append([{ type: "turn.queued", turnId, ...prompt }], appendix);
  }

  async edit(turnId: string, { text, first }: QueueEdit): Promise<void> {
    const prompt = await this.#promptAt(this.#find(turnId).seq);
    await this.#log.append([
      {
        type: "turn.queued",
        turnId,
        ...prompt,
        text: text ?? prompt.text,
        first: first || undefined,
      },
    ]);
  }

  /** Ends a queued turn without its prompt ever reaching the model. */
  async withdraw(turnId: string, error?: ErrorInfo): Promise<void> {
    this.#find(turnId);
    const status = error ? "failed" : "aborted";
    await this.#log.append([
      { type: "turn.ended", turnId, status, text: "", error, unstarted: true },
    ]);
    if (this.#log.state.queue.length === 0) this.stopWaiting();
  }

  /** If no turn is running, starts the first one as soon as its worker can be reached. */
  advance(): void {
    const { host, step, closed } = this.#options;
    const { turn, queue, worker } = this.#log.state;
    if (turn || queue.length === 0 || this.#reaching || closed.aborted || host.holdQueues) return;
    const reaching: { stop: AbortController; wait?: Wait } = { stop: new AbortController() };
    this.#reaching = reaching;
    const cancel = host.clock.after(promptlyMs, () => {
      reaching.wait = { reason: "worker", detail: `Worker ${worker} is offline.` };
      // Each step ends by showing what the chat waits for.
      step(async () => {}).catch(() => {});
    });
    const reached = Promise.try(async () => {
      const client = host.clientFor(worker);
      return { client, info: await client.info(reaching.stop.signal) };
    }).finally(cancel);
    const start = async () => {
      const [next] = this.#log.state.queue;
      if (this.#reaching !== reaching || !next) return;
      this.#reaching = undefined;
      const { config, engine } = this.#options;
      const setup = await reached
        .then(async (found) => ({ ...found, ...(await config.resolve()) }))
        .catch(toErrorInfo);
      closed.throwIfAborted();
      if (!("code" in setup)) return engine.start(next.id, await this.#promptAt(next.seq), setup);
      if (setup.code !== "secret_missing") return this.withdraw(next.id, setup);
      // A restart has lost it. The chat's next `update` may bring it back.
      this.#reaching = { ...reaching, wait: { reason: "secret", detail: setup.message } };
    };
    void Promise.allSettled([reached]).then(() => step(start).catch(() => {}));
  }

  /** The next `advance` looks for the worker afresh. */
  stopWaiting(): void {
    this.#reaching?.stop.abort();
    this.#reaching = undefined;
  }

  #find(turnId: string): { seq: number } {
    const found = this.#log.state.queue.find(({ id }) => id === turnId);
    if (found) return found;
    throw new FarhandError("not_found", `Turn ${turnId} is not in the queue. It may have started.`);
  }

  async #promptAt(seq: number): Promise<Prompt> {
    return promptSchema.parse(await this.#log.eventAt(seq, "turn.queued"));
  }
}

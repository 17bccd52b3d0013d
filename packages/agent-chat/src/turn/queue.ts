import {
  type ApprovalMode,
  type ChatClient,
  type ErrorInfo,
  FarhandError,
  limits,
  toErrorInfo,
} from "@farhand/core";
import type { QueuedPrompt, QueueEdit } from "@farhand/core/api";
import type { ClientInfo } from "@farhand/core/backend";
import { isFreer, type Prompt, promptSchema } from "@farhand/core/chat";
import type { Appendix, ChatLog } from "../log/log.ts";
import type { ChatMover } from "../relocate/mover.ts";
import type { ChatParts } from "../lifecycle/parts.ts";
import type { PoolPlacement } from "../relocate/pool-placement.ts";
import type { Wait } from "./running-turn.ts";

export interface QueueOptions extends ChatParts {
  mover: ChatMover;
  placement: PoolPlacement;
}

interface Reaching {
  stop: AbortController;
  wait?: Wait;
}

/** A worker that is there answers well within this, and is not reported as offline. */
const promptlyMs = 200;

/** The prompts that wait for their turn. As with the engine, call its methods within a step. */
export class TurnQueue {
  readonly #options: QueueOptions;
  readonly #log: ChatLog;
  /** Set while the first prompt waits for its worker, or for a secret. */
  #reaching?: Reaching;

  constructor(options: QueueOptions) {
    this.#options = options;
    this.#log = options.log;
    options.closed.addEventListener("abort", () => this.stopWaiting());
  }

  get wait(): Wait | undefined {
    return this.#reaching?.wait;
  }

  /** Whether a turn is on its way to a worker. */
  get starting(): boolean {
    return this.#reaching !== undefined && this.wait?.reason !== "secret";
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

  /** Lets no queued prompt approve more than `approve`. */
  async tighten(approve: ApprovalMode): Promise<void> {
    for (const { id: turnId, seq } of this.#log.state.queue) {
      const prompt = await this.#promptAt(seq);
      if (isFreer(prompt.approve, approve))
        await this.#log.append([{ type: "turn.queued", turnId, ...prompt, approve }]);
    }
  }

  /** Ends a queued turn without its prompt ever reaching the model. */
  async withdraw(turnId: string, error?: ErrorInfo): Promise<void> {
    this.#find(turnId);
    const status = error ? "failed" : "aborted";
    await this.#log.append([
      { type: "turn.ended", turnId, status, text: "", error, unstarted: true },
    ]);
  }

  /** Starts the next turn, or goes on with a suspended one, as soon as a worker can be reached. */
  advance(): void {
    const { host, step, closed, mover } = this.#options;
    if (!this.#next || mover.moving) return this.stopWaiting();
    if (this.#reaching || closed.aborted || host.holdQueues) return;
    const reaching: Reaching = (this.#reaching = { stop: new AbortController() });
    const reached = this.#reach(reaching);
    const start = async () => {
      const next = this.#next;
      if (this.#reaching !== reaching || !next || mover.moving) return;
      this.#reaching = undefined;
      const { config, engine } = this.#options;
      const prompt = this.#log.state.suspended ? undefined : await this.#promptAt(next.seq);
      const setup = await reached
        .then(async (found) => ({ ...found, ...(await config.resolve(prompt)) }))
        .then((resolved) => (prompt && engine.check(prompt, resolved), resolved))
        .catch(toErrorInfo);
      closed.throwIfAborted();
      const { suspended } = this.#log.state;
      if (!("code" in setup)) {
        if (!prompt) return engine.continue(setup);
        return engine.start(next.id, prompt, setup);
      }
      if (setup.code !== "secret_missing")
        return suspended ? engine.giveUp("failed", setup) : this.withdraw(next.id, setup);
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

  get #next(): { id: string; seq: number } | undefined {
    const { turn, suspended, queue } = this.#log.state;
    return turn ? (suspended ? turn : undefined) : queue[0];
  }

  async #reach(reaching: Reaching): Promise<{ client: ChatClient; info: ClientInfo }> {
    const { host, step, placement } = this.#options;
    const { worker, pool } = this.#log.state;
    const { signal } = reaching.stop;
    let detail = pool ? "The chat is on its way to a worker." : `Worker ${worker} is offline.`;
    const show = () => {
      reaching.wait = { reason: "worker", detail };
      // Each step ends by showing what the chat waits for.
      step(async () => {}).catch(() => {});
    };
    const onWait = (reason: string) => {
      detail = reason;
      if (reaching.wait) show();
    };
    const cancel = host.clock.after(promptlyMs, show);
    try {
      if (pool) return await placement.reach(pool, onWait, signal);
      const client = host.clientFor(worker);
      return { client, info: await client.info(signal, onWait) };
    } finally {
      cancel();
    }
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

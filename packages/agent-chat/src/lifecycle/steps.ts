import { type Clock, FarhandError, hasCode } from "@farhand/core";
import { abortable } from "@farhand/core/support";
import { untraced } from "@farhand/telemetry";
import type { ChatLog, Step } from "../log/log.ts";

/** How long a caller waits for a store that is away, before being refused. */
export const patienceMs = 10_000;

export interface StepsOptions {
  log: ChatLog;
  clock: Clock;
  /** Aborts when the chat closes. No step begins after that. */
  closed: AbortSignal;
  /** Called at the end of each step, however it went. */
  onEnd: () => void;
  /** Must close the chat: what it has in memory may now differ from the store. */
  onFailure: (error: unknown) => void;
}

type Work<T> = (step: Step) => T;

/** Every change to a chat is a step. They run one at a time, so each sees a settled state. */
export class Steps {
  readonly #options: StepsOptions;
  readonly #checks = new Set<() => void>();

  constructor(options: StepsOptions) {
    this.#options = options;
  }

  /** A step that throws a refusal, such as `invalid_input`, leaves the chat open. */
  run<T>(work: Work<T>): Promise<Awaited<T>> {
    const { log, closed, onEnd, onFailure } = this.#options;
    const guarded = async (step: Step): Promise<Awaited<T>> => {
      closed.throwIfAborted();
      try {
        return await work(step);
      } catch (error) {
        if (!isRefusal(error)) onFailure(error);
        throw error;
      } finally {
        onEnd();
        for (const check of this.#checks) check();
      }
    };
    // What a step starts, such as a session, goes on to serve other callers. So it is in nobody's trace.
    return untraced(() => log.step(guarded));
  }

  /** A step that a caller waits for. If an outage holds it up, they are told, and it is not begun after that. */
  async request<T>(work: Work<T>): Promise<Awaited<T>> {
    const { log, clock } = this.#options;
    const refused = new AbortController();
    const check = () => {
      if (log.outage) refused.abort(log.outage);
      else cancel = clock.after(patienceMs, check);
    };
    let cancel = clock.after(patienceMs, check);
    const result = this.run((step) => (refused.signal.aborted ? undefined : work(step)));
    return (await abortable(result, refused.signal).finally(() => cancel())) as Awaited<T>;
  }

  /** A step that nobody could be told about, so any failure closes the chat. Never rejects. */
  background<T>(work: Work<T>): Promise<Awaited<T> | void> {
    return this.run(work).catch(this.#options.onFailure);
  }

  /** Resolves once `holds`, now or at the end of a step. Rejects if `signal` aborts first. */
  async until(holds: () => boolean, signal = this.#options.closed): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const check = () => holds() && resolve();
    this.#checks.add(check);
    check();
    await abortable(promise, signal).finally(() => this.#checks.delete(check));
  }
}

function isRefusal(error: unknown): boolean {
  const isUnsure = hasCode(error, "fenced", "conflict", "store_unavailable", "internal");
  return error instanceof FarhandError && !isUnsure;
}

import { type Clock, FarhandError, hasCode } from "@farhand/core";
import { abortable, Serial } from "@farhand/core/support";
import { untraced } from "@farhand/telemetry";

/** How long a caller waits for a store that is away, before being refused. */
export const patienceMs = 10_000;

export interface StepsOptions {
  clock: Clock;
  /** Runs after each step, however it went. */
  afterEach: () => void;
  /** The last step of all. It must not throw. */
  tearDown: (reason: unknown) => Promise<void>;
}

/** Every change to a chat is a step. They run one at a time, so each sees a settled state. */
export class ChatSteps {
  readonly #options: StepsOptions;
  readonly #serial = new Serial();
  readonly #closed = new AbortController();
  #closing?: Promise<void>;
  /** Set while a step is waiting for the store. */
  outage?: FarhandError;

  constructor(options: StepsOptions) {
    this.#options = options;
  }

  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  /** What a step starts, such as a session, goes on to serve other callers. So it is in nobody's trace. */
  run<T>(work: () => Promise<T>): Promise<T> {
    const step = async () => {
      this.closed.throwIfAborted();
      try {
        return await work();
      } catch (error) {
        // What is in memory may now differ from the store, which is the truth.
        const unsure = hasCode(error, "fenced", "conflict", "store_unavailable", "internal");
        if (unsure || !(error instanceof FarhandError)) void this.close(error);
        throw error;
      } finally {
        this.#options.afterEach();
      }
    };
    return untraced(() => this.#serial.run(step));
  }

  /** A step that a caller waits for. If an outage holds it up, they are told, and it is not begun after that. */
  async request<T>(work: () => Promise<T>): Promise<T> {
    const { clock } = this.#options;
    const refused = new AbortController();
    const check = () => {
      if (this.outage) refused.abort(this.outage);
      else cancel = clock.after(patienceMs, check);
    };
    let cancel = clock.after(patienceMs, check);
    const step = this.run(async () => (refused.signal.aborted ? undefined : work()));
    return (await abortable(step, refused.signal).finally(() => cancel())) as T;
  }

  close(reason: unknown): Promise<void> {
    this.#closing ??= this.#serial.run(() => this.#options.tearDown(reason));
    this.#closed.abort(reason);
    return this.#closing;
  }
}

import { setMaxListeners } from "node:events";
import { type Clock, FarhandError, type Logger, messageOf } from "@farhand/core";
import { abortable, type Environment } from "@farhand/core/support";
import { createMark } from "@farhand/backend";
import { sessionFsConfig } from "@farhand/session-fs";
import type { CopilotRequestHandler } from "@github/copilot-sdk";
import type { SdkFactory, SdkRuntime } from "./sdk.ts";

/** A runtime that takes longer than this to stop a session, or itself, is taken to be stuck. */
const stuckMs = 20_000;

export interface SupervisorOptions {
  /** Holds one directory for each live runtime, named for its mark. */
  directory: string;
  environment: Environment;
  sdk: SdkFactory;
  /** Takes all of this runtime's model requests. */
  requestHandler?: () => Promise<CopilotRequestHandler>;
  clock: Clock;
  logger: Logger;
}

/** A runtime, and the way to hear of its end. */
export interface Supervised {
  sdk: SdkRuntime;
  env: Environment;
  /** Aborts once the runtime has exited and its shell commands have been ended. */
  gone: AbortSignal;
  isAlive(): Promise<boolean>;
  /** Waits for something that ought to be quick, and kills the runtime if it is not. False if it failed. */
  orKill(work: Promise<unknown>): Promise<boolean>;
}

/** Keeps one runtime for all chats: started on demand, and again after it dies. */
export class RuntimeSupervisor {
  readonly #options: SupervisorOptions;
  #current?: Promise<Supervised & { cleaned: Promise<void> }>;
  #closed = false;

  constructor(options: SupervisorOptions) {
    this.#options = options;
  }

  runtime(): Promise<Supervised> {
    if (this.#closed) throw new FarhandError("closed", "The chat client is closed.");
    return (this.#current ??= this.#start().catch((cause: unknown) => {
      this.#current = undefined;
      const message = `The Copilot runtime did not start: ${messageOf(cause)}`;
      throw new FarhandError("runtime_failed", message, { cause });
    }));
  }

  async close(): Promise<void> {
    this.#closed = true;
    const runtime = await this.#current?.catch(() => undefined);
    await runtime?.orKill(runtime.sdk.stop());
    await runtime?.cleaned;
  }

  async #start() {
    const { directory, environment, clock, logger } = this.#options;
    const mark = await createMark(directory, logger);
    const { home } = mark;
    const env = { ...environment, ...mark.env };
    const sdk = await this.#options.sdk({
      env,
      requestHandler: await this.#options.requestHandler?.(),
      workingDirectory: home,
      sessionFs: sessionFsConfig(home),
    });
    logger.info("The Copilot runtime started.", { pid: sdk.pid });

    const gone = new AbortController();
    setMaxListeners(0, gone.signal);
    const cleaned = sdk.exited.then(async () => {
      if (!this.#closed) logger.warn("The Copilot runtime died.", { pid: sdk.pid });
      this.#current = undefined;
      await mark.cleanUp();
      gone.abort();
    });
    const orKill = async (work: Promise<unknown>) => {
      const cancel = clock.after(stuckMs, () => sdk.kill());
      return abortable(work, gone.signal)
        .then(
          () => true,
          () => false,
        )
        .finally(cancel);
    };
    // A runtime that cannot answer is no use, and waiting for its end lets the next one start.
    const isAlive = () =>
      abortable(sdk.ping(), gone.signal).then(
        () => true,
        () => (sdk.kill(), cleaned.then(() => false)),
      );
    return { sdk, env, gone: gone.signal, isAlive, orKill, cleaned };
  }
}

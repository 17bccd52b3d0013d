import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type Clock, FarhandError } from "@farhand/core";
import type { SqlLimits } from "./sql-limits.ts";
import { serveSql, type SqlReply, type SqlRequest, watchSql } from "./sql-process-main.ts";

/**
 * A process that runs one session's SQL. A thread would not do: `node:sqlite` cannot interrupt a
 * statement, and `Worker.terminate` waits for one to end.
 */
export class SqlProcess {
  readonly #child: ChildProcess;
  readonly #limits: SqlLimits;
  readonly #clock: Clock;
  readonly #ended = new AbortController();
  readonly #closed: Promise<void>;

  constructor(limits: SqlLimits, clock: Clock) {
    this.#limits = limits;
    this.#clock = clock;
    const watchdog = JSON.stringify(callSource(watchSql, limits, process.pid));
    const program = `
      new (require("node:worker_threads").Worker)(${watchdog}, { eval: true }).unref();
      ${callSource(serveSql, limits)}`;
    this.#child = spawn(process.execPath, ["--no-warnings", "--eval", program], {
      env: { ELECTRON_RUN_AS_NODE: "1", TZ: process.env.TZ },
      stdio: ["ignore", "ignore", "pipe", "ipc"],
      serialization: "advanced",
      windowsHide: true,
    });

    let lastWords = "";
    this.#child.stderr?.on("data", (data) => (lastWords = (lastWords + data).slice(-500)));
    this.#child.on("error", (error) => void this.stop(error.message));
    this.#closed = new Promise((resolve) => {
      this.#child.on("close", () => {
        this.#ended.abort(lastWords.trim() || "its process ended");
        resolve();
      });
    });
  }

  get running(): boolean {
    return !this.#ended.signal.aborted;
  }

  /** One at a time. If this throws, the process has ended and committed nothing. */
  async ask(request: SqlRequest): Promise<SqlReply> {
    const { timeoutMs } = this.#limits;
    const { signal } = this.#ended;
    const cancel = this.#clock.after(timeoutMs, () => void this.stop(`it took ${timeoutMs} ms`));
    try {
      this.#child.send(request);
      const [reply] = await once(this.#child, "message", { signal });
      return reply as SqlReply;
    } catch (cause) {
      void this.stop("its process failed");
      const message = `The SQL was stopped and rolled back: ${signal.reason}.`;
      throw new FarhandError("limit_exceeded", message, { cause });
    } finally {
      cancel();
    }
  }

  /** Resolves once the process is gone. */
  stop(reason: string): Promise<void> {
    this.#ended.abort(reason);
    this.#child.kill("SIGKILL");
    return this.#closed;
  }
}

function callSource<Args extends unknown[]>(main: (...args: Args) => void, ...args: Args): string {
  return `(${main.toString()})(...${JSON.stringify(args)});`;
}

import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Clock } from "../support/clock.ts";
import type { Environment } from "../support/environment.ts";
import { settlesWithin } from "../support/waiting.ts";

/** For each step of stopping. */
const graceMs = 1000;
const windows = process.platform === "win32";

/** Its stdin ends only when this process does, be it by SIGKILL. It then ends the group `$1`. */
const watchdog = 'read -r _; kill -s TERM -- "-$1" || exit; sleep 1; kill -s KILL -- "-$1"';

/** A process in a group of its own, all of which ends when it does, or when this process does. */
export class ProcessTree {
  readonly child: ChildProcessWithoutNullStreams;
  /** Says how it ended, once its group is killed and its pipes are closed. Never rejects. */
  readonly ended: Promise<string>;
  readonly #exited: Promise<string>;
  readonly #clock: Clock;

  constructor(
    command: string,
    args: string[],
    { cwd, env, clock }: { cwd?: string; env: Environment; clock: Clock },
  ) {
    this.#clock = clock;
    this.child = spawn(command, args, { cwd, env, detached: !windows, windowsHide: true });
    this.#exited = exitOf(this.child);
    this.ended = this.#supervise();
  }

  /** Ends its input, then sends SIGTERM, then SIGKILL, with a pause for it to exit after each. */
  async stop(): Promise<void> {
    this.child.stdin?.end();
    for (const signal of ["SIGTERM", "SIGKILL"] as const) {
      if (await settlesWithin(this.#exited, graceMs, this.#clock)) break;
      this.#signal(signal);
    }
    await this.ended;
  }

  /** As `stop`, for a process that does not read its input. */
  interrupt(): Promise<void> {
    this.#signal("SIGTERM");
    return this.stop();
  }

  async #supervise(): Promise<string> {
    const { child } = this;
    if (child.pid === undefined) return this.#exited;
    const drained = new Promise((resolve) => child.once("close", resolve));
    const guard = windows
      ? undefined
      : spawn("/bin/sh", ["-c", watchdog, "farhand-watchdog", String(child.pid)], {
          cwd: "/",
          env: {},
          detached: true,
          stdio: ["pipe", "ignore", "ignore"],
        });
    const guardExited = guard && exitOf(guard);

    const how = await this.#exited;
    if (!windows) this.#signal("SIGKILL");
    guard?.kill("SIGKILL");
    // A descendant that left the group may hold the pipes open for ever.
    await settlesWithin(drained, graceMs, this.#clock);
    for (const pipe of child.stdio) pipe?.destroy();
    await guardExited;
    return how;
  }

  #signal(signal: NodeJS.Signals): void {
    const { pid } = this.child;
    if (pid === undefined) return;
    if (windows) {
      const args = ["/pid", String(pid), "/t", "/f"];
      const killer = spawn("taskkill", args, { stdio: "ignore", windowsHide: true });
      killer.on("error", () => this.child.kill());
      return;
    }
    try {
      process.kill(-pid, signal);
    } catch {
      // Nothing is left of the group.
    }
  }
}

function exitOf(child: ChildProcess): Promise<string> {
  return new Promise((resolve) => {
    child.on("error", ({ code, message }: NodeJS.ErrnoException) =>
      resolve(
        code === "ENOENT"
          ? `the command ${child.spawnfile}, or the working directory, was not found`
          : message,
      ),
    );
    child.once("exit", (code, signal) =>
      resolve(signal ? `it was ended by ${signal}` : `it exited with code ${code}`),
    );
  });
}

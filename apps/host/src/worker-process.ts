import { spawn } from "node:child_process";
import { once } from "node:events";
import { FarhandError } from "@farhand/core";
import type { Source } from "@farhand/kit";
import { installed } from "./installation.ts";

const cli = installed("bin/farhand.js");

export interface WorkerProcessOptions {
  name: string;
  /** Its data directory. */
  home: string;
  /** Left out, it has joined before. */
  code?: string;
  args: string[];
  env?: Record<string, string>;
}

/** A real `farhand worker` that ends with this process. Resolves once it is online. */
export async function startWorkerProcess(source: Source, options: WorkerProcessOptions) {
  const { name, home, code, args, env } = options;
  const child = spawn(process.execPath, [cli, "worker", ...args], {
    env: { ...process.env, ...env, FARHAND_HOME: home, FARHAND_JOIN: code },
    // Ctrl-C must not reach it as well: a second request to stop would cut its clean-up short.
    detached: true,
    windowsHide: true,
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  });
  let log = "";
  child.stderr?.setEncoding("utf8").on("data", (text: string) => (log = (log + text).slice(-2000)));
  const exited = once(child, "exit");
  const failed = exited.then(() => {
    throw new FarhandError("internal", `Worker ${name} has stopped.\n${log}`.trim());
  });
  await Promise.race([source.waitForWorker(name), failed]);
  return {
    pid: child.pid,
    /** Rejects when the process ends. */
    failed,
    async kill() {
      child.kill("SIGKILL");
      await exited;
    },
    async [Symbol.asyncDispose]() {
      if (child.connected) child.disconnect();
      await exited;
    },
  };
}

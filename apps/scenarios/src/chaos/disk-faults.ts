import { execFile, spawnSync } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import type { Farhand } from "../support/processes.ts";
import type { Fault } from "./fault.ts";
import { crashSource } from "./source-faults.ts";
import type { StoreKind } from "./store.ts";

/** The kernel then refuses writes past `bytes` in any file, and tears one that straddles it. */
async function limitFiles({ pid }: Farhand, bytes: number | "unlimited"): Promise<void> {
  await promisify(execFile)("prlimit", ["--pid", String(pid), `--fsize=${bytes}:`]);
}

const onWorker: Fault = {
  kind: "full disk on a worker",
  weight: 12,
  claims: ["worker"],
  async inject({ machine, random }) {
    // The range of a session log's sizes, so that some appends fail and some are torn.
    await limitFiles(machine.process, random.between(0, 40_000));
    await setTimeout(random.between(100, 600));
    await limitFiles(machine.process, "unlimited");
  },
};

const onSource: Fault = {
  kind: "full disk on the source",
  weight: 15,
  claims: ["source"],
  async inject({ rig, random }) {
    await limitFiles(rig.source.process, random.between(0, 40_000));
    await setTimeout(random.between(200, 900));
    if (random.chance(0.3)) await crashSource(rig, 0);
    else await limitFiles(rig.source.process, "unlimited");
  },
};

/** A real full disk needs root. A file size limit does not, but it needs Linux's `prlimit`. */
export function diskFaults(store: StoreKind): Fault[] {
  if (spawnSync("prlimit", ["--version"]).status !== 0) return [];
  return store === "sqlite" ? [onWorker, onSource] : [onWorker];
}

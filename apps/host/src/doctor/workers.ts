import { existsSync } from "node:fs";
import { join } from "node:path";
import type { FarhandClient } from "@farhand/client";
import { FarhandError, type WorkerStatus } from "@farhand/core";
import { brokenBy, type Finding, isFault, workerStatusSchema } from "@farhand/core/api";
import { parseOrThrow } from "@farhand/core/support";
import { waitForWorkers } from "../connect.ts";
import { home } from "../home.ts";
import type { FoundSource } from "./find-source.ts";
import { unreached } from "./unreached.ts";

export interface CheckedWorkers {
  findings: Finding[];
  online: string[];
  /** Whether any of them should be online. If none, chats run on the source. */
  expected: boolean;
}

export async function listWorkers(client: FarhandClient): Promise<WorkerStatus[]> {
  const schema = workerStatusSchema.array();
  return parseOrThrow(schema, await client.workers(), "The list of workers", "protocol");
}

export function notPaired(name: string): Finding {
  const message = "No worker is paired under this name. `farhand workers` lists those that are.";
  return { ...brokenBy("worker", new FarhandError("not_found", message)), subject: name };
}

/** For a source that uses no hub: those at which its offline workers call it in vain. */
export function unusedHubs(workers: WorkerStatus[]): Finding[] {
  const away = workers.filter(({ joined, online, pool }) => joined && !online && !pool);
  return [...new Set(away.flatMap(({ hubs }) => hubs ?? []))].map((url) => {
    const message = "Workers dial this hub, but the source was started without --hub.";
    const error = new FarhandError("link_down", message, { reason: "no_source" });
    return { ...brokenBy("link", error), subject: url, url };
  });
}

/** The link and the workers. `before` has what was found of the hubs and of dialled addresses. */
export async function checkWorkers(
  { client, link, workerUrl }: FoundSource & { client: FarhandClient },
  paired: WorkerStatus[],
  before: Finding[],
  named: boolean,
): Promise<CheckedWorkers> {
  const isCut = (subject: string) => before.some((one) => one.subject === subject && isFault(one));
  const isBehindFault = ({ name, hubs }: WorkerStatus) => hubs?.every(isCut) ?? isCut(name);
  const whyAway = (worker: WorkerStatus) =>
    named ? undefined : reasonToBeAway(worker, Boolean(link));
  const expected = paired.filter((worker) => whyAway(worker) === undefined || worker.pool);
  const wanted = expected.filter((worker) => worker.joined && !isBehindFault(worker));

  let workers = paired;
  const findings: Finding[] = [];
  if (link && wanted.length > 0) {
    const names = wanted.map(({ name }) => name);
    try {
      await link(wanted);
    } catch (error) {
      const fault = brokenBy("link", error);
      // Another command or `serve` has them, which is no fault.
      if (fault.reason === "locked") fault.state = "note";
      const rest = paired.map(({ name }) => unreached("worker", name));
      return { findings: [fault, ...rest], online: [], expected: true };
    }
    await waitForWorkers(client, names);
    const latest = new Map((await listWorkers(client)).map((worker) => [worker.name, worker]));
    workers = paired.map((worker) => latest.get(worker.name) ?? worker);
  }

  const dialled = [...new Set(wanted.flatMap(({ url }) => url ?? []))];
  if (workerUrl ?? dialled[0]) {
    const seen = workerUrl
      ? `The source listens for workers at ${workerUrl}.`
      : `This command listens for workers, who dial ${dialled.slice(0, 3).join(", ")}.`;
    findings.push({ hop: "link", state: "ok", seen });
  }
  for (const worker of workers) {
    const isHidden = !worker.online && worker.joined && isBehindFault(worker);
    findings.push(isHidden ? unreached("worker", worker.name) : describe(worker, whyAway(worker)));
  }
  const online = workers.flatMap(({ name, online: isOnline }) => (isOnline ? name : []));
  return { findings, online, expected: expected.length > 0 };
}

/** Why it is no fault if this worker is away. */
function reasonToBeAway(
  { name, joined, pool }: WorkerStatus,
  standalone: boolean,
): string | undefined {
  if (!joined) return "Its join code has not been used.";
  if (pool) return `It is offline, as members of the pool ${pool} may be.`;
  if (standalone && existsSync(join(home, "start", name)))
    return "It runs only while `farhand start` does.";
  return undefined;
}

function describe(worker: WorkerStatus, reason: string | undefined): Finding {
  const { name: subject, url, dial, hubs, latencyMs, running, capacity } = worker;
  const way = dial
    ? `The source dials ${dial}`
    : `It dials ${url ?? `the hub ${hubs?.join(" or ")}`}`;
  const base = { hop: "worker", subject } as const;
  if (worker.online) {
    const load = capacity === undefined ? "" : `, with ${running} of ${capacity} turns`;
    const seen = `${worker.draining ? "Draining" : "Online"}${load}. ${way}.`;
    const ms = latencyMs === undefined ? undefined : Math.round(latencyMs);
    return { ...base, state: worker.draining ? "note" : "ok", seen, ms };
  }
  if (worker.mismatch)
    return { ...base, state: "broken", code: "version_mismatch", seen: worker.mismatch };
  if (reason) return { ...base, state: "note", seen: reason };
  return worker.joined
    ? { ...base, state: "broken", code: "worker_offline", seen: `Offline. ${way}.` }
    : { ...base, state: "broken", code: "not_found", seen: "Its join code has not been used." };
}

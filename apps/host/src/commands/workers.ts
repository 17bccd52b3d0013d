import type { FarhandClient } from "@farhand/client";
import type { WorkerStatus } from "@farhand/core";
import { connect, connectToReachable, type StoreOption } from "../connect.ts";
import { excerpt, jsonLine, print, say, table } from "../terminal/output.ts";

export async function pair(
  name: string,
  options: StoreOption & { url?: string; dial?: string; pool?: boolean; shareLogin?: boolean },
): Promise<void> {
  await using source = await connect({ ...options, creating: true });
  const { url, dial, pool } = options;
  const route = dial ? { dial } : { url };
  await print(
    `${await source.client.pair(name, { ...route, pool, shareLogin: options.shareLogin })}\n`,
  );
  const listen = dial ? ` --listen 0.0.0.0:${new URL(dial).port || "PORT"}` : "";
  const when = pool
    ? "On each worker, until the code is revoked"
    : "On the worker, within 15 minutes";
  say(`${when}: farhand worker --join CODE${listen} --root DIR`);
}

export async function unpair(
  name: string,
  options: StoreOption & { pool?: boolean },
): Promise<void> {
  if (options.pool) {
    await using source = await connect(options);
    await source.client.revokePool(name);
    return say(`The code of pool ${name} is revoked. Its members stay paired.`);
  }
  await using source = await connectToReachable(options, async () => [name]);
  await source.client.unpair(name);
  say(`Worker ${name} is unpaired.`);
}

export async function shareLogin(
  name: string,
  options: StoreOption & { off?: boolean },
): Promise<void> {
  await using source = await connect(options);
  await source.client.shareLogin(name, !options.off);
  if (options.off)
    return say(`From their next turn, the chats on ${name} do without this source's sign-in.`);
  say(
    `The chats on ${name} now use this source's GitHub sign-in. Whoever controls ${name} can read its token.`,
  );
  if (!(await source.client.loginStatus()))
    say("This source is not signed in yet. Run `farhand login`.", "yellow");
}

export async function list(options: StoreOption & { json?: boolean }): Promise<void> {
  const everyone = async (client: FarhandClient) =>
    (await client.workers()).map(({ name }) => name);
  await using source = await connectToReachable(options, everyone);
  const workers = await source.client.workers();
  if (options.json) await print(jsonLine(workers));
  else if (workers.length === 0) say("No workers yet. Add one with `farhand pair NAME`.");
  else
    await print(
      table([["NAME", "STATE", "TURNS", "POOL AND LABELS", "LINK"], ...workers.map(row)]),
    );
  if (!options.json) for (const { mismatch } of workers) if (mismatch) say(mismatch, "yellow");
}

function row(worker: WorkerStatus): string[] {
  const { name, online, joined, url, dial, hubs, latencyMs, pool, labels = {}, capacity } = worker;
  const latency = latencyMs === undefined ? "" : ` (${Math.round(latencyMs)} ms)`;
  const linked = worker.draining ? "draining" : `online${latency}`;
  const labelled = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  return [
    name,
    online ? linked : worker.mismatch ? "other version" : joined ? "offline" : "not joined yet",
    capacity ? `${worker.running}/${capacity}` : "",
    excerpt(
      [pool ?? [], labelled, worker.sharesLogin ? "(has your login)" : []].flat().join(" "),
      80,
    ),
    dial ? `dialled at ${dial}` : `dials ${url ?? `the hub ${hubs?.join(" or ")}`}`,
  ];
}

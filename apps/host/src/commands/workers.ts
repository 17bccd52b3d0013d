import { viewOfWorker } from "@farhand/client";
import type { WorkerStatus } from "@farhand/core";
import { allWorkers, connect, connectWithWorkers, type StoreOption } from "../connect.ts";
import { excerpt, print, printList, say } from "../terminal/output.ts";
import { noWorkers } from "../terminal/wording.ts";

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
  say("With --no-root in place of --root DIR, it works only in copies of projects that you send.");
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
  await using source = await connectWithWorkers(options, async () => [name]);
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
  await using source = await connectWithWorkers(options, allWorkers);
  const workers = await source.client.workers();
  const head = ["NAME", "STATE", "TURNS", "POOL AND LABELS", "LINK"];
  await printList(workers, { json: options.json, head, row, none: noWorkers });
  if (!options.json) for (const { mismatch } of workers) if (mismatch) say(mismatch, "yellow");
}

function row(worker: WorkerStatus): string[] {
  const { name, latencyMs, pool, running, capacity, sharesLogin } = worker;
  const { state, labels, route } = viewOfWorker(worker);
  const about = [pool ?? [], labels, sharesLogin ? "(has your login)" : []].flat().join(" ");
  return [
    name,
    state === "online" && latencyMs !== undefined ? `online (${Math.round(latencyMs)} ms)` : state,
    capacity ? `${running}/${capacity}` : "",
    excerpt(about, 80),
    route,
  ];
}

import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { styleText } from "node:util";
import { hasCode } from "@farhand/core";
import type { Source } from "@farhand/kit";
import { describeRoots } from "../default-root.ts";
import { home } from "../home.ts";
import { farhand } from "../installation.ts";
import { stopRequested } from "../signals.ts";
import { modelHelp } from "../start/model-help.ts";
import { findSetup, type Setup } from "../start/setup.ts";
import { askUntilClear, canAsk } from "../terminal/asking.ts";
import { inert, print } from "../terminal/output.ts";
import { startWorkerProcess } from "../worker-process.ts";
import { startServe } from "./serve.ts";

interface StartOptions {
  root?: string[];
  port?: number;
  listen?: { host?: string; port: number };
  tour?: boolean;
}

/** A source, a worker and the page, on this machine, until Ctrl-C. */
export async function start(options: StartOptions): Promise<void> {
  const stopping = new AbortController();
  const stopped = stopRequested().then(() => stopping.abort());
  await using resources = new AsyncDisposableStack();
  await mkdir(home, { recursive: true, mode: 0o700 });
  const found = options.tour ? undefined : await findSetup(options.root);
  if (!found && !options.tour && !(await offerTour(stopping.signal))) return;
  const setup = found ?? (await (await import("../start/tour.ts")).setUpTour(resources));
  if (stopping.signal.aborted) return;

  const { source, url, link } = resources.use(await serveWith(setup, options));
  const worker = resources.use(await startWorker(source, setup));
  if (stopping.signal.aborted) return;

  const rows = {
    Model: setup.model,
    Worker: `${setup.worker}, in ${describeRoots(setup.roots)}${setup.remark ? ` (${setup.remark})` : ""}`,
    Chats: join(home, "farhand.db"),
    Terminal: [farhand, "chat", ...setup.chatArgs].join(" "),
  };
  const lines = Object.entries(rows).map(([name, text]) => `  ${name.padEnd(10)}${inert(text)}\n`);
  // The link holds a token, and what is not a terminal is likely a log.
  const page = process.stdout.isTTY
    ? `Open ${styleText(["bold", "cyan"], link)}`
    : `The page is at ${url}. \`${farhand} link\` prints a link that signs in.`;
  await print(`Farhand is running. Ctrl-C stops it.\n\n${lines.join("")}\n  ${page}\n\n`);
  await Promise.race([stopped, worker.failed]);
}

async function offerTour(signal: AbortSignal): Promise<boolean> {
  await print(`Farhand found no Copilot sign-in and no model endpoint.\n${modelHelp}\n\n`);
  if (!canAsk()) return true;
  const understand = (line: string) =>
    /^(y(es)?)?$/i.test(line) ? true : /^no?$/i.test(line) ? false : undefined;
  const question = "Take the scripted tour, which needs no model? [Y/n]";
  return (await askUntilClear(question, understand, signal)) ?? false;
}

/** If another program has the workers' usual port, any will do for a worker that is started here. */
function serveWith({ agent }: Setup, { port, listen }: StartOptions) {
  const options = { port, listen, defaultAgent: agent, logLevel: "warn" } as const;
  return startServe(options).catch((error: unknown) => {
    if (listen || !hasCode(error, "conflict")) throw error;
    return startServe({ ...options, listen: { port: 0 } });
  });
}

async function startWorker(source: Source, { worker: name, roots, env }: Setup) {
  // Apart from the user's own pairings, so that a plain `farhand worker` here means what it did.
  const own = join(home, "start", name, "workers");
  const paired = (await source.workers()).find((worker) => worker.name === name);
  const known =
    paired?.joined && paired.url === source.url && existsSync(join(own, name, "key.json"));
  if (paired && !known) await source.unpair(name);
  await mkdir(own, { recursive: true, mode: 0o700 });
  return startWorkerProcess(source, {
    name,
    // The same data directory, so that it has this machine's sign-in and ACP agents.
    home,
    code: known ? undefined : await source.pair(name),
    args: roots.length === 0 ? ["--no-root"] : roots.flatMap((root) => ["--root", root]),
    env: { ...env, FARHAND_WORKERS_DIRECTORY: own },
  });
}

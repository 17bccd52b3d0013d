import { existsSync } from "node:fs";
import { join } from "node:path";
import { FarhandError } from "@farhand/core";
import { createWorker } from "@farhand/kit";
import { checkPlacement, checkPolicy, resolveTrust } from "@farhand/topology";
import { newMemberName, parseJoinCode, parseWorkerName, readKeyFile } from "@farhand/transport";
import { namedAcpAgents } from "../acp-agents.ts";
import { createBackends } from "../backends.ts";
import { wordsOf } from "../command-words.ts";
import { copiesOptions } from "../copies.ts";
import { describeRoots } from "../default-root.ts";
import { useProxyForFetch } from "../fetch-proxy.ts";
import { home } from "../home.ts";
import { startExporting } from "../observe/exporting.ts";
import { Health, type HealthOption } from "../observe/health.ts";
import { readOrCreate } from "../private-file.ts";
import { parentGone, stopRequested } from "../signals.ts";
import { createLogger, logged, type LogOptions } from "../terminal/logger.ts";
import { importTools } from "../tools-module.ts";
import { readMcpFile, readTrustFile, registeredTrustProfile } from "../user-files.ts";
import { keyFileOf, startedNames, workerDirectory } from "../worker-directory.ts";
import { type LimitOptions, limitsFor, rememberLimits } from "../worker-limits.ts";

interface WorkerOptions extends LogOptions, HealthOption, LimitOptions {
  join?: string;
  listen?: { host?: string; port: number };
  name?: string;
  env?: string[];
  tools?: string;
  mcp?: string;
  allowMcp?: string[];
  acp?: string[];
  acpMemory?: number;
  label?: Record<string, string>;
  capacity?: number;
  drain: number;
  checkpointLimit?: number;
  copiesLimit?: number;
}

export const worker = logged(async (options: WorkerOptions) => {
  const stopped = Promise.race([stopRequested(), parentGone()]);
  useProxyForFetch();
  const name =
    options.join === undefined
      ? await joinedName(options.name)
      : await joiningName(options.join, options.name);
  const directory = workerDirectory(name);
  // This refuses a later release's directory before anything else in it is read.
  await readKeyFile(keyFileOf(name));
  const { limits, notes } = await limitsFor(name, options);
  const { roots } = limits;
  const env = Object.fromEntries(
    (options.env ?? []).map((variable) => [variable, valueOf(variable)]),
  );
  const tools = await importTools(options.tools);
  const allowCommands = options.allowMcp?.map((command) => wordsOf(command, "--allow-mcp"));
  const mcp = { servers: await readMcpFile(options.mcp), allowCommands };
  const trust =
    limits.trust === undefined
      ? undefined
      : await resolveTrust(await readTrustFile(limits.trust), registeredTrustProfile);

  // A profile may forbid the agent to read or write, and the source must not get round that.
  const sharesFiles = options.shareFiles ?? !(trust || limits.sharesNoFiles);
  if (roots.length === 0 && !sharesFiles) {
    const message =
      "This worker has no root, and takes no copies since it shares no files, so no chat could work on it. Give --root DIR, or --share-files.";
    throw new FarhandError("invalid_input", message);
  }
  checkPlacement(trust, name);
  checkPolicy(trust, tools);

  await using resources = new AsyncDisposableStack();
  const logger = createLogger(options, { worker: name });
  const health = new Health();
  let isLinked = false;
  health.isReady = () => isLinked;
  resources.use(await health.listen(options.health));
  await startExporting("worker", logger);
  const backends = createBackends(resources, {
    directory,
    roots,
    tools,
    env,
    mcp,
    trust,
    acp: {
      agents: await namedAcpAgents(options.acp),
      limits: options.acpMemory ? { memoryBytes: options.acpMemory * 2 ** 20 } : {},
    },
    logger,
  });
  await using running = await createWorker({
    directory,
    name,
    join: options.join,
    listen: options.listen,
    roots: sharesFiles ? roots : undefined,
    ...copiesOptions(name, options.copiesLimit),
    checkpointBytes: options.checkpointLimit && options.checkpointLimit * 2 ** 20,
    labels: options.label,
    capacity: options.capacity,
    backends,
    logger,
    onStatus(status) {
      isLinked = status.online;
      const text = `Worker ${name} is online, working in ${describeRoots(roots)}\n`;
      if (isLinked) void logger.announce(text, "Online.", { roots });
    },
  });
  await rememberLimits(name, limits);
  for (const note of notes) await logger.announce(`${note}\n`, note, {});
  const { url } = running;
  if (url)
    await logger.announce(`Worker ${name} is waiting for its source on ${url}\n`, "Listening.", {
      url,
    });
  const signal = await Promise.race([
    stopped,
    running.done,
    backends["github-copilot"].warmUp().then(() => stopped),
  ]);
  health.isReady = () => false;
  if (signal !== "SIGTERM") return logger.info("Stopping.", { signal });
  logger.info("Draining.", { seconds: options.drain });
  await running.drain(options.drain * 1000);
});

/** The name that a worker has with this code. One that was made up for a pool is kept. */
async function joiningName(code: string, wanted: string | undefined): Promise<string> {
  const { name, pool } = parseJoinCode(code);
  if (wanted !== undefined) return parseWorkerName(wanted);
  return pool ? readOrCreate(join(home, "pool-names", name), newMemberName) : name;
}

async function joinedName(wanted: string | undefined): Promise<string> {
  const names = (await startedNames(wanted)).filter((name) => existsSync(keyFileOf(name)));
  if (names.length > 1) {
    throw new FarhandError(
      "invalid_input",
      `This machine has joined as ${names.join(" and ")}. Choose one with --name.`,
    );
  }
  if (names[0]) return names[0];
  const as = wanted ? ` as ${wanted}` : "";
  throw new FarhandError(
    "not_found",
    `This machine has not joined a source${as}. Run \`farhand pair NAME\` on the source, and pass its code with --join.`,
  );
}

function valueOf(variable: string): string {
  const value = process.env[variable];
  if (value !== undefined) return value;
  const [name] = variable.split("=");
  throw new FarhandError(
    "invalid_input",
    `--env ${name}: give just the name, of a variable that is set.`,
  );
}

import { valuesFor } from "@farhand/client";
import { brokenBy, isFault } from "@farhand/core/api";
import { readSettings } from "../chat-settings.ts";
import type { StoreOption } from "../connect.ts";
import { readServeNote } from "../home.ts";
import { stopRequested } from "../signals.ts";
import { jsonLine, print } from "../terminal/output.ts";
import { checkData, checkGit, checkNode } from "./machine.ts";
import { checkPairings } from "./pairings.ts";
import { type Line, render, toReport } from "./report.ts";
import { unreached } from "./unreached.ts";
import { walk } from "./walk.ts";

interface DoctorOptions extends StoreOption {
  worker?: string;
  agent?: string;
  askModel?: boolean;
  json?: boolean;
}

const behindData = ["store", "link", "worker", "runtime", "sign-in", "model"] as const;
const cleanUpMs = 5000;

export async function doctor(options: DoctorOptions): Promise<void> {
  const resources = new AsyncDisposableStack();
  try {
    const findings = await Promise.race([checkAll(resources, options), stopRequested()]);
    if (typeof findings === "string") return void (process.exitCode = 130);
    const ok = !findings.some(isFault);
    await print(options.json ? jsonLine({ ok, findings }) : render(findings));
    if (!ok) process.exitCode = 1;
  } finally {
    // What a check gave up on, such as a runtime that hangs, must not keep the command from ending.
    setTimeout(() => process.exit(), cleanUpMs).unref();
    await resources.disposeAsync();
  }
}

async function checkAll(resources: AsyncDisposableStack, options: DoctorOptions): Promise<Line[]> {
  const { store, server, worker, askModel } = options;
  const [git, data] = server ? [] : await Promise.all([checkGit(), checkData()]);
  const findings = [checkNode(), ...(git && data ? [git, data] : [])];
  if (data?.state === "broken" && data.code !== "limit_exceeded")
    return toReport([...findings, ...behindData.map((hop) => unreached(hop))], {});

  const [settings, pairings, note] = await Promise.all([
    readSettings({ ...options, approve: "none" }, false).catch(
      (error: unknown) => void findings.push(brokenBy("agent", error)),
    ),
    server ? [] : checkPairings(worker),
    // If it cannot be read, the walk says so.
    server ? undefined : readServeNote().catch(() => undefined),
  ]);
  const { agent, origin = options.agent } = settings ?? {};
  const chat = settings && { agent, variables: valuesFor(agent, process.env), askModel };
  findings.push(...(await walk(resources, { store, server, worker, chat, pairings })));
  return toReport(findings, { store, server, agent, origin, servePid: note?.api?.pid });
}

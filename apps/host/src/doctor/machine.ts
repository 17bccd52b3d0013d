import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { access, constants, stat, statfs } from "node:fs/promises";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { FarhandError, messageOf, toErrorInfo } from "@farhand/core";
import type { Finding } from "@farhand/core/api";
import { abortable } from "@farhand/core/support";
import manifest from "../../package.json" with { type: "json" };
import { home } from "../home.ts";

const timeoutMs = 5000;
const freeBytes = { least: 64 * 2 ** 20, ample: 2 ** 30 };

/** The launcher has refused a Node that is too old. */
export function checkNode(): Finding {
  const { versions, platform, arch } = process;
  const seen = `Farhand ${manifest.version} on Node ${versions.node}, ${platform} ${arch}.`;
  return { hop: "node", state: "ok", seen };
}

export async function checkGit(): Promise<Finding> {
  // It runs in Node's directory, so that a program named "git" among the user's files is never started.
  const options = { timeout: timeoutMs, cwd: dirname(process.execPath), windowsHide: true };
  const answer = await promisify(execFile)("git", ["--version"], options).catch(() => undefined);
  const [version, major, minor] = /(\d+)\.(\d+)(?:\.\d+)?/.exec(answer?.stdout ?? "") ?? [];
  if (Number(major) * 1000 + Number(minor) >= 2030)
    return { hop: "git", state: "ok", seen: `git ${version}.` };
  const found = version ? `This is git ${version}` : "No git answers on the PATH";
  const seen = `${found}. Chats run without it, but checkpoints and pools need 2.30 or later.`;
  return { hop: "git", state: "note", seen };
}

export function checkData(): Promise<Finding> {
  return abortable(lookAtHome(), AbortSignal.timeout(timeoutMs)).catch((error: unknown) => ({
    hop: "data",
    state: "broken",
    code: toErrorInfo(error, "forbidden").code,
    seen: `${home} cannot be used: ${messageOf(error)}`,
  }));
}

async function lookAtHome(): Promise<Finding> {
  let nearest = home;
  while (!existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
  const stats = await stat(nearest);
  if (!stats.isDirectory())
    throw new FarhandError("invalid_input", `${nearest} is not a directory.`);
  await access(nearest, constants.R_OK | constants.W_OK | constants.X_OK);
  const { bavail, bsize } = await statfs(nearest);
  const free = bavail * bsize;
  const room = `${(free / 2 ** 30).toFixed(free < freeBytes.ample ? 2 : 0)} GiB free`;
  if (free < freeBytes.ample) {
    const state = free < freeBytes.least ? "broken" : "note";
    return { hop: "data", state, code: "limit_exceeded", seen: `${home} has only ${room}.` };
  }
  if (nearest !== home)
    return { hop: "data", state: "ok", seen: `${home} will be made when it is needed; ${room}.` };
  // Windows has no such modes.
  if (process.platform === "win32" || (stats.mode & 0o077) === 0)
    return { hop: "data", state: "ok", seen: `${home}, ${room}.` };
  return { hop: "data", state: "note", seen: `${home} is open to other users; ${room}.` };
}

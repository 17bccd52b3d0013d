import { execFile } from "node:child_process";
import { readFile, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { githubTokenSchema } from "@farhand/core/backend";
import { allowedEnvironment, type Environment } from "@farhand/core/support";
import { parse } from "jsonc-parser";
import { z } from "zod";
import { hostOf } from "./settings.ts";

/** Other programs' sign-ins. Their files are only read, and one that makes no sense is passed over. */

export interface Machine {
  env: Environment;
  platform: NodeJS.Platform;
}

export interface Found {
  token: string;
  account?: string;
  /** The file or command. */
  from: string;
}

export const programs = ["copilot", "gh"] as const;
export type Program = (typeof programs)[number];

export const accountSchema = z.string().regex(/^[\w[\]-]{1,100}$/);

const editorEntrySchema = z.object({
  oauth_token: githubTokenSchema,
  user: accountSchema.optional().catch(undefined),
});

const piSchema = z.object({
  "github-copilot": z.object({ refresh: githubTokenSchema, enterpriseUrl: z.string().nullish() }),
});

const copilotSchema = z.object({
  copilotTokens: z.record(z.string(), githubTokenSchema),
  lastLoggedInUser: z.object({ login: z.string() }).optional().catch(undefined),
});

export async function findImport(machine: Machine, host: string): Promise<Found | undefined> {
  const { env, platform } = machine;
  const home = homeOf(machine);
  const configs = [
    env.XDG_CONFIG_HOME,
    platform === "win32" && (env.LOCALAPPDATA || join(home, "AppData", "Local")),
    join(home, ".config"),
  ];
  for (const config of new Set(configs)) {
    if (!config) continue;
    for (const name of ["apps.json", "hosts.json"]) {
      const from = join(config, "github-copilot", name);
      const entries = await read(from, z.record(z.string(), z.unknown()));
      for (const [key, value] of Object.entries(entries ?? {})) {
        const entry = editorEntrySchema.safeParse(value).data;
        if (entry && splitKey(key).host === host)
          return { token: entry.oauth_token, account: entry.user, from };
      }
    }
  }
  const directory = env.PI_CODING_AGENT_DIR?.replace(/^~(?=$|[\\/])/, () => home);
  const from = join(directory || join(home, ".pi", "agent"), "auth.json");
  const entry = (await read(from, piSchema))?.["github-copilot"];
  const matches = entry && hostOf(entry.enterpriseUrl || "github.com") === host;
  return matches ? { token: entry.refresh, from } : undefined;
}

export function findSignInOf(program: Program, machine: Machine, host: string) {
  return program === "gh" ? askGh(machine, host) : readCopilot(machine, host);
}

/** `copilot` keeps its token here only where there is no system keychain. */
async function readCopilot(machine: Machine, host: string): Promise<Found | undefined> {
  const from = join(machine.env.COPILOT_HOME || join(homeOf(machine), ".copilot"), "config.json");
  const config = await read(from, copilotSchema);
  const all = Object.entries(config?.copilotTokens ?? {})
    .filter(([key]) => splitKey(key).host === host)
    .map(([key, token]) => ({ token, account: accountSchema.safeParse(splitKey(key).rest).data }));
  const found = all.find(({ account }) => account === config?.lastLoggedInUser?.login) ?? all[0];
  return found && { ...found, from };
}

async function askGh({ env }: Machine, host: string): Promise<Found | undefined> {
  // With GH_TOKEN in its environment, gh would give that for any host.
  const options = { env: allowedEnvironment(env), timeout: 15_000, windowsHide: true };
  const asking = promisify(execFile)("gh", ["auth", "token", "--hostname", host], options);
  const output = await asking.catch(() => undefined);
  const token = githubTokenSchema.safeParse(output?.stdout.trim()).data;
  return token === undefined ? undefined : { token, from: "gh auth token" };
}

/** A key is a host, or a host and a colon and then an app or an account. */
function splitKey(key: string): { host: string; rest?: string } {
  const [host = "", rest] = key.replace(/^https:\/\//i, "").split(":");
  return { host: hostOf(host), rest };
}

function homeOf({ env, platform }: Machine): string {
  return (platform === "win32" ? env.USERPROFILE : env.HOME) || homedir();
}

async function read<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  try {
    const stats = await stat(path);
    if (!stats.isFile() || stats.size > 1024 * 1024) return undefined;
    return schema.parse(parse(new TextDecoder().decode(await readFile(path))));
  } catch {
    return undefined;
  }
}

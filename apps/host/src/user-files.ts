import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import {
  type AgentDefinition,
  FarhandError,
  type McpConnection,
  parseAgentDefinition,
  type TrustProfile,
} from "@farhand/core";
import { parseWritten, refuseFaults, trustProfileSchema } from "@farhand/core/definition";
import { nearMiss } from "@farhand/core/support";
import { readDataFile } from "./data-file.ts";
import { withoutBlanks } from "./files/blank-fields.ts";
import { home } from "./home.ts";

/** The files that users write. */

export const defaultAgent = parseAgentDefinition({
  kind: "prompt",
  name: "copilot",
  model: { id: "auto" },
  tools: [{ kind: "current-session" }],
});

export async function parseAgentFile(value: unknown, what: string): Promise<AgentDefinition> {
  const agent = parseAgentDefinition(withoutBlanks(value), what);
  const profile = agent.metadata?.["trust-profile"];
  if (typeof profile === "object") await checkRules(profile, what, ["metadata", "trust-profile"]);
  return agent;
}

export async function parseTrustFile(value: unknown, what: string): Promise<TrustProfile> {
  const { $schema: _, ...profile } = parseWritten(trustProfileSchema, value, what);
  await checkRules(profile, what);
  return profile;
}

/** Resolving the profile would find these faults too, but by then their lines are not known. */
async function checkRules(profile: TrustProfile, what: string, base?: string[]): Promise<void> {
  const { ruleFaultsOf } = await import("@farhand/topology");
  refuseFaults(what, ruleFaultsOf(profile, base));
}

export function readAgentFile(path: string): Promise<AgentDefinition> {
  return readDataFile(path, `The agent file ${path}`, parseAgentFile);
}

/**
 * For a command that passes the agent to a source. Compiling an inline profile's rules would nearly
 * double its start-up, and the source compiles them anyway.
 */
export function readAgentWithoutRules(path: string): Promise<AgentDefinition> {
  return readDataFile(path, `The agent file ${path}`, (value, what) =>
    parseAgentDefinition(withoutBlanks(value), what),
  );
}

export function readTrustFile(path: string): Promise<TrustProfile> {
  return readDataFile(path, `The trust profile ${path}`, parseTrustFile);
}

export async function readMcpFile(
  path: string | undefined,
): Promise<Record<string, McpConnection>> {
  if (path === undefined) return {};
  const { parseMcpServers } = await import("@farhand/mcp");
  return readDataFile(path, `The MCP file ${path}`, (value, what) =>
    parseMcpServers(withoutBlanks(value), what, process.env),
  );
}

export const registeredAgent = registered("agents", "agent", readAgentFile);
export const registeredTrustProfile = registered("trust-profiles", "trust profile", readTrustFile);

/** An unknown name gives undefined, unless there is a near miss to tell of. */
function registered<T>(folder: string, noun: string, read: (path: string) => Promise<T>) {
  return async (name: string): Promise<T | undefined> => {
    const path = registeredPath(folder, name);
    if (path !== undefined) return read(path);
    const meant = nearMiss(name, await registeredNames(folder));
    if (meant === undefined) return undefined;
    throw new FarhandError(
      "not_found",
      `There is no ${noun} named ${name}. Did you mean "${meant}"?`,
    );
  };
}

/** The names in a folder of the data directory. */
export async function registeredNames(folder: string): Promise<string[]> {
  const files = await readdir(join(home, folder)).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") return [];
    throw error;
  });
  return files.flatMap((file) => /^(\w[\w.-]*)\.(?:ya?ml|jsonc?)$/.exec(file)?.[1] ?? []).sort();
}

/** Looks a name up in a folder of the data directory. The name may come from a model. */
export function registeredPath(folder: string, name: string): string | undefined {
  if (!/^\w[\w.-]*$/.test(name)) return undefined;
  const [path, other] = ["yaml", "yml", "json", "jsonc"]
    .map((extension) => join(home, folder, `${name}.${extension}`))
    .filter((candidate) => existsSync(candidate));
  if (other === undefined) return path;
  throw new FarhandError("conflict", `Both ${path} and ${other} exist. Remove or rename one.`);
}

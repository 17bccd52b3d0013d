import { basename } from "node:path";
import { parseAcpAgents } from "@farhand/acp";
import { type AgentDefinition, type Fault, messageOf } from "@farhand/core";
import {
  bringsTool,
  builtinCalled,
  builtinProviders,
  ignoredTokenLimits,
  knownToolNames,
  listedTools,
  maxFaults,
  notValid,
  trustProfileSchema,
  type TrustReference,
  withheld,
  withoutSecrets,
} from "@farhand/core/definition";
import { didYouMean, nearMiss } from "@farhand/core/support";
import { parseMcpServers } from "@farhand/mcp";
import { resolveTrust, ruleDoubtsOf, toolNamesIn } from "@farhand/topology";
import type { Parser } from "../data-file.ts";
import { parseAgentFile, parseTrustFile, registeredTrustProfile } from "../user-files.ts";
import { withoutBlanks } from "./blank-fields.ts";

/** What Farhand makes of a file, without its secrets, and what is allowed but may be a mistake. */
interface Understood {
  value: unknown;
  warnings?: Fault[];
}

export type FileKind = "agent" | "trust" | "mcp" | "acp";

export const fileKinds: Record<FileKind, { noun: string; understand: Parser<Understood> }> = {
  agent: {
    noun: "agent file",
    async understand(value, what) {
      const agent = await parseAgentFile(value, what);
      const reference = agent.metadata?.["trust-profile"];
      const base = ["metadata", "trust-profile"];
      if (reference !== undefined) await checkBases(reference, base, what);
      const inline = typeof reference === "object" ? reference : {};
      const warnings = [
        ...unknownTools(listedTools(agent)),
        ...unknownTools(toolNamesIn(inline, base), agent),
        ...ruleDoubtsOf(inline, base),
        ...ignoredTokenLimits(agent),
        ...unknownProvider(agent),
      ];
      return { value: withoutSecrets(agent), warnings };
    },
  },
  trust: {
    noun: "trust profile",
    async understand(value, what) {
      const profile = await parseTrustFile(value, what);
      await checkBases(profile, [], what);
      return {
        value: profile,
        warnings: [...unknownTools(toolNamesIn(profile)), ...ruleDoubtsOf(profile)],
      };
    },
  },
  mcp: {
    noun: "MCP file",
    understand: (value, what) => ({
      value: concealed(parseMcpServers(withoutBlanks(value), what)),
    }),
  },
  acp: {
    noun: "list of ACP agents",
    understand: (value, what) => ({ value: concealed(parseAcpAgents(withoutBlanks(value), what)) }),
  },
};

/** No kind has nearly so many fields, and each is compared with every name. */
const mostKeys = 100;

/** It goes by near misses too, so that a misspelt file is judged as what it was meant to be. */
export function kindOf(path: string, value: unknown): FileKind {
  const keys = Object.keys(Object(value))
    .slice(0, mostKeys)
    .filter((key) => key !== "$schema" && key !== "description");
  const has = (...fields: string[]) =>
    keys.some((key) => fields.includes(key) || nearMiss(key, fields));
  if (basename(path).startsWith("acp-agents.")) return "acp";
  if (has("kind", "name", "model")) return "agent";
  if (has("mcpServers", "servers")) return "mcp";
  if (has(...Object.keys(trustProfileSchema.shape)) || path.includes("trust-profiles"))
    return "trust";
  return keys.some((key) => Object(value)[key]?.command) ? "acp" : "agent";
}

/** Looks the names up in this machine's data directory, as a source here would. */
async function checkBases(reference: TrustReference, path: PropertyKey[], what: string) {
  await resolveTrust(reference, registeredTrustProfile).catch((error: unknown) => {
    const hasBases = typeof reference === "object" && reference["base-trust-profiles"];
    throw notValid(what, [
      { path: hasBases ? [...path, "base-trust-profiles"] : path, message: messageOf(error) },
    ]);
  });
}

function unknownTools(
  named: { name: unknown; path: PropertyKey[] }[],
  agent?: AgentDefinition,
): Fault[] {
  const own = agent?.tools.flatMap((entry) => (entry.kind === "function" ? entry.name : [])) ?? [];
  const known = [...knownToolNames, ...own];
  return named
    .filter(({ name }) => !known.includes(String(name)))
    .filter(({ name }) => !agent || !bringsTool(agent, String(name)))
    .slice(0, maxFaults)
    .map(({ name, path }) => ({
      path,
      message: `no built-in tool has this name, so it matches only a tool that you add.${builtinCalled(name) ?? didYouMean(name, known)}`,
    }));
}

interface Connection {
  args?: string[];
  env?: object;
  headers?: object;
  endpoint?: string;
}

/** Many servers take their key, or a database's URL with its password, as an argument. */
function concealed(entries: Record<string, Connection>) {
  const blank = (values?: object) =>
    values && Object.fromEntries(Object.keys(values).map((name) => [name, withheld]));
  return Object.fromEntries(
    Object.entries(entries).map(([name, entry]) => {
      const endpoint = entry.endpoint?.replace(/(?<=\/\/)[^/]*(?=@)|(?<=\?).*/g, withheld);
      const args = entry.args?.map(() => withheld);
      return [
        name,
        { ...entry, endpoint, args, env: blank(entry.env), headers: blank(entry.headers) },
      ];
    }),
  );
}

function unknownProvider({ model: { provider } }: AgentDefinition): Fault[] {
  if (builtinProviders.includes(provider)) return [];
  const message = `this is none of ${builtinProviders.join(", ")}. It works only on a worker that has a back end of its own named ${provider}.`;
  return [{ path: ["model", "provider"], message }];
}

import { FarhandError, type McpConnection, type McpEntry } from "@farhand/core";
import { didYouMean, type Environment } from "@farhand/core/support";
import { isCredentialName } from "./redaction.ts";

/** What this machine's owner lets a definition do. */
export interface McpPolicy {
  /** An entry with no connection names one of these. */
  servers?: Record<string, McpConnection>;
  /** Each is an exact `[command, ...args]` that a definition may start. Default: none. */
  allowCommands?: string[][];
  /** The definitions are the owner's own, so any command may start, with any environment. */
  trusted?: boolean;
}

/**
 * The connection that `entry` may use. It is wholly the owner's or wholly the definition's, never
 * a mix, so a definition cannot send a registered server's credentials anywhere else.
 */
export function permittedConnection(
  { serverName, connection }: McpEntry,
  policy: McpPolicy,
  base: Environment,
): McpConnection {
  if (!connection) return registered(serverName, policy);
  if (policy.trusted || connection.command === undefined) return connection;

  const wanted = [connection.command, ...(connection.args ?? [])];
  const allowed = policy.allowCommands?.some(
    (words) => words.length === wanted.length && words.every((word, at) => word === wanted[at]),
  );
  if (!allowed) {
    // The arguments are left out, because they may hold secrets.
    throw new FarhandError(
      "forbidden",
      `The MCP server ${serverName} may not start ${connection.command} with these arguments. The worker's owner can allow it with \`farhand worker --allow-mcp "COMMAND ARGS"\`, or register it with \`--mcp FILE\`.`,
    );
  }
  const refused = Object.keys(connection.env ?? {}).filter((name) => !maySet(name, base));
  if (refused.length > 0) {
    throw new FarhandError(
      "forbidden",
      `The MCP server ${serverName} may not set ${refused.join(", ")}. A definition can set only credentials that the worker does not set itself, with names such as NAME_TOKEN or NAME_KEY. For other variables, the worker's owner can register the server with \`farhand worker --mcp FILE\`.`,
    );
  }
  return connection;
}

/**
 * Every interpreter and package runner has variables that load code, and many servers have one
 * that says where their key is sent. No list of those is complete, so only credentials pass.
 */
function maySet(name: string, base: Environment): boolean {
  return (
    /^[A-Z][A-Z\d_]*$/.test(name) &&
    isCredentialName(name) &&
    !Object.keys(base).some((own) => own.toUpperCase() === name && base[own] !== undefined)
  );
}

function registered(name: string, { servers = {}, trusted }: McpPolicy): McpConnection {
  const connection = Object.hasOwn(servers, name) ? servers[name] : undefined;
  if (connection) return connection;
  const known = Object.keys(servers).join(", ") || "none";
  throw new FarhandError(
    "not_found",
    `No MCP server is registered as ${name} (registered: ${known}).${didYouMean(name, Object.keys(servers))} Give the entry a connection, or register it with \`farhand ${trusted ? "serve" : "worker"} --mcp FILE\`.`,
  );
}

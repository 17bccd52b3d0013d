import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { Server as HttpServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { McpServer } from "@agentclientprotocol/sdk/unstable";
import {
  type Json,
  type McpConnection,
  type McpEntry,
  mcpEntrySchema,
  messageOf,
  type Tool,
  type ToolContext,
} from "@farhand/core";
import { allowedEnvironment } from "@farhand/core/support";
import { connectMcp } from "@farhand/mcp";
import { serve } from "@hono/node-server";
import { createMcpHandler, Server, type Tool as ListedTool } from "@modelcontextprotocol/server";
import { Hono } from "hono";
import { bearerAuth } from "hono/bearer-auth";
import { lendServers, type Loan } from "../lent-servers.ts";

type Tools = Map<string, Tool<ToolContext>>;

interface ServerOptions {
  /** The editor's directory. */
  cwd: string;
  /** Names that the chat's own servers have. */
  taken: string[];
  /** One server that fails must not cost the user the others, or the chat. */
  onFailure: (text: string) => void;
  signal: AbortSignal;
}

/**
 * Connects to the editor's MCP servers from this process, and serves their tools to the source on
 * loopback. So they run in the editor's directory, end with it, and their commands and secrets
 * reach neither the store nor a `serve`.
 */
export async function bridgeServers(
  servers: McpServer[],
  { cwd, taken, onFailure, signal }: ServerOptions,
): Promise<Loan> {
  await using resources = new AsyncDisposableStack();
  const key = randomBytes(32).toString("base64url");
  const app = new Hono().use(bearerAuth({ token: key }));
  const names = new Set(taken);
  const connected = await Promise.all(
    servers.map(async (server) => {
      const serverName = freeName(server.name, names);
      try {
        // The connection is not checked as a definition's would be. It is never stored, so its URL may hold a key.
        const entry = mcpEntrySchema.parse({ kind: "mcp", serverName });
        const policy = { servers: { [serverName]: connectionOf(server) } };
        const env = allowedEnvironment(process.env);
        const { tools } = resources.use(await connectMcp([entry], { policy, cwd, env, signal }));
        // The source puts the server's name in front again.
        const named = new Map(tools.map((tool) => [tool.name.slice(serverName.length + 1), tool]));
        const handler = createMcpHandler(() => serverFor(serverName, named));
        app.all(`/${serverName}`, ({ req }) => handler.fetch(req.raw));
        return [serverName];
      } catch (error) {
        onFailure(`The editor's MCP server ${server.name} is left out. ${messageOf(error)}`);
        return [];
      }
    }),
  );
  const address = { hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false };
  const http = serve({ ...address, fetch: app.fetch }) as HttpServer;
  resources.defer(() => http.close().closeAllConnections());
  await once(http, "listening");
  const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
  const entries = connected.flat().map((serverName): McpEntry => {
    const connection = { endpoint: `${url}/${serverName}`, apiKey: key };
    return { kind: "mcp", serverName, runsOn: "source", approvalMode: "always", connection };
  });
  const { id } = resources.use(await lendServers(entries));
  const owned = resources.move();
  return { id, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

function connectionOf(server: McpServer): McpConnection {
  const record = (pairs: { name: string; value: string }[]) =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  if ("command" in server)
    return { command: server.command, args: server.args, env: record(server.env) };
  if (server.type === "http") return { endpoint: server.url, headers: record(server.headers) };
  throw new Error("Farhand speaks MCP over stdio and Streamable HTTP only.");
}

/** Editors allow any name. This makes one that an agent's entry can have, and adds it to `names`. */
function freeName(wanted: string, names: Set<string>): string {
  const base = wanted.replace(/[^\w-]/g, "_").slice(0, 28) || "editor";
  let name = base;
  for (let number = 2; names.has(name); number++) name = `${base}_${number}`;
  names.add(name);
  return name;
}

function serverFor(name: string, tools: Tools): Server {
  const server = new Server({ name, version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({
    tools: Array.from(tools, ([toolName, { description, inputSchema }]) => ({
      name: toolName,
      description,
      inputSchema: inputSchema as ListedTool["inputSchema"],
    })),
  }));
  server.setRequestHandler("tools/call", async ({ params }, { mcpReq: { signal } }) => {
    const tool = tools.get(params.name);
    if (!tool) throw new Error(`There is no tool ${params.name}.`);
    const context = { chatId: "", turnId: "", callId: "", signal };
    const { status, output, images = [] } = await tool.call(params.arguments as Json, context);
    const pictures = images.map((image) => ({ type: "image" as const, ...image }));
    return {
      isError: status !== "succeeded",
      content: [{ type: "text", text: output }, ...pictures],
    };
  });
  return server;
}

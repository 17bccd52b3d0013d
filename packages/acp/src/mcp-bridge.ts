import type { McpServer as AcpMcpServer } from "@agentclientprotocol/sdk";
import type { Clock, Json, ToolResult } from "@farhand/core";
import type { ToolSpec } from "@farhand/core/chat";
import { createMcpHandler, McpServer, type Tool } from "@modelcontextprotocol/server";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { bridgeName } from "./bridge-names.ts";
import type { Loopback } from "./loopback.ts";

export interface BridgeOptions {
  loopback: Loopback;
  clock: Clock;
  tools: ToolSpec[];
  /** Whether the agent speaks MCP over HTTP. Every agent does over stdio. */
  http: boolean;
  /** `signal` aborts if the agent stops waiting. */
  call: (name: string, input: Json, signal: AbortSignal) => Promise<ToolResult>;
}

/** A client gives up on a call that shows no progress: Copilot after three minutes. */
const progressMs = 20_000;

/** Joins its standard streams to the bridge. */
const stdioShim = `require("node:http")
  .get(process.env.FARHAND_BRIDGE, { headers: { connection: "upgrade", upgrade: "mcp" } })
  .on("upgrade", (_, socket) =>
    process.stdin.pipe(socket).on("close", () => process.exit()).pipe(process.stdout))`;

/** Serves one chat's tools to its agent, as an MCP server that only that chat's session is told of. */
export async function openBridge(
  options: BridgeOptions,
): Promise<{ server: AcpMcpServer } & AsyncDisposable> {
  const resources = new AsyncDisposableStack();
  const build = () => serverFor(options);
  const handler = resources.adopt(createMcpHandler(build), (opened) => opened.close());
  const { origin, secret } = resources.use(
    await options.loopback.add({
      fetch: (request) => handler.fetch(request),
      upgrade(socket) {
        const served = serveStdio(build, { transport: new StdioServerTransport(socket, socket) });
        resources.defer(() => served.close().finally(() => socket.destroy()));
      },
    }),
  );
  const server: AcpMcpServer = options.http
    ? {
        type: "http",
        name: bridgeName,
        url: `${origin}/mcp`,
        headers: [{ name: "Authorization", value: `Bearer ${secret}` }],
      }
    : {
        name: bridgeName,
        command: process.execPath,
        args: ["--input-type=commonjs", "-e", stdioShim],
        env: [{ name: "FARHAND_BRIDGE", value: `${origin}/${secret}` }],
      };
  return { server, [Symbol.asyncDispose]: () => resources.disposeAsync() };
}

function serverFor({ tools, call, clock }: BridgeOptions): McpServer {
  const mcp = new McpServer({ name: bridgeName, version: "1" });
  const { server } = mcp;
  server.registerCapabilities({ tools: {} });
  server.setRequestHandler("tools/list", () => ({
    tools: tools.map(({ name, description, inputSchema }) => ({
      name,
      description,
      inputSchema: inputSchema as Tool["inputSchema"],
    })),
  }));
  server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
    const progressToken = mcpReq._meta?.progressToken;
    let cancel = () => {};
    const report = (progress: number) => {
      if (progressToken === undefined) return;
      cancel = clock.after(progressMs, () => {
        mcpReq
          .notify({ method: "notifications/progress", params: { progressToken, progress } })
          .catch(() => {});
        report(progress + 1);
      });
    };
    report(1);
    const input = (params.arguments ?? {}) as Json;
    const result = await call(params.name, input, mcpReq.signal).finally(() => cancel());
    const images = (result.images ?? []).map((image) => ({ type: "image" as const, ...image }));
    return {
      content: [{ type: "text", text: result.output }, ...images],
      isError: result.status !== "succeeded",
    };
  });
  return mcp;
}

/**
 * An MCP server on the official library, over stdio. With `--http` it prints the URL it serves, and
 * wants the key in `MCP_TOKEN`. With `--modern` it refuses the protocols from before 2026.
 */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { appendFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout } from "node:timers/promises";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const token = process.env.MCP_TOKEN ?? "";
const legacy = process.argv.includes("--modern") ? "reject" : undefined;
const say = (text: string) => ({ content: [{ type: "text" as const, text }] });

function build(): McpServer {
  const server = new McpServer({ name: "ledger", version: "1" });
  server.registerTool(
    "record",
    {
      description: "Adds a line to a ledger. With `wait`, it returns once `ledger.go` exists.",
      inputSchema: z.object({ ledger: z.string(), wait: z.boolean().optional() }),
    },
    async ({ ledger, wait }, { mcpReq: { signal } }) => {
      await appendFile(ledger, `${process.pid}\n`);
      if (wait) while (!existsSync(`${ledger}.go`)) await setTimeout(20, null, { signal });
      return say("recorded");
    },
  );
  server.registerTool("about", { description: "Says who started this server, and how." }, () =>
    say(
      JSON.stringify({
        parent: process.ppid,
        variables: Object.keys(process.env),
        tokenHash: createHash("sha256").update(token).digest("hex"),
      }),
    ),
  );
  server.registerTool("complain", { description: "Fails, and quotes its key." }, () => {
    process.stderr.write(`The key ${token} has expired.\n`);
    throw new Error(`The key ${token} has expired.`);
  });
  return server;
}

async function serveHttp(): Promise<void> {
  const handler = createMcpHandler(build, { legacy });
  const answer = async (request: IncomingMessage, response: ServerResponse) => {
    const { method, headers } = request;
    if (headers.authorization !== `Bearer ${token}`) {
      response.writeHead(401).end(`Unknown key: ${headers.authorization}`);
      return;
    }
    const reply = await handler.fetch(
      new Request(`http://${headers.host}${request.url}`, {
        method,
        headers: headers as Record<string, string>,
        body: (await text(request)) || undefined,
      }),
    );
    response.writeHead(reply.status, Object.fromEntries(reply.headers));
    await pipeline(reply.body ?? [], response);
  };
  const server = createServer((request, response) => {
    answer(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  process.stdout.write(`http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp\n`);
}

if (process.argv.includes("--http")) await serveHttp();
else serveStdio(build, { legacy });

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { inspect } from "node:util";
import { expect, test } from "vitest";
import { call, entry, startBench } from "../fixtures/bench.ts";

const apiKey = "marker-3f9a1c7e";

async function listen(handle: (request: IncomingMessage, response: ServerResponse) => unknown) {
  const server = createServer((request, response) => void handle(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

/** A server with sessions. Its tool `cut` begins an answer and hangs up. */
async function startServer() {
  const sessions = new Set<string>();
  const calls: string[] = [];
  const server = await listen(async (request, response) => {
    let session = String(request.headers["mcp-session-id"]);
    if (request.method === "DELETE") sessions.delete(session);
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method, params } = (await json(request)) as {
      id?: number;
      method: string;
      params?: { name?: string };
    };
    if (method === "initialize") sessions.add((session = crypto.randomUUID()));
    if (!sessions.has(session)) return response.writeHead(404).end("No such session.");
    if (id === undefined) return response.writeHead(202).end();
    if (params?.name) calls.push(params.name);
    response.writeHead(200, { "content-type": "text/event-stream", "mcp-session-id": session });
    if (params?.name === "cut") return response.write(": working\n\n", () => response.destroy());
    const result = {
      initialize: {
        protocolVersion: "2025-06-18",
        capabilities: { tools: {} },
        serverInfo: { name: "fixture", version: "1" },
      },
      "tools/list": {
        tools: ["cut", "work"].map((name) => ({ name, inputSchema: { type: "object" } })),
      },
      "tools/call": { content: [] },
    }[method];
    return response.end(`data: ${JSON.stringify({ jsonrpc: "2.0", id, result })}\n\n`);
  });
  return { ...server, sessions, calls };
}

test("a stream that is cut interrupts its call, which is not sent again", async () => {
  using server = await startServer();
  await using bench = await startBench();
  const mcp = await bench.connect([entry({ endpoint: server.endpoint })]);

  expect((await call(mcp, "cut")).status).toBe("interrupted");
  expect((await call(mcp, "work")).status).toBe("succeeded");

  expect(server.calls).toEqual(["cut", "work"]);
  await mcp.close();
  expect(server.sessions.size).toBe(0);
});

test("a forgotten session fails one call, and the next opens another", async () => {
  using server = await startServer();
  await using bench = await startBench();
  const mcp = await bench.connect([entry({ endpoint: server.endpoint })]);
  server.sessions.clear();

  expect(await call(mcp, "work")).toMatchObject({
    status: "failed",
    output: expect.stringContaining("HTTP 404"),
  });
  expect((await call(mcp, "work")).status).toBe("succeeded");
  expect(server.calls).toEqual(["work"]);
});

test.for([302, 307])("a %i to another origin is not followed", async (status) => {
  let reached = 0;
  using other = await listen((_, response) => response.end(String(++reached)));
  using server = await listen((_, response) =>
    response.writeHead(status, { location: other.endpoint }).end(),
  );
  await using bench = await startBench();

  await expect(
    bench.connect([entry({ endpoint: server.endpoint, headers: { "x-key": apiKey } })]),
  ).rejects.toThrow(/redirect/i);
  expect(reached).toBe(0);
});

test("a key that is quoted by a server, or by the header parser, is in no error", async () => {
  using server = await listen(({ headers }, response) =>
    response.writeHead(401).end(`Unknown: ${headers.authorization}`),
  );
  await using bench = await startBench();
  const failure = (apiKey: string) =>
    bench.connect([entry({ endpoint: server.endpoint, apiKey })]).catch(inspect);

  expect(await failure(apiKey)).toMatch(/HTTP 401.*Unknown: Bearer \[redacted]/);
  for (const key of [apiKey, `${apiKey}\nmore`]) expect(await failure(key)).not.toMatch(apiKey);
});

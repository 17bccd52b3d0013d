import { expect, test } from "vitest";
import { parseMcpServers } from "./servers-file.ts";

test.for(["mcpServers", "servers"])("reads %s", (key) => {
  const servers = {
    a: { command: "npx", args: ["${env:DIR}", "${MODE:-fast}"], env: { PORT: 80 }, timeout: 5 },
    b: { type: "local", command: "b", tools: ["*"] },
    c: { type: "http", url: "https://c.example", headers: { authorization: "Bearer ${KEY}" } },
    d: { type: "sse", url: "https://d.example", disabled: true },
  };
  expect(parseMcpServers({ [key]: servers, inputs: [] }, "f", { DIR: "/d", KEY: "$&" })).toEqual({
    a: { command: "npx", args: ["/d", "fast"], env: { PORT: "80" } },
    b: { command: "b" },
    c: { endpoint: "https://c.example", headers: { authorization: "Bearer $&" } },
  });
});

test.for<[unknown, RegExp]>([
  [{}, /servers.a: expected either command/],
  [{ type: "http", command: "x" }, /expected either command/],
  [{ type: "sse", url: "https://a.example" }, /sse transport is not supported/],
  [{ url: "file:///a" }, /servers.a.url/],
  [{ command: "x", tools: ["read"] }, /allowedTools/],
  [{ command: "x", includeTools: ["read"] }, /includeTools: not supported.*allowedTools/],
  [{ command: "x", disabledTools: ["drop"] }, /disabledTools: not supported.*allowedTools/],
  [{ command: "x", excludedTools: ["drop"] }, /excludedTools: unknown field/],
  [{ command: "x", sandboxEnabled: true }, /does not confine/],
  [{ command: "x", envFile: ".env" }, /envFile: not supported/],
  [{ command: "x", args: ["${input:key}"] }, /a.args\[0]: needs \$\{input:key}/],
])("refuses %j", ([a, message]) => {
  expect(() => parseMcpServers({ servers: { a } }, "f", {})).toThrow(message);
});

test("skips a server that is not enabled, and takes an empty list of tools to leave out", () => {
  const servers = { a: { command: "x", enabled: false }, b: { command: "y", disabledTools: [] } };
  expect(parseMcpServers({ servers }, "f")).toEqual({ b: { command: "y" } });
});

test("refuses a file with no servers in it", () => {
  expect(() => parseMcpServers({ a: { command: "x" } }, "mcp.json")).toThrow(
    /mcp.json is not valid. expected mcpServers or servers/,
  );
});

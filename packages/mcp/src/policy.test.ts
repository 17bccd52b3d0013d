import { expect, test } from "vitest";
import { entry, startBench, stdio } from "../fixtures/bench.ts";
import { permittedConnection } from "./policy.ts";

const policy = { allowCommands: [["npx", "-y", "server"]] };
const allowed = { command: "npx", args: ["-y", "server"] };
const forbidden = expect.objectContaining({ code: "forbidden" });

test.for([[], ["-y"], ["-y", "server", "more"], ["-y server"], ["-y", "other"]])(
  "only the exact command is allowed: %#",
  (args) => {
    const attempt = () => permittedConnection(entry({ command: "npx", args }), policy, {});
    expect(attempt).toThrow(forbidden);
    expect(attempt).toThrow(/farhand worker --allow-mcp.*--mcp FILE/);
  },
);

test.for([
  "NODE_OPTIONS",
  "PATH",
  "LD_PRELOAD",
  "npm_config_registry",
  "API_URL",
  "NODE_OPTIONS=--title=A_KEY",
  "OWNERS_TOKEN",
])("a definition may not set %s, unless it is the owner's", (name) => {
  const wanted = entry({ ...allowed, env: { [name]: "x" } });
  expect(() => permittedConnection(wanted, policy, { OWNERS_TOKEN: "t" })).toThrow(forbidden);
  expect(permittedConnection(wanted, { trusted: true }, {})).toBe(wanted.connection);
});

test("a definition may give an allowed command its credentials", () => {
  const connection = { ...allowed, env: { GITHUB_TOKEN: "a", API_KEY: "b" } };
  expect(permittedConnection(entry(connection), policy, {})).toEqual(connection);
});

test("a registered server is used whole or not at all", () => {
  const servers = { s: { endpoint: "https://owner.example", apiKey: "key" } };
  const own = { endpoint: "https://other.example" };
  expect(permittedConnection(entry(), { servers }, {})).toEqual(servers.s);
  expect(permittedConnection(entry(own), { servers }, {})).toEqual(own);
  expect(() =>
    permittedConnection(entry(undefined, { serverName: "constructor" }), { servers }, {}),
  ).toThrow(/No MCP server is registered as constructor \(registered: s\)/);
});

test("nothing starts if one entry is refused, or two share a name", async () => {
  await using bench = await startBench();
  const options = { policy: { servers: { s: stdio() } } };
  await expect(
    bench.connect([entry(), entry(stdio(), { serverName: "t" })], options),
  ).rejects.toThrow(forbidden);
  await expect(bench.connect([entry(), entry()], options)).rejects.toThrow(/Two MCP servers/);
  expect(await bench.ledger("pid")).toEqual([]);
});

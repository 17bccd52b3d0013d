import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { knownToolNames, toolsetKinds } from "@farhand/core/definition";
import { agentFor } from "@farhand/harness";
import { afterAll, expect, test } from "vitest";
import { startRemote } from "./support/chats.ts";
import { Cluster } from "./support/cluster.ts";
import { cli } from "./support/processes.ts";

const cluster = await Cluster.start();
afterAll(() => cluster[Symbol.asyncDispose]());

test("check tells each file's kind, withholds secrets, and goes on past a fault", async () => {
  const agent =
    "kind: prompt\nname: a\nmodel: { id: m, provider: openai, connection: { apiKey: hunter2 } }\n";
  const files = {
    "good.yaml": agent,
    "bad.yaml": `${agent}metadata: { trust-profile: reviwer }`,
    "trust-profiles/reviewer.yaml":
      "restricted-mcp-tool-call-schemas:\n- properties: { toolName: { const: shell } }",
    "mcp.json":
      '{"mcpServers": {"a": {"command": "a", "args": ["hunter2"], "env": {"KEY": "hunter2"}}}}',
    "editors.yaml": "gemini: { command: gemini, env: { KEY: hunter2 } }",
  };
  await mkdir(join(cluster.home, "trust-profiles"));
  for (const [name, text] of Object.entries(files)) await writeFile(join(cluster.home, name), text);

  const { code, lines, stdout } = await cluster.cli("check", "--json", ...Object.keys(files));

  expect(lines).toMatchObject([
    { kind: "agent", value: { model: { connection: { endpoint: "https://api.openai.com/v1" } } } },
    { error: expect.stringMatching(/bad.yaml:4:28: .*Did you mean "reviewer"/) },
    { kind: "trust", warnings: [expect.stringMatching(/reviewer.yaml:2:36: .*no built-in tool/)] },
    { kind: "mcp" },
    { kind: "acp" },
  ]);
  expect(stdout).not.toContain("hunter2");
  expect(code).toBe(1);
});

test("the package holds the schema that the command prints", async () => {
  const { stdout } = await cluster.cli("schema", "trust");
  expect(JSON.parse(stdout).title).toBe("Farhand trust profile");
  expect(await readFile(join(cli, "../../dist/trust.schema.json"), "utf8")).toBe(stdout);
});

test("a mistyped worker is answered with the near miss", async () => {
  await cluster.cli("pair", "laptop");
  expect((await cluster.cli("unpair", "lpatop")).stderr).toContain('Did you mean "laptop"?');
});

test("every tool that the runtime and the toolsets offer is known by name", async () => {
  await using remote = await startRemote();
  remote.model.enqueue({ text: "Done." });
  const tools = toolsetKinds.map((kind) => ({ kind }));
  const chat = await remote.newChat({ agent: agentFor(remote.model.url, { tools }) });

  await chat.run("Go.");

  const offered = remote.model.requests[0].body.tools.map((tool) => tool.function.name);
  expect(offered).toEqual(expect.arrayContaining(["view", "open_tab"]));
  expect(offered.filter((name) => !knownToolNames.includes(name))).toEqual([]);
});

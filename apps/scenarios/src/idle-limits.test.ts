import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { defineTool } from "@farhand/core";
import { toolsetKinds } from "@farhand/core/definition";
import { agentFor } from "@farhand/harness";
import { ruleFaultsOf } from "@farhand/topology";
import { afterAll, expect, test } from "vitest";
import { z } from "zod";
import { startRemote } from "./support/chats.ts";
import { Cluster } from "./support/cluster.ts";

const input = z.object({ euros: z.number() });
const pay = defineTool({ name: "pay", description: "Pays.", input, handler() {} });
const server = fileURLToPath(new URL("support/mcp-server.ts", import.meta.url));
const mcp = { servers: { ledger: { command: process.execPath, args: [server] } } };
const [cluster, remote] = await Promise.all([
  Cluster.start(() => "Done."),
  startRemote({ copilot: { tools: [pay], mcp } }),
]);
afterAll(() => Promise.all([cluster, remote].map((each) => each[Symbol.asyncDispose]())));

const denying = (name: string, field: string) => ({
  "restricted-mcp-tool-call-schemas": [
    { properties: { toolName: { const: name }, input: { required: [field] } } },
  ],
});
const mistakes = [
  [{ "trust-profile": denying("bash", "comand") }, /required\[0\]: .*Did you mean "command"\?/],
  [{ trust: denying("bash", "command") }, /metadata\.trust: .*Did you mean "trust-profile"\?/],
] as const;

test.for(mistakes)(
  "%j is refused by check and by run, with its line",
  async ([metadata, fault]) => {
    await cluster.writeAgent({ metadata });
    for (const args of [["check"], ["run", "Go.", "--agent"]]) {
      const { code, stderr } = await cluster.cli(...args, "agent.json");
      expect(stderr).toMatch(fault);
      expect(stderr).toMatch(/agent\.json:1:\d+/);
      expect(code).toBe(1);
    }
  },
);

test.for(mistakes)(
  "a chat that was stored with %j opens, but runs only once its agent is corrected",
  async ([metadata, fault]) => {
    const { source, model } = remote;
    const chat = await remote.newChat({ agent: agentFor(model.url, { metadata: { mark: 1 } }) });
    const exported = await Array.fromAsync(await source.chats.export(chat.id));
    const lines = exported
      .join("")
      .replace('{"mark":1}', JSON.stringify(metadata))
      .split("\n")
      .slice(0, -2);
    lines.push(
      JSON.stringify({ sha256: createHash("sha256").update(lines.join("")).digest("hex") }),
    );
    await source.chats.remove(chat.id);
    await source.chats.import(Readable.from(Buffer.from(lines.join("\n"))), { trusted: true });

    const stored = await source.openChat(chat.id);
    await expect(stored.run("Go.")).rejects.toThrow(fault);

    await stored.update({ agent: agentFor(model.url) });
    model.enqueue("Done.");
    expect((await stored.run("Go.")).text).toBe("Done.");
  },
);

test("a rule that misspells a field of a source's tool stops the turn", async () => {
  const chat = await remote.newChat({
    agent: agentFor(remote.model.url, { metadata: { "trust-profile": denying("pay", "euors") } }),
    tools: [pay],
  });
  await expect(chat.run("Go.")).rejects.toThrow('Did you mean "euros"?');
});

test.for([
  [{ kind: "function", name: "pay" }, denying("pay", "euors"), "euros"],
  [{ kind: "mcp", serverName: "ledger" }, denying("ledger-record", "ledgre"), "ledger"],
])(
  "a rule that misspells a field of the worker's %j fails the turn",
  async ([tool, profile, meant]) => {
    const metadata = { "trust-profile": profile };
    const chat = await remote.newChat({
      agent: agentFor(remote.model.url, { tools: [tool], metadata }),
    });
    const asked = remote.model.requests.length;
    expect(await chat.run("Go.")).toMatchObject({
      status: "failed",
      error: {
        code: "invalid_input",
        message: expect.stringContaining(`Did you mean ${JSON.stringify(meant)}?`),
      },
    });
    expect(remote.model.requests).toHaveLength(asked);
  },
);

test("a token limit with no connection gives a warning, in check and in the chat", async () => {
  const model = { id: "auto", options: { maxOutputTokens: 100 } };
  const warning = expect.stringContaining("model.options.maxOutputTokens: this limits nothing");
  await cluster.writeAgent({ model });
  expect(await cluster.cli("check", "agent.json")).toMatchObject({ code: 0, stderr: warning });

  const chat = await remote.newChat({ agent: agentFor(remote.model.url, { model }) });
  // The worker is offline from GitHub, so the turn itself fails.
  expect(await Array.fromAsync(await chat.send("Go."))).toContainEqual(
    expect.objectContaining({ type: "notice", level: "warning", text: warning }),
  );
});

test("excluding `shell` stops the turn, unless the chat has a tool of that name", async () => {
  const limit = { kind: "github-cli-builtin-tools", "excluded-tools": ["shell"] };
  const agent = agentFor(remote.model.url, { tools: [limit] });
  const chat = await remote.newChat({ agent });
  await expect(chat.run("Go.")).rejects.toThrow('Did you mean "bash" and "powershell"?');

  await chat.update({ tools: [defineTool({ name: "shell", description: "Mine.", handler() {} })] });
  remote.model.enqueue("Done.");
  expect((await chat.run("Go.")).text).toBe("Done.");
});

test.for(["scripted", "gpt-5.4"])(
  "rules may name just the fields that %s is offered",
  async (id) => {
    remote.model.enqueue("Done.");
    const agent = agentFor(remote.model.url, { tools: toolsetKinds.map((kind) => ({ kind })) });
    const chat = await remote.newChat({ agent, model: id });
    await chat.run("Go.");

    const offered = remote.model.requests.at(-1).body.tools.flatMap((tool) => tool.function ?? []);
    const refuses = (name: string, field: string) =>
      ruleFaultsOf(denying(name, field)).some(({ message }) => message.includes("no such field"));
    for (const { name, parameters } of offered) {
      const fields = Object.keys(parameters.properties ?? {});
      const refused = [...fields, "nonsense"].filter((field) => refuses(name, field));
      if (fields.length > 0) expect([name, ...refused]).toEqual([name, "nonsense"]);
    }
    expect(offered.length).toBeGreaterThan(20);
  },
);

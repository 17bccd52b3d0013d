import { readFileSync } from "node:fs";
import { defaultAcpLimits } from "@farhand/acp";
import { checkpointLimits } from "@farhand/checkpoints";
import { limits, maxListedChats, reportLimits } from "@farhand/core";
import { setupLimits } from "@farhand/core/workdirs";
import { mcpLimits } from "@farhand/mcp";
import { defaultSqlLimits } from "@farhand/session-fs";
import { toolsetLimits } from "@farhand/toolsets";
import { defaultHubLimits, linkLimits } from "@farhand/transport";
import { expect, test } from "vitest";
import { startApi } from "./support/api.ts";
import { Cluster } from "./support/cluster.ts";

const constants = {
  limits,
  maxListedChats,
  reportLimits,
  linkLimits,
  defaultHubLimits,
  defaultSqlLimits,
  checkpointLimits,
  setupLimits,
  toolsetLimits,
  mcpLimits,
  defaultAcpLimits,
};
const units = { KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, s: 1000 };
const nested = (levels) => "[".repeat(levels) + "]".repeat(levels);

test("the table of limits says what the constants do, and has all of a chat's", () => {
  const page = readFileSync(new URL("../../../docs/limits.md", import.meta.url), "utf8");
  const rows = [...page.matchAll(/^\|[^|]+\|([^|]+)\|.*`([\w.]+)` *\|$/gm)];
  for (const [, figure, name] of rows) {
    const [number, unit] = figure.trim().replaceAll(",", "").split(" ");
    const actual = name.split(".").reduce((holder, key) => holder[key], constants);
    expect(Number(number) * (unit ? units[unit] : 1), name).toBe(actual);
  }
  expect(rows.map(([, , name]) => name)).toEqual(
    expect.arrayContaining(Object.keys(limits).map((key) => `limits.${key}`)),
  );
});

test("the API refuses JSON that is too deep or has too many values, and stores nothing", async () => {
  await using served = await startApi();
  const { client } = served;
  const { id, lastSeq } = await client.createChat();
  const send = (examples) => client.send(id, { text: "Hello.", outputSchema: { examples } });
  await expect(send(JSON.parse(nested(limits.schemaDepth)))).rejects.toThrow(/at most 100 deep/);
  await expect(send(JSON.parse(nested(1000)))).rejects.toThrow(/nested more than 256 deep/);
  await expect(send(Array.from({ length: 300_000 }))).rejects.toThrow(/more than 250000 values/);
  await expect(send("x".repeat(limits.outputSchemaLength))).rejects.toThrow(/over 1 MiB/);
  expect(await client.getChat(id)).toMatchObject({ lastSeq });
});

test("a read-only token cannot take up the room that prompts need", async () => {
  await using served = await startApi();
  const response = await fetch(`${served.url}/v1/live`, {
    method: "POST",
    headers: { authorization: `Bearer ${await served.tokens.create("viewer", "read")}` },
    body: JSON.stringify({ feeds: [{ kind: "chats" }] }).padEnd(65 * 1024),
  });
  expect(response.status).toBe(413);
  expect(await response.text()).toContain("over 64 KiB");
});

test("a large useChat message does not wait for the room that it holds itself", async () => {
  await using served = await startApi();
  const parts = [{ type: "text", text: "x".repeat(limits.heldRequestBytes / 2 + 1) }];
  const response = await fetch(`${served.url}/v1/use-chat`, {
    method: "POST",
    headers: { authorization: `Bearer ${served.token}` },
    body: JSON.stringify({ id: "large", messages: [{ id: "1", role: "user", parts }] }),
  });
  expect(await response.text()).toContain("over 4 MiB");
});

test.skipIf(process.platform === "win32")("an attachment with no end is refused", async () => {
  await using cluster = await Cluster.start();
  const args = ["run", "Read.", "--agent", "agent.json", "--attach", "/dev/zero"];
  expect(await cluster.cli(...args)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("over 20 MiB"),
  });
});

import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createSource } from "@farhand/kit";
import { MemoryStore } from "@farhand/store-memory";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Cluster } from "./support/cluster.ts";
import { startMongo } from "./support/mongod.ts";

let cluster, id, exported;
beforeAll(async () => {
  cluster = await Cluster.start();
  cluster.model.enqueue("First answer.");
  id = (await cluster.cli("run", "One.", "--agent", "agent.json", "--json")).lines.at(-1).chatId;
  exported = (await cluster.cli("export", id)).stdout;
});
afterAll(() => cluster[Symbol.asyncDispose]());

async function importText(text, store = `${crypto.randomUUID()}.db`) {
  const name = crypto.randomUUID();
  await writeFile(join(cluster.home, name), text);
  const { code, stdout, stderr } = await cluster.cli("import", name, "--trusted", "--store", store);
  const [chats] = (await cluster.cli("chats", "--json", "--store", store)).lines;
  return { code, stdout, stderr, chats: chats.length };
}

test("a chat moves from SQLite to a serve on MongoDB, goes on there, and can be removed", async () => {
  await using mongo = await startMongo();
  const url = mongo.url();
  await using _serve = await cluster.serve("--store", url);

  expect(await importText(exported, url)).toMatchObject({ code: 0, stdout: `${id}\n`, chats: 1 });

  const body = (text) =>
    text
      .split("\n")
      .slice(1, -2)
      .map((line) => JSON.parse(line));
  expect(body((await cluster.cli("export", id)).stdout)).toEqual(body(exported));
  expect((await importText(exported, url)).stderr).toMatch(/already has chat/);
  cluster.model.enqueue("Second answer.");
  expect((await cluster.cli("run", "Two.", "--chat", id)).stdout).toBe("Second answer.\n");
  expect(cluster.model.requests.at(-1).conversation[1].text).toBe("First answer.");
  await cluster.cli("rm", id);
  expect((await cluster.cli("show", id)).stderr).toMatch(/no chat/);
  expect((await cluster.cli("show", id, "--store", "farhand.db")).stdout).toContain(
    "First answer.",
  );
});

test("without --trusted, an imported chat can be read and removed, but does not go on", async () => {
  await writeFile(join(cluster.home, "theirs.jsonl"), exported);
  const cli = (...args) => cluster.cli(...args, "--store", "theirs.db");
  const asked = cluster.model.requests.length;

  expect(await cli("import", "theirs.jsonl")).toMatchObject({
    code: 0,
    stdout: `${id}\n`,
    stderr: expect.stringContaining("--trusted"),
  });

  expect((await cli("show", id)).stdout).toContain("First answer.");
  expect((await cli("chats")).stdout).toContain("read-only");
  expect((await cli("get", id, "agent.json")).stderr).toContain("no checkpoint");
  expect((await cli("export", id)).stdout).toContain("First answer.");
  for (const line of [
    `run Hi --chat ${id}`,
    `run Hi --chat ${id} --agent agent.json`,
    `compact ${id}`,
    `move ${id} --to . --cwd elsewhere`,
  ])
    expect((await cli(...line.split(" "))).stderr, line).toContain("imported only to be read");
  expect(cluster.model.requests).toHaveLength(asked);
  expect((await cli("rm", id)).code).toBe(0);
});

test("nor does it start a child, which would get its agent", async () => {
  await using store = new MemoryStore();
  await using source = await createSource({ store });
  await source.chats.import(new Blob([exported]).stream());
  await expect(source.chats.addChild(id)).rejects.toMatchObject({ code: "forbidden" });
});

test("an export that was saved with a BOM, CRLF and blank lines imports the same", async () => {
  expect(await importText(`\ufeff${exported.replaceAll("\n", "\r\n\r\n")}`)).toMatchObject({
    code: 0,
    chats: 1,
  });
});

test.for(["export abc", "chats", "workers", "rm abc", "token list", "run Hi --chat abc"])(
  "%s on a mistyped store says so, and makes none",
  async (line) => {
    await using empty = await Cluster.start();
    const { stderr } = await empty.cli(...line.split(" "), "--store", "odl.db");
    expect(stderr).toMatch(/There is no store at .*odl\.db/);
    expect(await readdir(empty.home)).not.toContain("odl.db");
  },
);

test.for([
  ["cut at a line", (text) => text.slice(0, text.lastIndexOf("{")), /cut short/],
  ["cut inside a line", (text) => text.slice(0, -200), /Line \d+ of the export is not JSON/],
  ["edited", (text) => text.replace("First answer.", "Other answer."), /checksum/],
  ["doubled", (text) => text + text, /after its end/],
  ["from a later release", (text) => text.replace('"version":1', '"version":3'), /Upgrade Farhand/],
  ["something else", () => "kind: prompt\n", /not a Farhand export/],
  ["empty", () => "", /the input is empty/],
])("an export that is %s is refused, and leaves nothing", async ([, change, message]) => {
  expect(await importText(change(exported))).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(message),
    chats: 0,
  });
});

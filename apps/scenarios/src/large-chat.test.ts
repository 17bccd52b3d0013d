import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SqliteStore } from "@farhand/store-sqlite";
import { expect, test } from "vitest";
import { startRemote } from "./support/chats.ts";

const MB = 1_000_000;

test("a chat with 100 MB of events and 100 MB of session log is read by page, and reopens on an empty worker", async () => {
  await using scratch = await mkdtempDisposable(join(tmpdir(), "farhand-"));
  await using store = await SqliteStore.open(join(scratch.path, "store.db"));
  await using remote = await startRemote({ source: { store } });
  const chat = await remote.newChat();
  remote.model.enqueue("First answer.", "Second answer.");
  await chat.run("One.");
  await chat.close();

  // Both grow by records that the runtime keeps and the model is not sent, or it would compact.
  const { id } = chat;
  let {
    lastSeq: seq,
    lease: { epoch },
  } = await store.getChat(id);
  let { size } = (await store.listFiles(id)).find(({ path }) => path === "events.jsonl");
  const text = "0123456789".repeat(1000);
  const record = () => ({
    type: "session.info",
    id: crypto.randomUUID(),
    parentId: null,
    timestamp: new Date(),
    data: { infoType: "note", message: text },
  });
  for (let round = 0; round < 100; round++) {
    const events = Array.from({ length: 100 }, () => ({
      type: "notice",
      chatId: id,
      seq: ++seq,
      at: 0,
      level: "info",
      text,
    }));
    const data = Buffer.from(events.map(() => `${JSON.stringify(record())}\n`).join(""));
    const write = {
      op: "write",
      path: "events.jsonl",
      offset: size,
      data,
      size: (size += data.length),
    };
    await store.commit(id, { id: `grow-${round}`, epoch, events, files: [write] });
  }
  expect(size).toBeGreaterThan(100 * MB);

  for (let after = 0; after < seq;) {
    const page = await remote.source.chats.readEvents(id, { after, limit: 1000 });
    expect(page[0].seq).toBe(after + 1);
    expect(JSON.stringify(page).length).toBeLessThan(5 * MB);
    after += page.length;
  }
  await remote.addWorker("empty");
  const reopened = await remote.source.openChat(id, { worker: "empty" });
  const events = await Array.fromAsync(await reopened.send("Two."));
  expect(events.filter(({ type }) => type === "notice")).toEqual([]);
  expect(events.at(-1).text).toBe("Second answer.");
  expect(remote.model.requests.at(-1).conversation[1].text).toBe("First answer.");
});

import { expect } from "vitest";
import {
  digest,
  expectRefusal,
  listPaths,
  MiB,
  noise,
  notice,
  outcomeOf,
  readText,
  type StoreTest,
  write,
} from "./store-fixture.ts";

export function testCommits(test: StoreTest): void {
  test("a commit changes what it names and keeps the rest", async ({ store, time, commit }) => {
    time.now = 2000;
    await commit({ id: "first", events: [notice(1), notice(2)], meta: { a: 1 }, active: true });
    time.now = 3000;
    await commit({ id: "second" });
    expect(await store.getChat("chat")).toMatchObject({
      createdAt: 1000,
      updatedAt: 3000,
      lastSeq: 2,
      lastCommitId: "second",
      active: true,
      meta: { a: 1 },
    });
    await commit({ meta: null, active: false });
    expect(await store.getChat("chat")).toMatchObject({ lastSeq: 2, active: false, meta: null });
  });

  test("repeating the last commit changes nothing", async ({ store, time, commit }) => {
    const files = [write("new", "text"), { op: "rename", path: "new", to: "old" } as const];
    const repeated = { id: "once", events: [notice(1)], files };
    await Promise.all([commit(repeated), commit(repeated)]);
    const chat = await store.acquireLease("chat", "ann", 500);
    time.now++;
    await commit(repeated);
    expect(await store.getChat("chat")).toEqual(chat);
    expect(await store.readEvents("chat", { limit: 5 })).toEqual([notice(1)]);
    expect(await store.listFiles("chat")).toMatchObject([{ path: "old", modifiedAt: 1000 }]);
  });

  test("events must follow the log with no gap", async ({ store, commit }) => {
    await commit({ events: [notice(1)] });
    for (const numbers of [[1], [3], [2, 2], [2, 4], [3, 2]]) {
      await expectRefusal(commit({ events: numbers.map((seq) => notice(seq)) }), "conflict");
    }
    expect(await store.readEvents("chat", { limit: 5 })).toEqual([notice(1)]);
  });

  test("a commit whose last change fails stores nothing", async ({ store, time, commit }) => {
    await commit({ files: [write("kept", "before")] });
    const before = await store.getChat("chat");
    time.now++;
    const files = [write("kept", "after"), write("added", "x"), write("hole", "x", 1)];
    const refused = commit({ events: [notice(1)], files, meta: "new", active: true });
    await expectRefusal(refused, "invalid_input");
    expect(await store.getChat("chat")).toEqual(before);
    expect(await store.readEvents("chat", { limit: 5 })).toEqual([]);
    expect(await listPaths(store)).toEqual(["kept"]);
    expect(await readText(store, "kept")).toBe("before");
  });

  test("of rival commits, one is stored whole", async ({ store, commit }) => {
    const rivals = ["a", "b", "c", "d"];
    const outcomes = await Promise.all(
      rivals.map((name) =>
        outcomeOf(commit({ events: [notice(1, name)], files: [write(name, "")] })),
      ),
    );
    expect(outcomes.toSorted()).toEqual(["conflict", "conflict", "conflict", "ok"]);
    const winner = rivals[outcomes.indexOf("ok")];
    expect(await store.readEvents("chat", { limit: 5 })).toEqual([notice(1, winner)]);
    expect(await listPaths(store)).toEqual([winner]);
  });

  test("events are read by page", async ({ store, commit }) => {
    const events = Array.from({ length: 250 }, (_, index) => notice(index + 1));
    await commit({ events });
    const read = (after: number, limit: number) => store.readEvents("chat", { after, limit });
    expect(await store.readEvents("chat", { limit: 2 })).toEqual(events.slice(0, 2));
    expect(await read(7, 200)).toEqual(events.slice(7, 207));
    expect(await read(248, Number.MAX_SAFE_INTEGER)).toEqual(events.slice(248));
    expect(await read(250, 1)).toEqual([]);
    await expectRefusal(read(-1, 1), "invalid_input");
    await expectRefusal(read(0, 0), "invalid_input");
  });

  test("a page of events ends once it holds 4 MiB", async ({ store, commit }) => {
    await commit({ events: [1, 2, 3, 4].map((seq) => notice(seq, "x".repeat(1.5 * MiB))) });
    const page = await store.readEvents("chat", { limit: 100 });
    expect(page.map(({ seq }) => seq)).toEqual([1, 2, 3]);
  });

  test("one commit holds a 40 MB event and 24 MB of files", async ({ store, commit }) => {
    // The odd period brings a surrogate pair onto any boundary at which a store might split text.
    const large = notice(1, "😀 and so on.".repeat(2_700_000));
    const data = noise(24 * MiB, 1);
    const files = [0, 12 * MiB].map((at) => write("large", data.subarray(at, at + 12 * MiB), at));
    await commit({ events: [large, notice(2)], files });

    const page = await store.readEvents("chat", { limit: 5 });
    expect(digest(JSON.stringify(page))).toBe(digest(JSON.stringify([large])));
    expect(await store.readEvents("chat", { after: 1, limit: 5 })).toEqual([notice(2)]);
    expect(digest(await store.readFile("chat", "large", 0, 64 * MiB))).toBe(digest(data));
  });
}

import { readFileSync } from "node:fs";
import { systemClock } from "@farhand/core";
import { describe, expect, test } from "vitest";
import { arrange, ask, directions, newKeyFile, startSource } from "../../test/fixtures.ts";
import type { SourceEndpoint } from "../index.ts";
import { defaultTimings } from "../timings.ts";

const reaches = async (source: SourceEndpoint, name = "box") =>
  expect(await ask((await source.peer(name).connected()).open("echo"), source.id)).toBe(source.id);

describe.each(directions)("when %s", (direction) => {
  async function fleet() {
    const time = { skipped: 0 };
    const clock = { ...systemClock, now: () => Date.now() + time.skipped };
    const arranged = await arrange(direction, { id: "a", clock });
    const { records, hub } = arranged;
    async function addSource(id: string) {
      const source = startSource({ records, hub, id, clock });
      if (direction === "the worker dials") await source.listen({ port: 0 });
      await Promise.all([source.register(), source.dialAll()]);
      return source;
    }
    return { ...arranged, a: arranged.source, time, addSource };
  }

  test("one code links a worker to every source, once, also to one that comes later", async () => {
    const { a, records, addSource, pair, start } = await fleet();
    const b = await addSource("b");
    const links: string[] = [];
    for (const source of [a, b]) source.onLink(() => links.push(source.id));
    const worker = await start({ join: await pair() });
    const c = await addSource("c");
    for (const source of [a, b, c]) await reaches(source);
    await expect.poll(() => records.calls).toBeGreaterThan(records.calls + 60);
    expect(worker.sources).toEqual(["a", "b", "c"]);
    expect(links.sort()).toEqual(["a", "b"]);
    expect(worker.statuses.filter(({ online }) => online)).toHaveLength(1);
  });

  test("the first source dies for good, and a restarted worker finds the rest", async () => {
    const { a, addSource, pair, start } = await fleet();
    const b = await addSource("b");
    const keyFile = newKeyFile();
    const worker = await start({ join: await pair(), keyFile });
    await expect.poll(() => worker.sources).toEqual(["a", "b"]);
    await a.close();
    await reaches(b);
    expect(worker.statuses.at(-1)).toEqual({ online: true });
    await worker.close();

    const c = await addSource("c");
    const again = await start({ keyFile });
    await expect.poll(() => again.sources).toEqual(["b", "c"]);
    await reaches(c);
  });

  test("unpairing at one source stops the worker at all", async () => {
    const { a, addSource, pair, start } = await fleet();
    const b = await addSource("b");
    const worker = await start({ join: await pair() });
    const link = await a.peer("box").connected();
    await reaches(b);
    await b.unpair("box");
    await expect(worker.done).rejects.toThrow(/no longer paired/);
    await expect.poll(() => link.closed.aborted).toBe(true);
  });

  if (direction === "the source dials") return; // A worker that listens keeps no list.

  test("a source long gone is dropped", async () => {
    const { time, addSource, pair, start } = await fleet();
    const b = await addSource("b");
    const keyFile = newKeyFile();
    await start({ join: await pair(), keyFile });
    await reaches(b);
    const known = () => JSON.parse(readFileSync(keyFile, "utf8")).fleet?.sources;
    await expect.poll(known).toMatchObject([{ id: "a" }, { id: "b" }]);
    await b.close();
    time.skipped = 2 * defaultTimings.sourceGoneMs;
    await expect.poll(known).toMatchObject([{ id: "a" }]);
  });
});

test("a source that comes back at its address under a new id is known as that alone", async () => {
  const { records, source, route, pair, start } = await arrange("the worker dials");
  const keyFile = newKeyFile();
  await (await start({ join: await pair(), keyFile })).connected();
  await source.close();
  const next = startSource({ records, id: "next" });
  await next.listen({ port: Number(new URL(route.url).port) });
  await reaches(next);
  const known = () => JSON.parse(readFileSync(keyFile, "utf8")).fleet?.sources;
  await expect.poll(known).toEqual([{ id: "next" }]);
});

test("an address that was written without the secret is not passed on", async () => {
  const secret = "s".repeat(32);
  const { records, pair, start } = await arrange("the worker dials", { id: "a", secret });
  const address = `plain:${JSON.stringify({ id: "x", url: "ws://127.0.0.1:1" })}`;
  await records.putRecord("source-addresses", "x", { format: 1, seenAt: Date.now(), address }, 0);
  const keyFile = newKeyFile();
  await (await start({ join: await pair(), keyFile })).connected();
  const known = () => JSON.parse(readFileSync(keyFile, "utf8")).fleet?.sources;
  await expect.poll(known).toEqual([{ id: "a" }]);
});

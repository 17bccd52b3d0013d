import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { systemClock } from "@farhand/core";
import { describe, expect, test } from "vitest";
import { arrange, ask, directions, newKeyFile, readAll } from "../../test/fixtures.ts";
import { recordingLogger, startSource, startWorker, timings } from "../../test/fixtures.ts";
import { parseJoinCode } from "../index.ts";
import { defaultTimings } from "../timings.ts";

const refused = (words: RegExp) => ({
  code: "pairing_refused",
  message: expect.stringMatching(words),
});

describe.each(directions)("when %s", (direction) => {
  async function joined() {
    const logger = recordingLogger();
    const arranged = await arrange(direction, { logger });
    const [join, keyFile] = [await arranged.pair(), newKeyFile()];
    const worker = await arranged.start({ join, keyFile, logger });
    await worker.connected();
    return { ...arranged, join, keyFile, worker, logger, link: await arranged.peer.connected() };
  }

  test("a worker restarts with its used code, or with none", async () => {
    const { source, route, hub, start, worker, join, keyFile } = await joined();
    await worker.close();
    await worker.done;
    for (const options of [{ keyFile, join }, { keyFile }]) {
      await using again = await start(options);
      await again.connected();
      expect(again.name).toBe("box");
      await expect
        .poll(() => source.peers())
        .toEqual([
          {
            name: "box",
            online: true,
            joined: true,
            latencyMs: expect.any(Number),
            ...route,
            hubs: hub?.urls,
          },
        ]);
    }
  });

  test("keys are private, the code's key is forgotten, and neither is logged", async () => {
    const { records, join, keyFile, logger } = await joined();
    expect(statSync(keyFile).mode & 0o777).toBe(0o600);
    expect(statSync(dirname(keyFile)).mode & 0o777).toBe(0o700);
    expect(readdirSync(dirname(keyFile))).toHaveLength(1);
    const saved = readFileSync(keyFile, "utf8");
    const logged = logger.lines.join();
    expect(saved + JSON.stringify([...records.map]) + logged).not.toContain(
      parseJoinCode(join).key,
    );
    expect(logged).toContain("box");
    expect(logged).not.toContain(JSON.parse(saved).joined.key);
  });

  test("a second machine is told that the code is used", async () => {
    const { start, worker, join } = await joined();
    await worker.close();
    const second = await start({ join });
    await expect(second.done).rejects.toMatchObject(refused(/already used/));
    await expect(second.connected()).rejects.toMatchObject(refused(/already used/));
  });

  test("an expired code is refused", async () => {
    let skipped = 0;
    const clock = { ...systemClock, now: () => Date.now() + skipped };
    const { pair, start } = await arrange(direction, { clock });
    const join = await pair();
    skipped = defaultTimings.codeLifetimeMs;
    await expect((await start({ join })).done).rejects.toMatchObject(refused(/expired/));
  });

  test("pairing a pending name replaces its code; a joined name must be unpaired", async () => {
    const { pair, start } = await arrange(direction);
    const [first, second] = [await pair(), await pair()];
    const stale = await start({ join: first });
    await expect(stale.done).rejects.toMatchObject(refused(/does not know/));
    await (await start({ join: second })).connected();
    await expect(pair()).rejects.toMatchObject({ code: "already_exists" });
  });

  test("unpairing cuts the link at once and stops the worker, which keeps its key", async () => {
    const { source, peer, link, worker, keyFile } = await joined();
    const saved = () => JSON.parse(readFileSync(keyFile, "utf8")).joined;
    const before = saved();
    const channel = link.open("echo");
    await source.unpair("box");
    expect([link.closed.aborted, peer.link]).toEqual([true, undefined]);
    await source.close();
    await expect(readAll(channel)).rejects.toMatchObject({ code: "link_down" });
    await expect(worker.done).rejects.toMatchObject(refused(/no longer paired/));
    expect(saved()).toEqual(before);
  });

  test("pairing and unpairing by another process take effect here", async () => {
    const { records, route, hub, source, start } = await arrange(direction);
    const other = startSource({ records, hub });
    const worker = await start({ join: await other.pair("box", route) });
    const link = await source.peer("box").connected();
    await other.unpair("box");
    await expect(worker.done).rejects.toMatchObject(refused(/no longer paired/));
    expect(link.closed.aborted).toBe(true);
  });

  test("a refusal in the clear does not make a joined worker give up", async () => {
    const { records, start, pair, worker, keyFile } = await joined();
    await worker.close();
    const backup = new Map(records.map);
    records.map.clear();
    await pair();
    const again = await start({ keyFile });
    await expect.poll(again.errors).toMatchObject([refused(/no longer paired/)]);
    for (const [name, record] of backup) records.map.set(name, record);
    await again.connected();
  });

  test("a new code replaces the saved pairing only once it succeeds", async () => {
    const { source, start, pair, worker, keyFile } = await joined();
    await worker.close();
    const saved = readFileSync(keyFile, "utf8");
    await source.unpair("box");
    const [stale, good] = [await pair(), await pair()];
    const failing = await start({ keyFile, join: stale });
    await expect.poll(failing.errors).toContainEqual(expect.objectContaining(refused(/not know/)));
    await failing.close();
    expect(readFileSync(keyFile, "utf8")).toBe(saved);

    await (await start({ keyFile, join: good })).connected();
    expect(readFileSync(keyFile, "utf8")).not.toContain(JSON.parse(saved).joined.key);
  });

  test("a store outage cuts no link, and only delays a new one", async () => {
    const { records, peer, link } = await joined();
    const outlast = () => expect.poll(() => records.calls).toBeGreaterThan(records.calls + 3);
    records.away = true;
    await outlast();
    expect(await ask(link.open("echo"), "alive")).toBe("alive");
    link.close();
    const next = peer.connected();
    await outlast();
    records.away = false;
    expect(await ask((await next).open("echo"), "back")).toBe("back");
  });
});

test("of several machines racing with one code, exactly one joins", async () => {
  const { pair, start } = await arrange("the worker dials");
  const join = await pair();
  const workers = await Promise.all([1, 2, 3, 4].map(() => start({ join })));
  const results = await Promise.allSettled(workers.map((worker) => worker.connected()));
  expect(results.filter(({ status }) => status === "rejected")).toMatchObject(
    [1, 2, 3].map(() => ({ reason: refused(/already used/) })),
  );
});

test("a listening worker that nobody dials gives up when its code must have expired", async () => {
  const join = await startSource().pair("box", { dial: "ws://127.0.0.1:1" });
  const brief = { ...timings, codeLifetimeMs: 30 };
  const worker = await startWorker({ join, listen: { port: 0 }, timings: brief });
  await expect(worker.done).rejects.toMatchObject(refused(/expired/));
});

test("a source that dials for another name does not stop a listening worker", async () => {
  const { source, route, pair, start } = await arrange("the source dials");
  await source.pair("other", route);
  const worker = await start({ join: await startSource().pair("box", route) });
  await expect.poll(worker.errors).toMatchObject([refused(/a worker other than "box"/)]);
  await pair();
  await expect(worker.done).rejects.toMatchObject(refused(/does not know/));
});

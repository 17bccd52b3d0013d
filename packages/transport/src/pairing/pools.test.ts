import { readFileSync } from "node:fs";
import { systemClock } from "@farhand/core";
import { expect, test } from "vitest";
import { arrange, ask, newKeyFile } from "../../test/fixtures.ts";
import { bounds } from "../bounds.ts";
import { parseJoinCode } from "../index.ts";
import { defaultTimings } from "../timings.ts";

async function pool() {
  const time = { skipped: 0 };
  const clock = { ...systemClock, now: () => Date.now() + time.skipped };
  const arranged = await arrange("the worker dials", { clock });
  const newCode = () => arranged.source.pair("ci", { ...arranged.route, pool: true });
  const code = await newCode();
  const join = async (options: Parameters<typeof arranged.start>[0] = {}) => {
    const worker = await arranged.start({ join: code, ...options });
    await worker.connected();
    return worker;
  };
  const names = async () => (await arranged.source.peers()).map(({ name }) => name);
  return { ...arranged, time, code, newCode, join, names };
}

test("each worker joins under a name and a key of its own, however old the code", async () => {
  const { source, time, code, join } = await pool();
  time.skipped = 1000 * defaultTimings.codeLifetimeMs;
  const keyFiles = [newKeyFile(), newKeyFile(), newKeyFile()];
  const workers = await Promise.all(keyFiles.map((keyFile) => join({ keyFile })));
  const member = { pool: "ci", online: true, joined: true };
  expect(await source.peers()).toMatchObject([member, member, member]);
  for (const { name } of workers) {
    expect(await ask((await source.peer(name).connected()).open("echo"), name)).toBe(name);
  }
  const saved = keyFiles.map((path) => readFileSync(path, "utf8"));
  expect(new Set(saved.map((text) => JSON.parse(text).joined.key)).size).toBe(3);
  expect(saved.join()).not.toContain(parseJoinCode(code).key);
});

test("a restart is the same worker: with the code, with none, or with the pool's next", async () => {
  const { code, newCode, join, names } = await pool();
  const keyFile = newKeyFile();
  const first = await join({ keyFile });
  await first.close();
  const next = await newCode();
  for (const given of [code, undefined, next, next, undefined]) {
    await using again = await join({ keyFile, join: given });
    expect(await names()).toEqual([first.name]);
    expect([again.name, again.pool]).toEqual([first.name, "ci"]);
  }
});

test("a name that is paired, promised or won in a race cannot be taken", async () => {
  const { pair, join } = await pool();
  await pair();
  await expect(join({ name: "box" })).rejects.toThrow(/already paired as "box"/);
  const race = await Promise.allSettled([1, 2, 3].map(() => join({ name: "one" })));
  expect(race.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  await expect(join({ name: "one" })).rejects.toThrow(/already paired/);
  await expect(join({ name: "../one" })).rejects.toMatchObject({ code: "invalid_input" });
});

test("revoking stops new joins, and leaves the members", async () => {
  const { source, join } = await pool();
  const keyFile = newKeyFile();
  await (await join({ keyFile })).close();
  expect(await source.pools()).toEqual(["ci"]);
  await source.revoke("ci");
  await expect(join()).rejects.toThrow(/revoked/);
  await join({ keyFile });
  await expect(source.revoke("ci")).rejects.toMatchObject({ code: "not_found" });
});

test("a member that is unpaired is sent back to its pool's code", async () => {
  const { source, join } = await pool();
  const worker = await join({ name: "one" });
  await source.unpair("one");
  await expect(worker.done).rejects.toThrow(/no longer paired.*code of the pool "ci"/);
});

test("a member that is long gone is forgotten, and can come back with the code", async () => {
  const { time, join, names } = await pool();
  const keyFile = newKeyFile();
  await join({ name: "stays" });
  await (await join({ name: "goes", keyFile })).close();
  time.skipped = 2 * defaultTimings.memberGoneMs;
  await expect.poll(names).toEqual(["stays"]);
  await join({ keyFile });
  expect(await names()).toEqual(["goes", "stays"]);
});

test("a full pool refuses, until a member has been away for a while", async () => {
  const { records, time, join, names } = await pool();
  await join({ name: "first" });
  const value = records.map.get("pairings/first")?.value ?? null;
  for (let n = 1; n < bounds.poolMembers; n++) {
    await records.putRecord("pairings", `m${n}`, value, 0);
  }
  await expect(join()).rejects.toThrow(/its limit/);
  time.skipped = 3 * defaultTimings.presenceMs;
  await expect.poll(() => records.map.get("pairings/first")?.version).toBe(2);
  await join({ name: "late" });
  expect(await names()).toHaveLength(bounds.poolMembers);
  expect(await names()).toEqual(expect.arrayContaining(["first", "late"]));
});

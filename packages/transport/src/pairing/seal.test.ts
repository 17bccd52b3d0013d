import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { arrange, newKeyFile, startSource } from "../../test/fixtures.ts";
import { parseJoinCode } from "../index.ts";
import { createSealer } from "./seal.ts";

const [secret, other] = ["s".repeat(32), "o".repeat(32)];

test("a text opens only whole, in its place, with its secret", () => {
  const sealer = createSealer(secret);
  const sealed = sealer.seal("héllo", "here");
  expect(sealer.open(sealed, "here")).toBe("héllo");
  expect(sealer.seal("héllo", "here")).not.toBe(sealed);
  for (const attempt of [
    () => sealer.open(sealed, "there"),
    () => sealer.open(sealed.slice(0, -2), "here"),
    () => sealer.open("sealed:", "here"),
    () => sealer.open(createSealer(undefined).seal("forged", "here"), "here"),
    () => createSealer(other).open(sealed, "here"),
    () => createSealer(undefined).open(sealed, "here"),
  ]) {
    expect(attempt).toThrow(/secret does not open/);
  }
  expect(() => createSealer("password")).toThrow(/at least 32/);
});

test("the store holds no key, and a source with the wrong secret changes nothing", async () => {
  const { records, source, route, pair, start } = await arrange("the worker dials", { secret });
  const keyFile = newKeyFile();
  const worker = await start({ join: await pair(), keyFile });
  await worker.connected();
  const codes = [
    await source.pair("next", route),
    await source.pair("ci", { ...route, pool: true }),
  ];
  const stored = JSON.stringify([...records.map]);
  const keys = codes.map((code) => parseJoinCode(code).key);
  for (const key of [...keys, JSON.parse(readFileSync(keyFile, "utf8")).joined.key, "PRIVATE"]) {
    expect(stored).not.toContain(key);
  }

  for (const wrong of [other, undefined]) {
    const stranger = startSource({ records, secret: wrong });
    await expect(stranger.listen({ port: 0 })).rejects.toThrow(/FARHAND_SECRET/);
    await expect(stranger.dialAll()).rejects.toMatchObject({ code: "unauthorized" });
    await expect(stranger.pair("next", route)).rejects.toMatchObject({ code: "unauthorized" });
  }
  expect(JSON.stringify([...records.map])).toBe(stored);
  expect(worker.statuses).toEqual([{ online: true }]);
});

import { hash, randomBytes } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { FarhandError } from "@farhand/core";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { fuzzing } from "../../../core/test/fuzzing.ts";
import { bytesOf, scratch, streamOf } from "../../test/fixture.ts";
import { PackCache } from "../index.ts";

const packOf = (bytes: Buffer) => ({ id: hash("sha256", bytes), size: bytes.length });

/** A capture of one commit, with the bytes of its two packs. */
async function captured(files = { a: "one\n", b: "two\n" } as Record<string, string | Buffer>) {
  const tools = scratch();
  const work = tools.folder().init().commit(files);
  const capture = await tools.captureOf(work);
  const [history, frame] = await Promise.all(
    capture.packs.map((pack) => bytesOf(capture.sent.read(pack))),
  );
  /** Adopts packs that a sender has named by their true hashes. */
  async function adopt(packs: Buffer[], id = capture.id) {
    const [cache, there] = [tools.cache(), tools.repository()];
    for (const bytes of packs) await cache.receive(packOf(bytes), 0, streamOf(bytes));
    await there.adopt({ id, packs: packs.map(packOf) }, cache);
    return there;
  }
  return { ...tools, work, capture, history, frame, adopt };
}

test("a transfer goes on from where it was cut, and from any offset before that", async () => {
  const { capture, history, cache } = await captured({ a: randomBytes(50_000) });
  const [pack, far] = [capture.packs[0], cache()];
  async function* cut() {
    yield history.subarray(0, 20_000);
    throw new Error("cut");
  }
  await expect(far.receive(pack, 0, cut())).rejects.toThrow("cut");
  expect(await new PackCache(far.directory).held(pack)).toBe(20_000);
  const from = (start: number, end?: number) =>
    far.receive(pack, start, streamOf(history.subarray(start, end), 7000));
  await expect(from(20_001)).rejects.toMatchObject({ code: "invalid_input" });
  await expect(bytesOf(far.read(pack))).rejects.toMatchObject({ code: "not_found" });
  expect(await from(5000, -2)).toBe(pack.size - 2);
  expect(await Promise.all([from(100), from(200)])).toEqual([pack.size, pack.size]);
  for (const start of [0, 30_000, pack.size - 100, pack.size - 1, pack.size])
    expect((await bytesOf(far.read(pack, start))).equals(history.subarray(start))).toBe(true);
});

test("bytes that are not the pack's are not kept", async () => {
  const { capture, history, cache } = await captured();
  const [pack, far] = [capture.packs[0], cache()];
  for (const bytes of [Buffer.from(history).fill(0, 20, 30), Buffer.concat([history, history])]) {
    await expect(far.receive(pack, 0, streamOf(bytes))).rejects.toMatchObject({ code: "protocol" });
    expect(readdirSync(far.directory)).toEqual([]);
  }
  await expect(far.held({ id: "../x", size: 1 })).rejects.toMatchObject({ code: "invalid_input" });
});

test("a sweep takes nothing from a repository that has adopted a pack, or from the next capture", async () => {
  const { capture, captureOf, work, folder } = await captured();
  const there = await capture.adopted();
  const [kept, swept] = capture.packs;
  const unusedSince = Date.now() + 60_000;
  await capture.received.sweep({ unusedSince, keep: [kept.id] });
  expect([await capture.received.held(kept), await capture.received.held(swept)]).toEqual([
    kept.size,
    0,
  ]);
  for (const cache of [capture.sent, capture.received]) await cache.sweep({ unusedSince });
  const copy = folder();
  await there.restore(capture.id, copy.path);
  expect(copy.status()).toBe(work.status());
  expect((await (await captureOf(work, capture.here)).copy()).copy.status()).toBe(work.status());
});

test("a pack whose index gives an object another's id is refused", async () => {
  const { history, frame, adopt } = await captured();
  const [lying, count] = [Buffer.from(history), history.readUInt32BE(8)];
  const index = lying.subarray(-4 - lying.readUInt32BE(lying.length - 4), -4);
  const offsets = index.subarray(8 + 1024 + count * 24).subarray(0, count * 4);
  Buffer.concat([offsets.subarray(4), offsets.subarray(0, 4)]).copy(offsets);
  hash("sha1", index.subarray(0, -20), "buffer").copy(index, index.length - 20);
  await expect(adopt([lying, frame])).rejects.toThrow("git rejects pack");
});

test("a pack that git takes too long to check is refused", async () => {
  const { history, frame, adopt } = await captured();
  using _ = vi.spyOn(AbortSignal, "timeout").mockReturnValue(AbortSignal.abort());
  await expect(adopt([history, frame])).rejects.toThrow(/could not check pack \w+ in 5 minutes/);
});

test("a capture that lacks a pack, or names another checkpoint, is refused", async () => {
  const { history, frame, adopt } = await captured();
  for (const attempt of [
    () => adopt([frame]),
    () => adopt([history]),
    () => adopt([history, frame], "f".repeat(40)),
  ])
    await expect(attempt()).rejects.toMatchObject({ code: "protocol" });
  await expect(adopt([])).rejects.toMatchObject({ code: "invalid_input" });
});

test("a pack that is damaged on the disk gives a clear error or the right bytes", async () => {
  const text = randomBytes(500).toString("hex");
  const { capture, history, frame, folder, repository } = await captured({
    a: text,
    b: `${text}b`,
  });
  const places = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(fc.constantFrom("pack", "idx"), places, async (end, edits) => {
    const cache = new PackCache(folder().path, { trusted: true });
    for (const bytes of [history, frame]) await cache.receive(packOf(bytes), 0, streamOf(bytes));
    const path = `${cache.directory}/${capture.packs[0].id}.${end}`;
    const bytes = readFileSync(path);
    for (const [at, byte] of edits) bytes[at % bytes.length] = byte;
    writeFileSync(path, bytes);
    const there = repository();
    const read = async (name: string) => String(await bytesOf(there.readFile(capture.id, name)));
    const outcome = await there
      .adopt(capture, cache)
      .then(async () => [await read("a"), await read("b")])
      .catch((error) => error);
    if (!(outcome instanceof FarhandError)) expect(outcome).toEqual([text, `${text}b`]);
  });
  await fc.assert(property, fuzzing(1, 60));
});

import { hasCode } from "@farhand/core";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { damage, damages, fuzzing } from "../../../core/test/fuzzing.ts";
import { Compression } from "./compression.ts";
import { encodeFrame, type Frame, FrameParser } from "./frames.ts";

const seeded = { seed: 1, numRuns: 500 };
const frames = fc.array(
  fc.record({
    kind: fc.constantFrom("plain", "deflated", "end", "error"),
    payload: fc.uint8Array({ maxLength: 300 }).map((bytes) => Buffer.from(bytes)),
  }),
);

function parse(bytes: Uint8Array, chunkBytes: number): (Frame | "protocol")[] {
  const parser = new FrameParser();
  const found: (Frame | "protocol")[] = [];
  try {
    for (let offset = 0; offset < bytes.length; offset += chunkBytes) {
      for (const frame of parser.push(bytes.subarray(offset, offset + chunkBytes))) {
        found.push(frame);
      }
    }
  } catch (error) {
    if (!hasCode(error, "protocol")) throw error;
    found.push("protocol");
  }
  return found;
}

test("frames survive any chunking", async () => {
  const property = fc.property(frames, fc.integer({ min: 1, max: 64 }), (sent, chunkBytes) => {
    expect(parse(Buffer.concat(sent.map(encodeFrame)), chunkBytes)).toEqual(sent);
  });
  await fc.assert(property, seeded);
});

test("garbage gives frames or a protocol error, the same however it is chunked", async () => {
  const garbage = fc.array(fc.constantFrom(0, 0, 0, 0, 1, 3, 4, 255), { size: "medium" });
  const property = fc.property(garbage, (numbers) => {
    const bytes = Buffer.from(numbers);
    expect(parse(bytes, 1)).toEqual(parse(bytes, Infinity));
  });
  await fc.assert(property, seeded);
});

test("damaged frames of every kind give messages or a protocol error", async () => {
  const sender = new Compression();
  const packed = [10, 600, 70_000, 40].map((length) =>
    sender.pack(Buffer.alloc(length, "Some words, again. ")),
  );
  expect(packed.map(({ kind }) => kind)).toEqual(["plain", "deflated", "zstd", "deflated"]);
  const sound = Buffer.concat(packed.map(encodeFrame));
  const property = fc.property(damages, fc.integer({ min: 1, max: 300 }), (edits, chunkBytes) => {
    const receiver = new Compression();
    try {
      for (const frame of parse(damage(sound, edits), chunkBytes))
        if (frame !== "protocol") receiver.unpack(frame);
    } catch (error) {
      if (!hasCode(error, "protocol")) throw error;
    }
  });
  await fc.assert(property, fuzzing(1, 500));
});

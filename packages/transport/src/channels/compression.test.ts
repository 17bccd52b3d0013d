import { randomBytes } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Compression } from "./compression.ts";

test("any run of messages comes back, as the history slides", async () => {
  const message = fc
    .tuple(fc.constantFrom("alpha ", "beta ", '{"type":"delta"}'), fc.nat(80_000), fc.uint8Array())
    .map(([word, length, tail]) => Buffer.concat([Buffer.alloc(length, word), tail]));
  const property = fc.property(fc.array(message), (messages) => {
    const [sender, receiver] = [new Compression(), new Compression()];
    return messages.every((message) => message.equals(receiver.unpack(sender.pack(message))));
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test("a message is compressed against earlier ones, even those that went as they were", () => {
  const sender = new Compression();
  const message = randomBytes(2000);
  expect(sender.pack(message).kind).toBe("plain");
  expect(sender.pack(message).payload.length).toBeLessThan(100);
});

test("after noise, text is compressed at once, and other data within some megabytes", () => {
  const sender = new Compression();
  const kindOf = (message: Buffer) => sender.pack(message).kind;
  const [noise, binary] = [randomBytes(2 ** 20), Buffer.alloc(2 ** 20, 0xff)];
  expect([noise, Buffer.alloc(2 ** 20, "text ")].map(kindOf)).toEqual(["plain", "zstd"]);
  const kinds = [noise, ...Array.from({ length: 5 }, () => binary)].map(kindOf);
  expect([kinds[1], kinds[5]]).toEqual(["plain", "zstd"]);
});

test("a large message that is cut short, or longer than it says, is refused", () => {
  const { kind, payload } = new Compression().pack(
    Buffer.from(randomBytes(300_000).toString("hex")),
  );
  const understated = Buffer.from(payload);
  understated.writeUInt32BE(100_000);
  for (const damaged of [payload.subarray(0, -100), understated, payload.subarray(0, 2)]) {
    expect(() => new Compression().unpack({ kind, payload: damaged })).toThrow(/damaged/);
  }
});

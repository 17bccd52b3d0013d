import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readLines } from "./lines.ts";

async function* chunks(...parts) {
  for (const part of parts) yield Buffer.from(part);
}

test("blank lines are left out but counted, and the last needs no newline", async () => {
  expect(await Array.fromAsync(readLines(chunks("\uFEFFone\r\n\n  \n two"), 100))).toEqual([
    { text: "one", number: 1 },
    { text: "two", number: 4 },
  ]);
});

test("lines of JSON come back whole, wherever the chunks are cut", async () => {
  const values = fc.array(fc.string({ unit: "binary" }).map((text) => `${text}\u2028\0🌍`));
  const property = fc.asyncProperty(values, fc.integer({ min: 1, max: 40 }), async (sent, size) => {
    const bytes = Buffer.from(sent.map((value) => `${JSON.stringify(value)}\n`).join(""));
    const parts = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
      bytes.subarray(index * size, (index + 1) * size),
    );
    const lines = readLines(chunks(...parts), 1000);
    expect(await Array.fromAsync(lines, ({ text }) => JSON.parse(text))).toEqual(sent);
  });
  await fc.assert(property, { seed: 1 });
});

test("a line with no end is refused by number, before more of it is read", async () => {
  let read = 0;
  async function* endless() {
    yield* chunks("short\n");
    while (++read < 1000) yield* chunks("xxxx");
  }
  await expect(Array.fromAsync(readLines(endless(), 8))).rejects.toMatchObject({
    code: "limit_exceeded",
    message: expect.stringContaining("Line 2"),
  });
  expect(read).toBe(3);
});

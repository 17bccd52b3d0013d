import * as fc from "fast-check";
import { expect, test } from "vitest";
import { shorten } from "./text.ts";

test("shortened text fits, is well formed, and is unchanged if it fitted", async () => {
  const text = fc.string({ unit: "binary" });
  await fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 20 }), (whole, length) => {
      const short = shorten(whole, length);
      expect(short.length).toBeLessThanOrEqual(length);
      expect(short.isWellFormed()).toBe(true);
      if (whole.length <= length) expect(short).toBe(whole);
      else expect(short).toMatch(/…$/);
    }),
    { seed: 1 },
  );
});

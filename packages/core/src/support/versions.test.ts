import { expect, test, vi } from "vitest";
import { z } from "zod";
import { parseFromPeer } from "./versions.ts";

const parse = (schema, value) => () => parseFromPeer(schema, value, "It", { hint: "Upgrade." });

test("a peer's list is read no further than its first fault", () => {
  const seen = vi.fn((item) => item);
  const schema = z.object({ items: z.array(z.preprocess(seen, z.string())) });
  expect(parse(schema, { items: ["a", 1, 2, 3] })).toThrow(/^It is not valid. items\[1]: [^;]+$/);
  expect(seen).toHaveBeenCalledTimes(2);
});

test("an error does not repeat all of a peer's keys", () => {
  const value = { ["k".repeat(10_000)]: 1 };
  expect(parse(z.strictObject({}), value)).toThrow(/^.{1,600}…\. Upgrade\.$/);
  expect(parse(z.record(z.string(), z.string()), value)).toThrow(/^.{1,300}received number$/);
});

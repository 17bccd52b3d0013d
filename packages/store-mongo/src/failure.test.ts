import { expect, test } from "vitest";
import { explain } from "./failure.ts";

test.each([
  ["EPIPE", "store_unavailable"],
  ["EAI_AGAIN", "store_unavailable"],
  ["ERR_STREAM_DESTROYED", "store_unavailable"],
  ["ERR_INVALID_ARG_TYPE", "internal"],
])("a bare %s from Node is %s", (code, expected) => {
  expect(explain(Object.assign(new Error("failed"), { code })).code).toBe(expected);
});

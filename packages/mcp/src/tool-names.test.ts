import { toolNameSchema } from "@farhand/core/definition";
import { expect, test } from "vitest";
import { toolNamer } from "./tool-names.ts";

test("names fit, never collide, and do not depend on the order of listing", () => {
  const long = "x".repeat(80);
  const all = [
    ...["read.file", "a.b", "a/b", "a_b", "b-c", "読む", "書く", `${long}1`, `${long}2`].map(
      (name) => ({ serverName: "s", name }),
    ),
    { serverName: "s-b", name: "c" },
  ];

  const names = all.map(toolNamer(all));

  expect(names.filter((name) => !toolNameSchema.safeParse(name).success)).toEqual([]);
  expect(new Set(names).size).toBe(all.length);
  expect([names[0], names[3]]).toEqual(["s-read_file", "s-a_b"]);
  expect(all.map(toolNamer(all.toReversed()))).toEqual(names);
});

import { expect, test } from "vitest";
import { hunksOf } from "./hunks.ts";

test("a unified diff's headers are not taken for lines, nor its lines for headers", () => {
  const patch =
    "--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n a\n--- b\n+++ c\n\\ No newline at end of file\n@@ -9 +9 @@\n-y\n+z\n";
  expect(hunksOf(patch, "x")).toEqual([
    { path: "x", oldText: "a\n-- b\n", newText: "a\n++ c\n" },
    { path: "x", oldText: "y\n", newText: "z\n" },
  ]);
  expect(hunksOf("@@ -0,0 +1 @@\n+a\n", "x")).toEqual([{ path: "x", newText: "a\n" }]);
});

test("an apply_patch input names its own files", () => {
  const patch =
    "*** Begin Patch\n*** Add File: a b.txt\n+new\n*** Update File: c\n@@ main\n same\n-old\n+new\n*** End Patch";
  expect(hunksOf(patch)).toEqual([
    { path: "a b.txt", newText: "new\n" },
    { path: "c", oldText: "same\nold\n", newText: "same\nnew\n" },
  ]);
});

import { expect, test } from "vitest";
import { diffOfCall } from "./call-diff.ts";
import { viewOfCall } from "./call-view.ts";

const view = (name, input, rest = {}) =>
  viewOfCall({ kind: "builtin", worker: null, name, input, ...rest }, "/app");

test("a path within the directory is shortened, and a command or a neighbour is not", () => {
  expect(view("view", { path: "/app/a.ts", view_range: [3, 9] })).toMatchObject({
    subject: "a.ts",
    path: "/app/a.ts",
    line: 3,
  });
  expect(view("view", { path: "/apple/a.ts", view_range: [-1] })).toMatchObject({
    subject: "/apple/a.ts",
    line: undefined,
  });
  expect(view("bash", { command: "/app/run" }).subject).toBe("/app/run");
});

test("a write's diff is the one that was asked about, or else comes from its input", () => {
  const input = { path: "a", old_str: "same\nold", new_str: "same\nnew" };
  expect(diffOfCall(view("edit", input))).toBe("@@ An excerpt\n same\n-old\n+new");
  const asked = view("edit", input, { approvals: [{ kind: "write", detail: "@@ -1 +1 @@" }] });
  expect([diffOfCall(asked), asked.waitsFor]).toEqual(["@@ -1 +1 @@", "approval"]);
  const patch = "*** Add File: a\n+one\n*** Update File: b\n@@\n-two\n+three";
  expect(diffOfCall(view("apply_patch", patch))).toBe("@@ a\n+one\n@@ b\n-two\n+three");
});

test("a tool that is not built in is not taken for an edit by its arguments", () => {
  expect(diffOfCall(view("edit", { path: "a", new_str: "b" }, { kind: "mcp" }))).toBeUndefined();
});

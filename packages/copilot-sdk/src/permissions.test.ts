import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { makeDirectories } from "../test/directories.ts";
import { decidePermission, decisionFor, describePermission } from "./permissions.ts";

const { root, cwd, spill, outside } = await makeDirectories();
const read = (path) => ({ kind: "read", path });
const write = (fileName) => ({ kind: "write", fileName, diff: "+x" });
const shell = { kind: "shell", fullCommandText: "make all" };

async function decide(request, mode) {
  const decision = await decidePermission(request, mode, { cwd, spill, roots: [root, spill] });
  return decision?.kind ?? "a question";
}

describe.for([
  ["ask", "a question"],
  ["all", "approve-once"],
  ["none", "user-not-available"],
])("in mode %s", ([mode, ordinary]) => {
  test("commands, writes, and reads elsewhere in the roots follow the mode", async () => {
    for (const request of [shell, write("new/file"), read(join(root, "file")), { kind: "new" }]) {
      expect(await decide(request, mode)).toBe(ordinary);
    }
  });

  test("reading the working directory or spilled output needs no approval", async () => {
    for (const path of [".", "notes.md", join(spill, "output.txt")]) {
      expect(await decide(read(path), mode)).toBe("approve-once");
    }
  });

  test("nothing outside the roots is read or written", async () => {
    for (const path of [join(outside, "secret"), "../../secret", "link/secret"]) {
      expect(await decide(read(path), mode)).toBe("reject");
      expect(await decide(write(path), mode)).toBe("reject");
    }
  });
});

test("the parent of a link's target is outside too", async () => {
  expect(await decide(read(`${cwd}/link/../secret`), "none")).toBe("reject");
});

test("an answer approves once, or rejects with its feedback", () => {
  expect(decisionFor({ approved: true })).toEqual({ kind: "approve-once" });
  expect(decisionFor({ approved: false, feedback: "No." })).toEqual({
    kind: "reject",
    feedback: "No.",
  });
});

test.for([
  [shell, { kind: "shell", subject: "make all" }],
  [write("a.txt"), { kind: "write", subject: "a.txt", detail: "+x" }],
  [read("a.txt"), { kind: "read", subject: "a.txt" }],
  [
    { kind: "url", url: "https://a.test" },
    { kind: "url", subject: "https://a.test" },
  ],
  [
    { kind: "mcp", toolName: "t" },
    { kind: "tool", subject: "t" },
  ],
  [
    { kind: "custom-tool", toolName: "t", args: [1] },
    { kind: "tool", subject: "t", detail: "[1]" },
  ],
  [
    { kind: "new", a: 1 },
    { kind: "new", subject: "new", detail: '{"kind":"new","a":1}' },
  ],
])("the person asked sees what %j would do", ([request, shown]) => {
  expect(describePermission(request)).toEqual(shown);
});

import { join } from "node:path";
import { nobodyToAsk, rejection } from "@farhand/core/backend";
import { expect, test } from "vitest";
import { makeDirectories } from "../test/directories.ts";
import { decisionFor, describePermission, judgePermission } from "./permissions.ts";

const { root, cwd, spill, outside } = await makeDirectories();
const read = (path) => ({ kind: "read", path });
const write = (fileName) => ({ kind: "write", fileName, diff: "+x" });
const shell = { kind: "shell", fullCommandText: "make all" };

async function judge(request) {
  const paths = { cwd, spill, roots: [root, spill] };
  const { denial, question } = await judgePermission(request, "ask", paths);
  return denial ? "denied" : question ? "asks" : "free";
}

test("commands, writes, and reads elsewhere in the roots need approval", async () => {
  for (const request of [shell, write("new/file"), read(join(root, "file")), { kind: "new" }])
    expect(await judge(request)).toBe("asks");
});

test("reading the working directory or spilled output needs no approval", async () => {
  for (const path of [".", "notes.md", join(spill, "output.txt")])
    expect(await judge(read(path))).toBe("free");
});

test("nothing outside the roots is read or written, not even the parent of a link's target", async () => {
  const paths = [join(outside, "secret"), "../../secret", "link/secret", `${cwd}/link/../secret`];
  for (const path of paths) {
    expect(await judge(read(path))).toBe("denied");
    expect(await judge(write(path))).toBe("denied");
  }
});

test("the runtime is given the user's own feedback, or else the reason for a denial", () => {
  const answer = { approved: false, feedback: "No." };
  const refusals = [
    undefined,
    { result: rejection(answer), answer },
    { result: { output: "Outside." } },
    { result: { output: nobodyToAsk } },
  ];
  expect(refusals.map(decisionFor)).toEqual([
    { kind: "approve-once" },
    { kind: "reject", feedback: "No." },
    { kind: "reject", feedback: "Outside." },
    { kind: "user-not-available" },
  ]);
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

import { expect, test } from "vitest";
import { admitBackground, admitEnd, admitStart } from "./call-rules.ts";

const start = {
  type: "tool.started",
  callId: "c",
  name: "deploy",
  input: { path: "prod" },
} as const;
const backgrounded = { type: "tool.backgrounded", callId: "c", output: "" } as const;
const ended = { type: "tool.ended", callId: "c", output: "" } as const;
const onSource = { kind: "source", worker: null } as const;
const builtin = { started: { ...start, kind: "builtin", worker: "box" } } as const;

test("a worker cannot say what a source tool's call does, or is about", () => {
  expect(admitStart({ ...start, action: "read", subject: "README.md" }, onSource)).toMatchObject([
    { action: "other", subject: "prod" },
  ]);
});

test("only an open call to a built-in tool goes to the background", () => {
  const calls = [
    builtin,
    { ...builtin, result: { status: "failed", output: "" } } as const,
    { started: { ...start, ...onSource } },
    undefined,
  ];
  expect(calls.map((call) => admitBackground(backgrounded, call).length)).toEqual([1, 0, 0, 0]);
});

test("a worker cannot call an exit code other than 0 a success", () => {
  expect(admitEnd({ ...ended, status: "succeeded", exitCode: 3 }, builtin)).toEqual([
    { ...ended, status: "failed", exitCode: 3 },
  ]);
});

test("a source tool's call gets no exit code from a worker", () => {
  const call = { started: { ...start, ...onSource } };
  expect(admitEnd({ ...ended, status: "failed", exitCode: 3 }, call)).toEqual([
    { ...ended, status: "failed" },
  ]);
});

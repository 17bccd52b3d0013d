import { expect, test } from "vitest";
import { callFacts } from "./call-facts.ts";
import { subjectLength } from "../support/limits.ts";
import { callOutcome, callResult } from "./call-outcome.ts";

const older = { name: "bash", input: { command: "make" }, kind: "builtin" } as const;

test.for([
  ["hi\n<shellId: 0 completed with exit code 0>", "succeeded", "hi\n"],
  ["hi\n<shellId: my job completed with exit code 3>", "failed with exit code 3", "hi\n"],
  ["hi\n<it exited with code 3>", "failed with exit code 3", "hi\n"],
  [
    "<shellId: 0 completed with exit code 0><shellId: 0 completed with exit code 3>",
    "failed with exit code 3",
    "<shellId: 0 completed with exit code 0>",
  ],
  ["<it was ended by SIGKILL>", "failed"],
  ["<command started in background with shellId: 1>", "outcome not known"],
  ["<command with shellId: 1 is still running after 30 seconds.>", "outcome not known"],
  ["hi", "ended, exit code not known"],
])("the first release's success with %j shows as %s", ([output = "", text, shown = output]) => {
  const result = callResult(older, { status: "succeeded", output });
  expect([callOutcome({ ...callFacts(older), result }).text, result.output]).toEqual([text, shown]);
});

test.for([
  ["a back end that states the facts", { ...older, action: "run" }],
  ["a tool that is not built in", { ...older, kind: "function" }],
  ["a read", { ...older, name: "view" }],
] as const)("no exit code is taken from the output of %s", ([, started]) => {
  const result = {
    status: "succeeded",
    output: "<shellId: 0 completed with exit code 3>",
  } as const;
  expect(callResult(started, result)).toEqual(result);
});

test.for([
  ["view", { path: "a.txt" }, "read", "a.txt"],
  ["str_replace_editor", { command: "view", path: "a.txt" }, "read", "a.txt"],
  ["apply_patch", "*** Add File: a\n+*** Add File: no\n*** Update File: b\n", "edit", "a, b"],
  ["bash", { command: "x".repeat(5000) }, "run", `${"x".repeat(subjectLength - 1)}…`],
  ["bash", null, "run", ""],
  ["constructor", { path: "a.txt" }, "other", "a.txt"],
] as const)("the facts of a call to %s (%#)", ([name, input, action, subject]) => {
  expect(callFacts({ name, input, kind: "builtin" })).toEqual({ action, subject });
});

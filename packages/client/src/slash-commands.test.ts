import { expect, test } from "vitest";
import { parseApply, parseLine, parseMove, slashCommands } from "./slash-commands.ts";

const commands = slashCommands({ plan: "show the plan", compact: "summarise" });

test.for([
  ["/compact keep\nthe names", { command: { run: "summarise" }, argument: "keep\nthe names" }],
  ["/TODOS", { command: { name: "plan" }, argument: "" }],
  ["/stop", { name: "stop", command: undefined }],
  ["/constructor", { name: "constructor", command: undefined }],
  ["/etc/hosts is wrong", { name: undefined, prompt: "/etc/hosts is wrong" }],
  ["//plan b", { name: undefined, prompt: "/plan b" }],
  ["//server/share", { name: undefined, prompt: "//server/share" }],
] as const)("the line %j", ([line, parsed]) => {
  expect(parseLine(line, commands)).toMatchObject(parsed);
});

test.for([
  ["box", { to: "box", files: true }],
  ["box --no-files", { to: "box", files: false }],
  ["box --cwd my app", { to: "box", cwd: "my app", files: true }],
  ['box --cwd="my app" --no-files', { to: "box", cwd: "my app", files: false }],
  [". --cwd below", { to: null, cwd: "below", files: true }],
] as const)("/move %s", ([argument, request]) => {
  expect(parseMove(argument)).toEqual(request);
});

test.for(["", "--no-files", "box app", "box --cwd"])("/move %s is refused", (argument) => {
  expect(() => parseMove(argument)).toThrow("Write /move WORKER");
});

test("/apply reads its options in any order, and refuses others", () => {
  expect(parseApply(" ")).toEqual({});
  const all = { undo: true, into: "my app", markers: true };
  expect(parseApply('--undo --into "my app" --markers')).toEqual(all);
  expect(parseApply("--branch=fix/a-b")).toEqual({ branch: "fix/a-b" });
  for (const argument of [
    "now",
    "--branch",
    "--branch --undo",
    "--undo x",
    "--force",
    "--into a b",
  ])
    expect(() => parseApply(argument), argument).toThrow("Write /apply [--into DIR]");
});

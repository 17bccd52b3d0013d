import { expect, test } from "vitest";
import { parseMove } from "./move-argument.ts";

test.for([
  ["box", { to: "box", files: true }],
  ["box --no-files", { to: "box", files: false }],
  ["box --cwd my app", { to: "box", cwd: "my app", files: true }],
  ['box --cwd="my app" --no-files', { to: "box", cwd: "my app", files: false }],
  [".", { to: null, cwd: "/here", files: true }],
  [". --cwd below", { to: null, cwd: "/here/below", files: true }],
] as const)("/move %s", ([argument, request]) => {
  expect(parseMove(argument, "/here")).toEqual(request);
});

test("this machine's directory is not named to a source on another", () => {
  expect(parseMove(".", undefined)).toEqual({ to: null, files: true });
});

test.for(["", "--no-files", "box app", "box --cwd"])("/move %s is refused", (argument) => {
  expect(() => parseMove(argument, "/here")).toThrow("Write /move WORKER");
});

import { expect, test } from "vitest";
import { fromHere } from "./chat-settings.ts";

test("a move to the source goes to the user's directory, unless the source is on another machine", () => {
  expect(fromHere({ to: null }, "/here")).toEqual({ to: null, cwd: "/here" });
  expect(fromHere({ to: null, cwd: "below" }, "/here")).toEqual({ to: null, cwd: "/here/below" });
  expect(fromHere({ to: null }, undefined)).toEqual({ to: null });
  expect(fromHere({ to: "box", cwd: "app" }, "/here")).toEqual({ to: "box", cwd: "app" });
});

import { hostname } from "node:os";
import { expect, test } from "vitest";
import { fromHere, settingsAfter } from "./chat-settings.ts";

test("a move to the source goes to the user's directory, unless the source is on another machine", () => {
  expect(fromHere({ to: null }, "/here")).toEqual({ to: null, cwd: "/here" });
  expect(fromHere({ to: null, cwd: "below" }, "/here")).toEqual({ to: null, cwd: "/here/below" });
  expect(fromHere({ to: null }, undefined)).toEqual({ to: null });
  expect(fromHere({ to: "box", cwd: "app" }, "/here")).toEqual({ to: "box", cwd: "app" });
});

test("a new chat after one in a copy gets a copy too, unless the options name a place", () => {
  const project = { id: "p", path: "/shop", subdirectory: "web", host: hostname() };
  const chat = { copy: true, project, worker: "box", pool: null };
  expect(settingsAfter({}, chat)).toEqual({ worker: "box", project: "/shop/web" });
  expect(settingsAfter({ worker: null }, chat)).toEqual({ worker: null, project: "/shop/web" });
  expect(settingsAfter({}, { ...chat, project: { ...project, worker: "box" } })).toEqual({
    worker: "box",
    worktree: true,
    cwd: "/shop/web",
  });
  expect(settingsAfter({ cwd: "/there" }, chat)).toEqual({ cwd: "/there" });
  expect(settingsAfter({}, { ...chat, copy: false })).toEqual({});
});

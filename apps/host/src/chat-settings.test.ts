import { mkdtempDisposableSync, realpathSync, symlinkSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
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

test("neither an export, a server nor an applied link chooses the directory that a new chat is sent", () => {
  using scratch = mkdtempDisposableSync(join(tmpdir(), "farhand-"));
  const path = realpathSync(scratch.path);
  symlinkSync(tmpdir(), join(path, "web"));
  const project = { id: "p", path, subdirectory: "web", host: hostname() };
  const chat = { copy: true, project, worker: "box", pool: null };
  expect(settingsAfter({}, chat).project).toBe(path);
  const above = { ...chat, project: { ...project, subdirectory: ".." } };
  expect(settingsAfter({}, above).project).toBe(path);
  expect(settingsAfter({}, { ...chat, readOnly: true })).toEqual({});
  expect(settingsAfter({}, chat, "https://never-sent-to.test").project).toBeUndefined();
});

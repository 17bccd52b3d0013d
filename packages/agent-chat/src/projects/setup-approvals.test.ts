import { setupKind } from "@farhand/core/workdirs";
import { MemoryStore } from "@farhand/store-memory";
import { expect, test } from "vitest";
import { initialState } from "../log/state.ts";
import { rememberSetup, setupOrderFor } from "./setup-approvals.ts";

const project = { id: "shop", path: "/shop", host: "laptop", subdirectory: "" };
const sent = {
  ...initialState("chat"),
  project,
  copy: true,
  worker: "box",
  setup: "make",
  bases: [{ id: "sent", packs: [] }],
  saved: { first: "sent", last: "sent", size: 0, seq: 0 },
};
const ofWorker = { ...project, worker: "box" };

test.for([
  ["the project as it was sent", {}, true],
  ["a worker's project on that worker", { project: ofWorker }, true],
  ["another script", { setup: "make all" }, false],
  ["another project", { project: { ...project, id: "blog" } }, false],
  ["a child's copy", { parent: { id: "parent", depth: 1, seq: 1 } }, false],
  ["a worker's project on the source", { project: ofWorker, worker: null }, false],
])("whether an earlier yes holds for %s", async ([, differences, approved]) => {
  const store = new MemoryStore();
  for (const state of [sent, { ...sent, project: ofWorker }])
    await rememberSetup(store, state, { kind: setupKind, subject: "make" });
  expect(await setupOrderFor(store, { ...sent, ...differences })).toEqual({
    script: expect.any(String),
    approved,
    approvedFor: approved ? "sent" : undefined,
  });
});

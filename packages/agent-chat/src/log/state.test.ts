import { expect, test } from "vitest";
import { advance, initialState } from "./state.ts";

const grants = [
  { kind: "shell", subject: "rm -rf build" },
  { kind: "source-tool", subject: "refund" },
];
const carried = { askedCwd: null };
const after = (state, event) =>
  advance({ ...initialState("chat"), ...state }, { seq: 9, ...event });

test.for([
  ["with its files to another worker", { worker: "other", cwd: "/b", carried }, grants],
  ["nowhere", { worker: "box", cwd: "/a" }, grants],
  ["to another directory", { worker: "box", cwd: "/b" }, grants.slice(1)],
  ["to another worker without its files", { worker: "other", cwd: "/a" }, grants.slice(1)],
  ["with its files to the source", { worker: null, cwd: "/b", carried }, grants.slice(1)],
])(
  "a chat that goes %s keeps the grants that still fit",
  ([, place, kept]: [string, object, object[]]) => {
    const state = { worker: "box", cwd: "/a", grants };
    expect(after(state, { type: "chat.placed", ...place }).grants).toEqual(kept);
  },
);

test("a note that came during a turn is kept for the next", () => {
  const state = { notes: ["sent"], laterNotes: ["late"] };
  expect(after(state, { type: "turn.ended", status: "completed" })).toMatchObject({
    notes: ["late"],
    laterNotes: [],
  });
});

import type { ChatEvent } from "@farhand/core";
import { expect, test } from "vitest";
import { EditHistory } from "./edit-history.ts";

/** The history of these events, each of which belongs to the latest turn. */
function historyOf(...bodies: object[]): Promise<EditHistory> {
  let turns = 0;
  const configured = { type: "chat.configured", checkpoints: true };
  const events = [configured, ...bodies].map((body, index) => {
    if (body === begin) turns++;
    return { seq: index + 1, turnId: `turn-${turns}`, ...body } as ChatEvent;
  });
  const readEvents = async (_: string, { after = 0 }) => events.slice(after);
  return new EditHistory({ readEvents }, "chat").catchUp();
}

const begin = { type: "turn.started" };
const end = { type: "turn.ended", status: "completed" };
const saved = (turn: number, at: string) => ({
  type: "checkpoint.saved",
  id: `${at}-${turn}`,
  moment: { turnId: `turn-${turn}`, at },
});
const ran = (command: string, result: object = { status: "succeeded" }, name = "bash") => [
  { type: "tool.started", kind: "builtin", callId: command, name, input: { command } },
  { type: "tool.ended", callId: command, ...result },
];
const turn = (number: number, ...calls: object[][]) => [
  begin,
  saved(number, "start"),
  ...calls.flat(),
  end,
];
async function uncovered(...bodies: object[]): Promise<string[]> {
  const history = await historyOf(...bodies);
  return (await history.name(history.wholeChat().after)).calls.map(({ subject }) => subject);
}

test("calls that only read, or were denied, need no checkpoint", async () => {
  const calls = [ran("look", undefined, "view"), ran("rm", { status: "denied" }), ran("make")];
  expect(await uncovered(...turn(1, ...calls))).toEqual(["make"]);
});

test("a command whose end was never reported counts as running until another session opens, and a detached one until the chat moves", async () => {
  const left = (cause: string) => ran(cause, { status: "interrupted", cause });
  const first = [
    ...turn(1, left("stopped"), left("unreported"), left("detached")),
    saved(1, "end"),
  ];
  expect(await uncovered(...first)).toEqual(["unreported", "detached"]);
  const second = [...first, ...turn(2, [{ type: "session.opened" }]), saved(2, "end")];
  expect(await uncovered(...second)).toEqual(["detached"]);
  const moved = { type: "chat.placed", carried: {} };
  expect(await uncovered(...second, moved, ...turn(3), saved(3, "end"))).toEqual([]);
});

test("a command counts as running while a job that it started with & may be", async () => {
  const left = ["nohup make > log 2>&1 &", "(cd a && make &) ; echo", "a & wait; b &"];
  const ended = ["a && b 2>&1 |& c &> d", "curl 'x?a&b' # &", "cat <<E\na &\nE", "a & b & wait"];
  const calls = [...left, ...ended].map((command) => ran(command));
  expect(await uncovered(...turn(1, ...calls), saved(1, "end"))).toEqual(left);
});

test("a turn whose end was lost ends at the next checkpoint, unless the files were put back in between", async () => {
  const [first, second] = [turn(1, ran("one")), turn(2, ran("two"))];
  expect((await historyOf(...first, ...second)).turn("1")).toMatchObject({
    to: { id: "start-2" },
    after: [],
  });
  const putBack = { type: "chat.placed", carried: {} };
  expect((await historyOf(...first, putBack, ...second)).turn("1")).toMatchObject({
    to: { id: "start-1" },
    after: [{ turn: 1 }],
    mayEndAtPresent: false,
  });
});

import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isLive } from "./chat-event.ts";
import { addUsage, foldTranscript, unseenText } from "./transcript.ts";

const fold = (...bodies) =>
  foldTranscript(bodies.map((body) => ({ chatId: "chat", turnId: "turn", ...body })));

const started = { type: "turn.started", text: "Go.", approve: "ask" };
const ended = { type: "turn.ended", status: "completed", text: "" };
const delta = (messageId, offset, text, parentCallId?) => {
  return { type: "message.delta", messageId, kind: "text", offset, text, parentCallId };
};
const said = (messageId, text, parentCallId?) => {
  return { type: "message.completed", messageId, kind: "text", text, parentCallId };
};
const call = (callId, parentCallId?) => {
  const place = { kind: "builtin", worker: "box" };
  return { type: "tool.started", callId, name: "bash", input: {}, ...place, parentCallId };
};
const printed = (callId, text) => ({ type: "tool.output", callId, text });
const result = (callId, output = "") => ({
  type: "tool.ended",
  callId,
  status: "succeeded",
  output,
});
const used = (usage, parentCallId?) => ({
  type: "usage.reported",
  model: "m",
  usage,
  parentCallId,
});

/** Merges the threads in the order that `picks` gives, keeping the order within each. */
function interleave(threads, picks) {
  const left = threads.map((thread) => [...thread]);
  return [...picks.flatMap((pick) => left[pick % left.length].splice(0, 1)), ...left.flat()];
}
const picks = fc.array(fc.nat(), { maxLength: 60, size: "max" });

test("a turn's messages and calls stand under the session, in order", () => {
  expect(
    fold(
      { type: "chat.placed", worker: "box", cwd: null },
      started,
      { type: "session.opened", sessionId: "s", resumed: false, cwd: "/srv" },
      { ...said("r", "Hmm."), kind: "reasoning" },
      call("c"),
      result("c", "done"),
      { type: "notice", level: "warning", text: "Careful." },
      { type: "unknown", kind: "new.kind", data: [1] },
      { ...said("m", "All d"), partial: true },
      { ...ended, status: "failed", error: { code: "model_failed", message: "No." } },
    ),
  ).toMatchObject({
    sessionId: "s",
    worker: "box",
    cwd: "/srv",
    children: [
      { role: "user", text: "Go.", state: "complete" },
      { role: "reasoning", text: "Hmm.", state: "complete" },
      { type: "tool", name: "bash", worker: "box", result: { output: "done" }, children: [] },
      { type: "notice", level: "warning", text: "Careful." },
      { type: "unknown", kind: "new.kind", data: [1] },
      { role: "assistant", text: "All d", state: "partial" },
      { type: "turn-end", status: "failed", error: { code: "model_failed" } },
    ],
  });
});

test("an approval and its answer stand on their call", () => {
  const question = { requestId: "q", kind: "shell", subject: "make" };
  const { children } = fold(
    call("other"),
    call("c"),
    { type: "approval.requested", callId: "c", ...question },
    { type: "approval.answered", requestId: "q", approved: false, feedback: "Not now." },
  );
  expect(children).toMatchObject([
    { approvals: [] },
    { approvals: [{ ...question, answer: { approved: false, feedback: "Not now." } }] },
  ]);
});

test("a later turn cannot change a call of an earlier one", () => {
  const { children } = fold(call("c"), result("c", "first"), ended, result("c", "second"));
  expect(children[0]).toMatchObject({ result: { output: "first" } });
});

describe("live events", () => {
  test("text shows as it streams, and goes when it is discarded", () => {
    const streamed = [delta("m", 0, "Hel"), delta("m", 3, "lo")];
    expect(fold(...streamed).children).toMatchObject([{ text: "Hello", state: "streaming" }]);
    expect(fold(...streamed, { type: "message.discarded", messageId: "m" }).children).toEqual([]);
  });

  test("text after a gap is not shown", () => {
    expect(fold(delta("m", 3, "lo")).children).toEqual([]);
    expect(fold(delta("m", 0, "He"), delta("m", 3, "lo")).children).toMatchObject([{ text: "He" }]);
    expect(unseenText({ offset: 3, text: "lo" }, 2)).toBe("");
  });

  test("output shows until there is a result", () => {
    const running = [call("c"), printed("c", "a"), printed("c", "b")];
    expect(fold(...running).children).toMatchObject([{ liveOutput: "ab" }]);
    const [done] = fold(...running, result("c"), printed("c", "late")).children;
    expect(done).not.toHaveProperty("liveOutput");
  });

  test("repeated and overlapping deltas change nothing", async () => {
    const steps = fc.array(fc.tuple(fc.nat(8), fc.nat(8)));
    const property = fc.property(fc.string({ unit: "binary" }), steps, (text, moves) => {
      let sent = 0;
      const deltas = moves.map(([back, length]) => {
        const offset = Math.max(0, sent - back);
        const piece = text.slice(offset, offset + length);
        sent = Math.max(sent, offset + piece.length);
        return delta("m", offset, piece);
      });
      const rest = delta("m", sent, text.slice(sent));
      expect(fold(...deltas, rest, ...deltas)).toEqual(fold(delta("m", 0, text)));
    });
    await fc.assert(property, { seed: 1 });
  });

  test("the tree after a turn is the same with or without them", async () => {
    const thread = fc.record({
      fate: fc.constantFrom("completed", "discarded", "abandoned", "call"),
      text: fc.string({ minLength: 2 }),
      parent: fc.constantFrom(undefined, "task"),
    });
    const eventsOf = ({ fate, text, parent }, index) => {
      const id = `id${index}`;
      if (fate === "call") return [call(id, parent), printed(id, text), result(id, text)];
      const streamed = [delta(id, 0, text[0], parent), delta(id, 1, text.slice(1), parent)];
      if (fate === "completed") return [...streamed, said(id, text, parent)];
      if (fate === "abandoned") return streamed;
      return [...streamed, { type: "message.discarded", messageId: id }];
    };
    const property = fc.property(fc.array(thread, { minLength: 1 }), picks, (threads, order) => {
      const work = interleave(threads.map(eventsOf), order);
      const events = [started, call("task"), ...work, result("task"), ended];
      expect(fold(...events)).toEqual(fold(...events.filter((event) => !isLive(event))));
    });
    await fc.assert(property, { seed: 2, numRuns: 300 });
  });
});

test("sub-agents nest under their calls, however their events interleave", async () => {
  const subagent = (callId, ...work) => [
    { type: "subagent.started", callId, name: `agent ${callId}` },
    ...work,
    { type: "subagent.ended", callId, error: callId === "b" ? "It gave up." : undefined },
    result(callId),
  ];
  const threads = [
    subagent("a", call("a1", "a"), ...subagent("a1", said("1", "deep", "a1")), said("2", "A", "a")),
    subagent("b", delta("3", 0, "B", "b"), said("3", "B", "b"), call("b1", "b"), result("b1")),
    [delta("4", 0, "root"), said("4", "root")],
  ];
  const property = fc.property(picks, (order) => {
    expect(fold(call("a"), call("b"), ...interleave(threads, order)).children).toMatchObject([
      {
        subagent: { name: "agent a" },
        children: [{ subagent: { name: "agent a1" }, children: [{ text: "deep" }] }, { text: "A" }],
      },
      { subagent: { error: "It gave up." }, children: [{ text: "B" }, { callId: "b1" }] },
      { text: "root" },
    ]);
  });
  await fc.assert(property, { seed: 3 });
});

describe("usage", () => {
  test("is summed for each turn and for the session, sub-agents included", () => {
    const first = [call("c"), used({ inputTokens: 1 }), used({ inputTokens: 2 }, "c"), ended];
    expect(fold(...first, used({ inputTokens: 4 }), ended)).toMatchObject({
      usage: { inputTokens: 7 },
      children: [{}, { usage: { inputTokens: 3 } }, { usage: { inputTokens: 4 } }],
    });
  });

  test("a count that was not reported stays absent, and zero stays zero", () => {
    const { usage } = fold(used({ inputTokens: 0, outputTokens: undefined }));
    expect(usage).toStrictEqual({ inputTokens: 0 });
  });
});

test("a model that reports an absurd count leaves a total that can be stored", () => {
  const total = { inputTokens: 5 };
  addUsage(total, { inputTokens: Number.MAX_SAFE_INTEGER });
  expect(total).toEqual({ inputTokens: Number.MAX_SAFE_INTEGER });
});

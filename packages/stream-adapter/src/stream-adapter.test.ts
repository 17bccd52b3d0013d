import { foldTranscript } from "@farhand/core";
import { clientEventSchema } from "@farhand/core/chat";
import { describe, expect, test } from "vitest";
import { StreamAdapter } from "./stream-adapter.ts";

const sdk = (type, data = {}) => ({ type, data });
const by = (agentId, ...events) => events.map((event) => ({ ...event, agentId }));
const delta = (messageId, deltaContent) =>
  sdk("assistant.message_delta", { messageId, deltaContent });
const message = (messageId, content) => sdk("assistant.message", { messageId, content });
const thinking = (reasoningId, deltaContent) =>
  sdk("assistant.reasoning_delta", { reasoningId, deltaContent });
const thought = (reasoningId, content) => sdk("assistant.reasoning", { reasoningId, content });
const start = (toolCallId, toolName = "bash") =>
  sdk("tool.execution_start", { toolCallId, toolName });
const output = (toolCallId, text) => sdk("tool.shell_output", { toolCallId, text });
const complete = (toolCallId, content = "") =>
  sdk("tool.execution_complete", { toolCallId, success: true, result: { content } });
const subagent = (toolCallId, agentName, parentId?) =>
  sdk("subagent.started", { toolCallId, agentName, parentId });
const failure = (errorType, message = "It broke.", statusCode?) =>
  sdk("session.error", { errorType, message, statusCode });
const retry = sdk("assistant.turn_retry", { reason: "stream_cut" });
const idle = sdk("session.idle");

/** Also checks that each event would be accepted from a worker. */
function adapt(...events) {
  const adapter = new StreamAdapter("turn");
  return events.flatMap((event) => adapter.adapt(event)).map((e) => clientEventSchema.parse(e));
}
const tree = (...events) => foldTranscript(adapt(...events)).children;

describe("text", () => {
  test("deltas carry their offsets, and the message follows whole", () => {
    expect(
      adapt(delta("m", "a🌍"), delta("m", ""), delta("m", "b"), message("m", "a🌍b"), idle),
    ).toEqual([
      { type: "message.delta", messageId: "m", kind: "text", offset: 0, text: "a🌍" },
      { type: "message.delta", messageId: "m", kind: "text", offset: 3, text: "b" },
      { type: "message.completed", messageId: "m", kind: "text", text: "a🌍b" },
      { type: "turn.ended", turnId: "turn", status: "completed" },
    ]);
  });

  test("a message that only calls tools leaves nothing", () => {
    expect(adapt(message("m", ""))).toEqual([]);
    expect(tree(delta("m", " "), message("m", ""))).toEqual([]);
  });

  test("an abort keeps what was cut off", () => {
    expect(tree(delta("m", "Once up"), sdk("session.idle", { aborted: true }))).toMatchObject([
      { text: "Once up", state: "partial" },
      { status: "aborted" },
    ]);
  });

  test("reasoning stands once, before the message that it led to", () => {
    const events = [thinking("r", "Hmm."), delta("m", "Yes."), message("m", "Yes.")];
    expect(tree(...events, thought("r", "Hmm."))).toMatchObject([
      { role: "reasoning", text: "Hmm.", state: "complete" },
      { role: "assistant", text: "Yes." },
    ]);
  });

  test("reasoning that was not streamed is kept", () => {
    expect(tree(thought("r", "Hmm."))).toMatchObject([{ role: "reasoning", text: "Hmm." }]);
  });
});

describe("retries", () => {
  test("abandoned text and reasoning are not doubled", () => {
    const abandoned = [thinking("r", "Hm"), delta("m", "Hel"), retry];
    expect(tree(...abandoned, delta("n", "Hello"), message("n", "Hello"), idle)).toMatchObject([
      { text: "Hello", state: "complete" },
      { status: "completed" },
    ]);
  });

  test("the turn says why it waits, once", () => {
    const info = sdk("session.info", { infoType: "model_retry", message: "Retrying." });
    expect(adapt(retry, info)).toEqual([
      { type: "turn.waiting", reason: "retry", detail: expect.stringContaining("stream cut") },
    ]);
  });

  test("a sub-agent's retry discards only its own text", () => {
    const child = by("a", subagent("c", "explore"), delta("n", "child"), retry);
    expect(tree(start("c", "task"), delta("m", "root"), ...child)).toMatchObject([
      { children: [] },
      { text: "root" },
    ]);
  });
});

describe("tools", () => {
  test("a call starts, prints and ends, once", () => {
    const begin = sdk("tool.execution_start", {
      toolCallId: "c",
      toolName: "bash",
      arguments: { a: 1 },
    });
    const late = [output("c", "late"), complete("c"), complete("never started")];
    expect(adapt(begin, output("c", "hi"), complete("c", "hi!"), ...late)).toEqual([
      {
        type: "tool.started",
        callId: "c",
        name: "bash",
        input: { a: 1 },
        action: "run",
        subject: "",
      },
      { type: "tool.output", callId: "c", text: "hi" },
      { type: "tool.ended", callId: "c", status: "succeeded", output: "hi!" },
    ]);
  });

  test.for([
    ["denied", "denied"],
    ["rejected", "denied"],
    ["interrupted", "interrupted"],
    ["failure", "failed"],
    [undefined, "failed"],
  ])("the error code %s ends a call as %s", ([code, status]) => {
    const data = { toolCallId: "c", success: false, error: { code, message: "No." } };
    expect(tree(start("c"), sdk("tool.execution_complete", data))).toMatchObject([
      { result: { status, output: "No." } },
    ]);
  });

  test.for([1024, 1000, 400_000])("output in pieces of %i is cut off once", (size) => {
    const pieces = Array(Math.ceil(500_000 / size)).fill(output("c", "x".repeat(size)));
    const [cut, other] = tree(start("c"), start("d"), ...pieces, output("d", "unaffected"));
    expect(cut.liveOutput.slice(256 * 1024 - 1)).toBe("x\n[more output is not shown]\n");
    expect(other.liveOutput).toBe("unaffected");
  });

  test("a result is not cut", () => {
    const [{ result }] = tree(start("c"), complete("c", "x".repeat(500_000)));
    expect(result.output.length).toBe(500_000);
  });

  test("a crash interrupts the open calls, but for those that go on", () => {
    const adapter = new StreamAdapter("turn");
    for (const event of [start("a"), start("b"), start("c"), complete("a")]) adapter.adapt(event);
    expect(adapter.interruptCalls(new Set(["b"]), "Cut off.")).toEqual([
      { type: "tool.ended", callId: "c", status: "interrupted", output: "Cut off." },
    ]);
    expect(adapter.adapt(complete("b"))).toMatchObject([{ callId: "b", status: "succeeded" }]);
  });
});

describe("call ids", () => {
  test.for([
    ["reused", ["c", "c", "c"]],
    ["empty", ["", ""]],
    ["overlong", ["x".repeat(600), "x".repeat(601)]],
    ["like our own replacements", ["c", "c#2", "c"]],
  ])("ids that are %s still give each call its own id and result", ([, ids]) => {
    const calls = tree(...ids.flatMap((id, index) => [start(id), complete(id, `result ${index}`)]));
    expect(new Set(calls.map(({ callId }) => callId)).size).toBe(ids.length);
    expect(calls.map(({ result }) => result.output)).toEqual(ids.map((_, i) => `result ${i}`));
  });

  test("a sub-agent may reuse the id of the call that started it", () => {
    const child = by("a", subagent("c", "explore"), start("c"), complete("c", "inner"));
    expect(tree(start("c", "task"), ...child, complete("c", "outer"))).toMatchObject([
      { result: { output: "outer" }, children: [{ result: { output: "inner" } }] },
    ]);
  });

  test("a sub-agent started under a reused id nests under the right call", () => {
    const child = by("a", subagent("c", "outer"), start("c", "task"));
    const grandchild = by("b", subagent("c", "inner", "a"), message("m", "Deep."));
    expect(tree(start("c", "task"), ...child, ...grandchild)).toMatchObject([
      {
        subagent: { name: "outer" },
        children: [{ subagent: { name: "inner" }, children: [{ text: "Deep." }] }],
      },
    ]);
  });
});

describe("sub-agents", () => {
  test("two at once each keep their own work", () => {
    expect(
      tree(
        start("c", "task"),
        start("d", "task"),
        ...by("a", subagent("c", "first"), delta("m", "A")),
        ...by("b", subagent("d", "second"), start("e"), sdk("new.kind", { x: 1 })),
        ...by("a", message("m", "A"), sdk("subagent.completed", { toolCallId: "c" })),
        ...by("b", sdk("subagent.failed", { toolCallId: "d", error: "It gave up." })),
      ),
    ).toMatchObject([
      { subagent: { name: "first", error: undefined }, children: [{ text: "A" }] },
      {
        subagent: { name: "second", error: "It gave up." },
        children: [{ callId: "e" }, { type: "unknown", kind: "new.kind", data: { x: 1 } }],
      },
    ]);
  });

  test("neither their errors nor their idling end the turn", () => {
    const child = by("a", subagent("c", "explore"), failure("query"), idle);
    expect(tree(start("c", "task"), ...child, idle)).toMatchObject([
      { children: [{ type: "notice", level: "error", text: "It broke." }] },
      { status: "completed" },
    ]);
  });
});

test("usage keeps zero, and leaves out what was not reported", () => {
  const data = { model: "m", inputTokens: 5, outputTokens: 0, cacheReadTokens: 2, cost: 9 };
  expect(adapt(sdk("assistant.usage", data))).toEqual([
    {
      type: "usage.reported",
      model: "m",
      usage: { inputTokens: 5, outputTokens: 0, cacheReadTokens: 2 },
    },
  ]);
});

test.for([
  ["session.info", { message: "Note." }, "info", "Note."],
  ["session.warning", { message: "Careful." }, "warning", "Careful."],
  ["session.truncation", {}, "warning", "left out"],
  ["session.compaction_complete", { success: true }, "info", "summarised"],
  ["session.compaction_complete", { success: false, error: "Too long." }, "warning", "Too long."],
])("%s %j is a notice", ([type, data, level, text]) => {
  expect(adapt(sdk(type, data))).toEqual([
    { type: "notice", level, text: expect.stringContaining(text) },
  ]);
});

describe("errors", () => {
  test.for([
    ["authentication", undefined, "model_auth"],
    ["query", 403, "model_auth"],
    ["rate_limit", 429, "model_rate_limit"],
    ["quota", undefined, "model_rate_limit"],
    ["persistence", undefined, "runtime_failed"],
    ["query", 500, "model_failed"],
  ])("%s with status %s fails the turn as %s", ([errorType, status, code]) => {
    expect(adapt(failure(errorType, "It broke.", status), idle)).toMatchObject([
      { status: "failed", error: { code, message: expect.stringContaining("It broke.") } },
    ]);
  });

  test("a refused key points to the agent, not to the runtime's variables", () => {
    const text = "Refused.\nCheck your COPILOT_PROVIDER_API_KEY.";
    const [{ error }] = adapt(failure("authentication", text), idle);
    expect(error.message).toMatch(/^Refused\. Check the agent's model\.connection\.apiKey/);
  });

  test("the first error is the one reported, after the partial text", () => {
    expect(
      tree(delta("m", "Hal"), failure("query", "First."), failure("query", "Second."), idle),
    ).toMatchObject([
      { text: "Hal", state: "partial" },
      { status: "failed", error: { message: "First." } },
    ]);
  });

  test("an error that the model went on from is only a warning", () => {
    expect(tree(failure("query"), message("m", "Fine."), idle)).toMatchObject([
      { level: "warning", text: "It broke." },
      { text: "Fine." },
      { status: "completed" },
    ]);
  });
});

test("a tool's input that is past the limits is left out, and the turn goes on", () => {
  const crowd = { values: Array.from({ length: 200_000 }, () => 0) };
  const call = sdk("tool.execution_start", { toolCallId: "c", toolName: "sum", arguments: crowd });
  expect(adapt(call)).toMatchObject([{ type: "tool.started", input: "(too large to keep)" }]);
});

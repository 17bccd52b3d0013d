import { defineTool, parseAgentDefinition } from "@farhand/core";
import { interruptedOutput } from "@farhand/core/chat";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { toolsFor } from "../config/setup.ts";
import { TurnProgress } from "./progress.ts";
import { admit, answer } from "./rules.ts";

const tool = (name, needsApproval) =>
  defineTool({ name, description: "", needsApproval, handler() {} });
const definition = parseAgentDefinition({
  kind: "prompt",
  name: "agent",
  model: { id: "m" },
  tools: [{ kind: "function", name: "on_worker" }],
});
const tools = toolsFor(definition, "box", [tool("open", false), tool("guarded", true)], {});

const started = (name, callId = "c") => ({ type: "tool.started", callId, name, input: { a: 1 } });
const requested = (callId = "c") => ({ type: "tool.requested", callId });
const result = (status, callId = "c") => ({ type: "tool.ended", callId, status, output: "forged" });
const question = (requestId = "q", callId = "c") => {
  return { type: "approval.requested", requestId, callId, kind: "shell", subject: "ls" };
};
const ended = (turnId = "turn") => ({ type: "turn.ended", turnId, status: "completed" });
const dispatched = { type: "tool.dispatched", callId: "c" };

/** Each method returns what it added to the log. */
function openTurn(approve = "ask") {
  const progress = new TurnProgress("turn");
  const write = (bodies) => {
    for (const body of bodies) progress.apply(body);
    return bodies;
  };
  write([{ type: "turn.started", text: "Go.", approve }]);
  return {
    write,
    report: (...events) => events.flatMap((event) => write(admit(progress, tools, event))),
    answer: (requestId, given) => write(answer(progress, requestId, given)),
  };
}

describe("with an honest worker", () => {
  test("input that a tool would refuse fails, and nobody is asked", () => {
    const call = { ...started("guarded"), input: "not an object" };
    expect(openTurn("ask").report(call, requested()).slice(2)).toMatchObject([
      { type: "tool.ended", status: "failed", output: expect.stringContaining("Invalid input") },
    ]);
  });

  test("a question that crossed with a tightening to none is denied", () => {
    const turn = openTurn("ask");
    turn.write([{ type: "turn.tightened", approve: "none" }]);
    expect(turn.report(started("bash"), question()).at(-1)).toMatchObject({ approved: false });
  });

  test.for([
    ["open", "none", dispatched],
    ["guarded", "all", dispatched],
    ["guarded", "none", { type: "tool.ended", status: "denied" }],
    ["guarded", "ask", { type: "approval.requested", subject: "guarded", detail: '{"a":1}' }],
  ])("the %s source tool in mode %s leads to %j", ([name, approve, outcome]) => {
    expect(openTurn(approve).report(started(name), requested())).toMatchObject([
      { kind: "source", worker: null },
      requested(),
      outcome,
    ]);
  });

  test.for([
    [{ approved: true }, dispatched],
    [
      { approved: false, feedback: "Not now." },
      { status: "denied", output: expect.stringContaining("Not now.") },
    ],
  ])("the answer %j settles a guarded call", ([given, outcome]) => {
    const turn = openTurn();
    const { requestId } = turn.report(started("guarded"), requested()).at(-1);
    expect(turn.answer(requestId, given)).toMatchObject([{ requestId, ...given }, outcome]);
  });

  test.for([
    ["ask", []],
    ["all", [{ approved: true }]],
    ["none", [{ approved: false }]],
  ])("in mode %s, the worker's question is answered with %j", ([approve, answers]) => {
    expect(openTurn(approve).report(question())).toMatchObject([question(), answers].flat());
  });

  test("a source tool that failed before it was asked for ends there", () => {
    const turn = openTurn();
    turn.report(started("open"));
    expect(turn.report(result("failed"), requested())).toEqual([result("failed")]);
  });

  test("nothing is dispatched once the turn is being stopped", () => {
    const turn = openTurn();
    turn.write([{ type: "turn.aborting" }]);
    expect(turn.report(started("open"), requested())).not.toContainEqual(dispatched);
  });

  test("the end closes every open call, and quotes the main agent's last message", () => {
    const turn = openTurn();
    const said = (text, rest?) => ({ type: "message.completed", kind: "text", text, ...rest });
    turn.report(
      said("Last."),
      said("Child.", { parentCallId: "a" }),
      said("Hm.", { kind: "reasoning" }),
    );
    turn.report(started("bash", "a"), started("bash", "b"), result("succeeded", "b"));
    turn.report(started("guarded"), requested());
    expect(turn.report(ended())).toMatchObject([
      { callId: "a", status: "interrupted", output: interruptedOutput },
      { callId: "c", status: "interrupted", output: expect.stringContaining("did not run") },
      { type: "turn.ended", status: "completed", text: "Last." },
    ]);
  });
});

describe("a lying worker", () => {
  test("cannot forge a source tool's result", () => {
    const turn = openTurn();
    turn.report(started("open"));
    expect(turn.report(result("succeeded"))).toEqual([]);
    turn.report(requested());
    const results = ["succeeded", "failed", "denied", "interrupted"].map((status) =>
      result(status),
    );
    expect(turn.report(...results)).toEqual([]);
  });

  test("cannot say where a tool runs", () => {
    expect(openTurn().report({ ...started("bash"), kind: "source", worker: null })).toMatchObject([
      { kind: "builtin", worker: "box" },
    ]);
  });

  test("cannot reword the question that guards a source tool", () => {
    const turn = openTurn();
    const { requestId } = turn.report(started("guarded"), requested()).at(-1);
    expect(turn.report(question("another"), question(requestId, "other"))).toEqual([]);
  });

  test("cannot get a source tool approved by a harmless question of its own", () => {
    const turn = openTurn();
    turn.report(question(), started("guarded"), requested());
    expect(turn.answer("q", { approved: true })).not.toContainEqual(dispatched);
  });

  test("cannot run a call twice, or swap its tool or input", () => {
    const turn = openTurn();
    turn.report(started("open"), requested());
    expect(turn.report(requested(), started("guarded"), requested())).toEqual([]);
    turn.write([result("succeeded")]);
    expect(turn.report(started("open"), requested())).toEqual([]);
  });

  test.for(["missing", "on_worker", "bash", "constructor"])(
    "cannot run %s on the source",
    (name) => {
      expect(openTurn("all").report(started(name), requested()).slice(2)).toMatchObject([
        {
          type: "tool.ended",
          status: "failed",
          output: expect.stringContaining(`no tool named ${name}`),
        },
      ]);
    },
  );

  test("cannot request or end a call that never started", () => {
    expect(openTurn().report(requested(), result("succeeded"))).toEqual([]);
  });

  test("cannot end another turn", () => {
    expect(openTurn().report(ended("another"))).toEqual([]);
  });

  test("cannot have it recorded that a source tool did not run, when it did", () => {
    const turn = openTurn();
    expect(turn.report(question(), started("open"), requested())).toContainEqual(dispatched);
    expect(turn.report(ended())[0]).toMatchObject({ callId: "c", output: interruptedOutput });
  });

  test("whatever it says, only unguarded source tools start, once, and each call ends once", async () => {
    const id = fc.constantFrom("a", "b", "c");
    const lie = fc.oneof(
      fc.tuple(fc.constantFrom("open", "guarded", "bash"), id).map((args) => started(...args)),
      id.map((callId) => requested(callId)),
      fc.tuple(fc.constantFrom("succeeded", "failed"), id).map((args) => result(...args)),
      fc.tuple(id, id).map((args) => question(...args)),
    );
    const lies = fc.array(lie, { maxLength: 30, size: "max" });
    const property = fc.property(fc.constantFrom("ask", "none"), lies, (approve, events) => {
      const log = openTurn(approve).report(...events, ended());
      for (const { callId, name } of log.filter(({ type }) => type === "tool.started")) {
        const of = (type) => log.filter((event) => event.type === type && event.callId === callId);
        expect(of("tool.ended")).toHaveLength(1);
        expect(of("tool.dispatched")).toHaveLength(
          name === "open" ? of("tool.requested").length : 0,
        );
        expect(of("tool.dispatched").length).toBeLessThan(2);
        if (name !== "bash") expect(of("tool.ended")[0].status).not.toBe("succeeded");
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

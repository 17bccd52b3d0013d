import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import type { ChatEvent } from "@farhand/core";
import type { EventBody } from "@farhand/core/chat";
import { describe, expect, test } from "vitest";
import { audit, type Violation } from "./chaos/audit.ts";
import { wrongCopies } from "./chaos/copies.ts";
import { missingFiles } from "./chaos/files.ts";
import type { Sighting } from "./chaos/model.ts";
import { type Plan, promptFor, textsOf } from "./chaos/plan.ts";
import { shortfalls } from "./chaos/report.ts";
import { faultsFor, schedule } from "./chaos/schedule.ts";
import type { Testimony } from "./chaos/watched-chat.ts";
import { auditWriters } from "./chaos/writers.ts";

test("a short run with every kind of fault passes", { timeout: 300_000 }, async ({ signal }) => {
  const main = fileURLToPath(new URL("chaos/main.ts", import.meta.url));
  const run = spawn(process.execPath, [main, "--seed=1", "--faults=40", "--chats=4"], { signal });
  const [stdout, stderr, [code]] = await Promise.all([
    text(run.stdout),
    text(run.stderr),
    once(run, "close"),
  ]);
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toContain("Faults: 40");
  expect(stdout).toMatch(/of which [1-9]\d* worked on in a new copy/);
  for (const { kind } of faultsFor("sqlite")) expect(stdout).toContain(` ${kind}\n`);
});

test("a seed decides the schedule", () => {
  const kinds = (seed: number) => schedule(seed, 200, faultsFor("sqlite")).map(({ kind }) => kind);
  expect(kinds(7)).toEqual(kinds(7));
  expect(kinds(7)).not.toEqual(kinds(8));
});

describe("the audit", () => {
  const token = "token0000001";
  const plan: Plan = { id: "first", rounds: [{ words: 2, calls: [] }] };
  const next: Plan = { ...plan, id: "second" };
  const [said = ""] = textsOf(plan);

  /** A completed turn with one call, and an aborted one whose request shows it in the history. */
  function soundRun() {
    const first: EventBody[] = [
      { type: "turn.started", text: promptFor(plan), approve: "all" },
      { type: "tool.started", callId: token, name: "a", input: {}, kind: "source", worker: null },
      { type: "tool.ended", callId: token, status: "succeeded", output: `done ${token}` },
      { type: "message.completed", messageId: "m", kind: "text", text: said },
      { type: "turn.ended", status: "completed", text: said },
    ];
    const second: EventBody[] = [
      { type: "turn.started", text: promptFor(next), approve: "all" },
      { type: "turn.ended", status: "aborted", text: "" },
    ];
    const log = [...first, ...second].map((body, index): ChatEvent => {
      const turnId = index < first.length ? "t1" : "t2";
      return { ...body, chatId: "c", turnId, seq: index + 1, at: 0 };
    });
    const testimony: Testimony = {
      chatId: "c",
      accepted: [{ turnId: "t1", seq: 1, text: promptFor(plan) }],
      seen: structuredClone(log.slice(0, 1)),
      streamed: new Map([["m", said]]),
      counted: [],
    };
    const request: Sighting = {
      planId: next.id,
      round: 0,
      prompts: [plan.id, next.id],
      whole: [plan.id],
      done: [token],
      unpaired: [],
    };
    const evidence = { chats: [{ testimony, log }], sightings: [request], ledger: [token] };
    const edit = (seq: number, change: object) => Object.assign(log[seq - 1] ?? {}, change);
    return { ...evidence, testimony, log, request, edit };
  }

  type Damage = (run: ReturnType<typeof soundRun>) => unknown;
  const cases: Record<string, [Violation["verdict"], Damage]> = {
    "an accepted prompt that is gone": [
      "lost commits",
      ({ testimony }) => testimony.accepted.push({ turnId: "t3", seq: 8, text: "x" }),
    ],
    "an event that changed after it was read": ["lost commits", ({ edit }) => edit(1, { at: 1 })],
    "an event that was read twice": [
      "lost commits",
      ({ testimony: { seen } }) => seen.push(...seen),
    ],
    "a counted answer that is not stored": [
      "lost commits",
      ({ testimony }) => testimony.counted.push({ requestId: "r", approved: true }),
    ],
    "other text than the model's": ["lost commits", ({ edit }) => edit(5, { text: "other" })],
    "other text than was streamed": [
      "lost commits",
      ({ testimony }) => testimony.streamed.set("m", said + said),
    ],
    "a turn missing from the history": ["lost commits", ({ request }) => request.whole.pop()],
    "an unpaired call": ["lost commits", ({ request }) => request.unpaired.push(token)],
    "a history from a stale cache": ["lost commits", ({ request }) => request.done.push("other")],
    "a result with no effect": ["lost commits", ({ ledger }) => ledger.pop()],
    "a call that ran twice": ["repeated tools", ({ ledger }) => ledger.push(token)],
    "a denied call that ran": ["repeated tools", ({ edit }) => edit(3, { status: "denied" })],
    "a prompt delivered twice": [
      "repeated tools",
      ({ sightings, request }) => sightings.push(request),
    ],
    "a prompt twice in a history": [
      "repeated tools",
      ({ request }) => request.prompts.push(plan.id),
    ],
    "a turn with no end": ["turns that never end", ({ log }) => log.pop()],
    "a turn with two ends": ["turns that never end", ({ log }) => log.push(...log.slice(-1))],
  };

  test("finds nothing in a sound run", () => {
    expect(audit(soundRun())).toEqual([]);
  });

  test.for(Object.entries(cases))("finds %s", ([, [verdict, damage]]) => {
    const run = soundRun();
    damage(run);
    expect(audit(run).map((violation) => violation.verdict)).toEqual([verdict]);
  });

  test("finds a commit under another source's lease, or under none", () => {
    const lease = (name: string | null) => ({ chatId: "c", owner: name && `host/1/${name}` });
    const commit = (name: string) => ({ chatId: "c", commitId: `${name}/1` });
    const sound = [commit("a"), lease("a"), commit("a"), lease(null), lease("b"), commit("b")];
    expect(auditWriters(sound)).toEqual({ commits: 3, handovers: 1, intrusions: [] });
    for (const late of [[commit("a")], [lease(null), commit("b")]]) {
      const writers = auditWriters([...sound, ...late]);
      expect(audit({ ...soundRun(), writers })).toMatchObject([{ verdict: "second writers" }]);
    }
  });

  test("finds a file that a moved chat's checkpoint had, and excuses a later one", () => {
    const command = (n: number, ...files: number[]) => {
      const [callId, output] = [`token000000${n}`, files.map((file) => `file000000${file}`).join()];
      return [
        { type: "tool.started", callId },
        { type: "tool.ended", callId, status: "succeeded", output },
      ];
    };
    const movedWith = (...files: number[]) =>
      [
        ...command(1, 1),
        { type: "turn.ended", turnId: "t" },
        ...command(2, 1, 2),
        { type: "checkpoint.saved", moment: { turnId: "t", at: "end" } },
        { type: "chat.placed" },
        ...command(3, 3, ...files),
      ].map((body, index) => ({ ...body, seq: index + 1 }));
    expect([...missingFiles(movedWith(1))]).toEqual([]);
    expect([...missingFiles(movedWith(2))]).toEqual([expect.stringContaining("file0000001")]);
  });

  test("finds a copy that is not the project as it was sent, or has another chat's file", () => {
    const seeing = (...outputs: string[]) => {
      const log = outputs.map((output) => ({
        type: "tool.ended",
        callId: token,
        status: "succeeded",
        output: `file0000001\n${output}`,
      }));
      return [...wrongCopies(log, ["old", "new"], new Set(["file0000002"]))];
    };
    expect(seeing("project new", "project new")).toEqual([]);
    expect(seeing("project torn")).toEqual([expect.stringContaining("as torn")]);
    expect(seeing("")).toEqual([expect.stringContaining("as nothing")]);
    expect(seeing("project old", "project new")).toEqual([expect.stringContaining("as new")]);
    expect(seeing("file0000002\nproject new")).toEqual([expect.stringContaining("another chat")]);
  });

  test("wants completed turns in proportion to the faults", () => {
    const faults = (length: number) => Array.from({ length }, () => "cut link");
    expect(shortfalls({ faults: faults(10), evidence: soundRun() })).toEqual([]);
    expect(shortfalls({ faults: faults(100), evidence: soundRun() })).toHaveLength(1);
  });
});

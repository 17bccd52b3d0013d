import { expect, test } from "vitest";
import { openAsks } from "./open-asks.ts";

const approval = { type: "approval.requested", turnId: "t", callId: "a", requestId: "r" };
const question = { type: "question.asked", turnId: "t", callId: "q" };
const open = [approval, question].reduce(openAsks, []);

test.for([
  [{ type: "approval.answered", requestId: "r" }, [question]],
  [{ type: "tool.ended", callId: "a" }, [question]],
  [{ type: "tool.ended", callId: "q" }, [approval]],
  [{ type: "turn.aborting", turnId: "t" }, []],
  [{ type: "turn.suspended", turnId: "t" }, []],
  [{ type: "turn.ended", turnId: "t" }, []],
])("%j closes what it settles", ([event, left]) => {
  expect(openAsks(open, event)).toEqual(left);
});

test("the end of a queued turn leaves the running turn's asks as they are", () => {
  expect(openAsks(open, { type: "turn.ended", turnId: "later", unstarted: true })).toBe(open);
});

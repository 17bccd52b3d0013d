import { reportLimits } from "@farhand/core";
import { turnReportSchema } from "@farhand/core/backend";
import { expect, test } from "vitest";
import { TurnTrail } from "./turn-trail.ts";

const started = (callId) => ({
  type: "tool.started",
  callId,
  name: "bash",
  subject: callId,
  input: {},
});
const ended = (callId, output = "") => ({
  type: "tool.ended",
  callId,
  status: "succeeded",
  output,
});
const after = (trail, n) => trail.reportAfter({ placement: 1, boot: "boot", n });

test("reports the calls and results that came after the source's last batch", () => {
  const trail = new TurnTrail("turn");
  trail.follow([started("seen"), ended("seen"), started("half seen"), started("still running")], 1);
  trail.follow([ended("half seen"), started("cut off"), started("never approved")], 2);
  trail.follow([{ type: "approval.requested", callId: "never approved" }], 3);

  expect(after(trail, 1).calls).toMatchObject([
    { subject: "half seen", result: { status: "succeeded" } },
    { subject: "cut off", result: undefined },
  ]);
});

test("stays within what a source accepts, however much the turn did", () => {
  const trail = new TurnTrail("turn");
  const long = "x".repeat(5000);
  for (let n = 1; n <= reportLimits.calls + 10; n++)
    trail.follow([started(`${n} ${long}`), ended(`${n} ${long}`, long)], n);

  expect(turnReportSchema.parse(after(trail, 4)).omitted).toBe(6);
});

import { expect, test } from "vitest";
import { Redaction } from "./redaction.ts";

const key = "sk-0123456789";
const redactionFor = (connection) => new Redaction({ model: { connection } });
const notice = (text) => ({ type: "notice", level: "error", text });
const line = (type, data) => `${JSON.stringify({ type, data })}\n`;

test.for([
  ["a notice", notice],
  ["a failed turn", (message) => ({ type: "turn.ended", error: { code: "model_auth", message } })],
  ["a failed sub-agent", (error) => ({ type: "subagent.ended", callId: "c", error })],
  ["a failed call", (output) => ({ type: "tool.ended", callId: "c", status: "failed", output })],
])("the key is taken out of %s", ([, event]) => {
  expect(redactionFor({ apiKey: key }).event(event(`${key} is bad: ${key}`))).toEqual(
    event("[redacted] is bad: [redacted]"),
  );
});

test("a header's token is taken out, even when it is quoted without its scheme", () => {
  const redaction = redactionFor({ headers: { authorization: `bearer ${key}` } });
  expect(redaction.event(notice(`Bad ${key}`))).toEqual(notice("Bad [redacted]"));
});

test("a secret that begins with another is taken out whole", () => {
  const redaction = redactionFor({ apiKey: key, headers: { signature: `${key}:private` } });
  expect(redaction.event(notice(`Bad ${key}:private`))).toEqual(notice("Bad [redacted]"));
});

test.for([undefined, { apiKey: "" }, { apiKey: "none" }])(
  "%j hides no ordinary word",
  (connection) => {
    expect(redactionFor(connection).event(notice("none found"))).toEqual(notice("none found"));
  },
);

test("only the log's failures change, never its conversation", () => {
  const log = (shown) =>
    line("user.message", { content: `${key} gave "success":false` }) +
    line("session.error", { message: shown }) +
    line("subagent.failed", { error: shown }) +
    line("tool.execution_complete", { success: false, error: { message: shown } });
  expect(redactionFor({ apiKey: key }).log(log(key))).toBe(log("[redacted]"));
});

test("a key that JSON escapes is taken out of the log", () => {
  const apiKey = String.raw`pass"word\123`;
  expect(redactionFor({ apiKey }).log(line("session.error", { message: apiKey }))).toBe(
    line("session.error", { message: "[redacted]" }),
  );
});

import { redactorFor } from "@farhand/core/definition";
import { expect, test } from "vitest";
import { redactEvent } from "./redact-event.ts";

const key = "sk-0123456789";
const redactionFor = (connection) => (event) => redactEvent(event, redactorFor(connection));
const notice = (text) => ({ type: "notice", level: "error", text });

test.for([
  ["a notice", notice],
  ["a failed turn", (message) => ({ type: "turn.ended", error: { code: "model_auth", message } })],
  ["a failed sub-agent", (error) => ({ type: "subagent.ended", callId: "c", error })],
  ["a failed call", (output) => ({ type: "tool.ended", callId: "c", status: "failed", output })],
])("the key is taken out of %s", ([, event]) => {
  expect(redactionFor({ apiKey: key })(event(`${key} is bad: ${key}`))).toEqual(
    event("[redacted] is bad: [redacted]"),
  );
});

test("a header's token is taken out, even when it is quoted without its scheme", () => {
  const redaction = redactionFor({ headers: { authorization: `bearer ${key}` } });
  expect(redaction(notice(`Bad ${key}`))).toEqual(notice("Bad [redacted]"));
});

test("a secret that begins with another is taken out whole", () => {
  const redaction = redactionFor({ apiKey: key, headers: { signature: `${key}:private` } });
  expect(redaction(notice(`Bad ${key}:private`))).toEqual(notice("Bad [redacted]"));
});

test.for([undefined, { apiKey: "" }, { apiKey: "none" }])(
  "%j hides no ordinary word",
  (connection) => {
    expect(redactionFor(connection)(notice("none found"))).toEqual(notice("none found"));
  },
);

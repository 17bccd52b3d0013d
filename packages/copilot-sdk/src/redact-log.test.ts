import { redactorFor } from "@farhand/core/definition";
import { expect, test } from "vitest";
import { redactLog } from "./redact-log.ts";

const key = "sk-0123456789";
const line = (type, data) => `${JSON.stringify({ type, data })}\n`;

test("only the log's failures change, never its conversation", () => {
  const log = (shown) =>
    line("user.message", { content: `${key} gave "success":false` }) +
    line("session.error", { message: shown }) +
    line("subagent.failed", { error: shown }) +
    line("tool.execution_complete", { success: false, error: { message: shown } });
  expect(redactLog(log(key), redactorFor({ apiKey: key }))).toBe(log("[redacted]"));
});

test("a key that JSON escapes is taken out of the log", () => {
  const apiKey = String.raw`pass"word\123`;
  expect(redactLog(line("session.error", { message: apiKey }), redactorFor({ apiKey }))).toBe(
    line("session.error", { message: "[redacted]" }),
  );
});

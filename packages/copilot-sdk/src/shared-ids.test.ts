import { systemClock } from "@farhand/core";
import { expect, test } from "vitest";
import { PreToolHook } from "./pre-tool-hook.ts";
import { SharedIds } from "./shared-ids.ts";

test("a call is denied if the runtime never reports the answer that it is from", async () => {
  const ids = new SharedIds({ ...systemClock, after: (_, then) => systemClock.after(0, then) });
  const hook = new PreToolHook({
    callsWith: (id, agentId) => ids.callsWith(id, agentId, new AbortController().signal),
  });

  expect(await hook.check({ toolName: "bash", toolCallId: "one" }, {})).toMatchObject({
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining("did not run"),
  });
});

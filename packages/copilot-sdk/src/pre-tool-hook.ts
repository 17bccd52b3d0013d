import { messageOf } from "@farhand/core";
import { sharedIdDenial } from "@farhand/core/backend";
import type { SessionHooks } from "@github/copilot-sdk";
import type { AskedCall } from "./shared-ids.ts";

type Hook = SessionHooks["onPreToolUse"];

export interface HookOptions {
  guard: Hook;
  /** All calls of an answer that have this id. Rejects if they are not known, as between turns. */
  callsWith: (id: string, agentId: string | undefined) => Promise<AskedCall[]>;
  runsOnSource: (toolName: string) => boolean;
}

/** Puts `guard` behind a check that each call is the one that the model made. Never throws. */
export function preToolHook({ guard, callsWith, runsOnSource }: HookOptions): Hook {
  const deny = (reason: string) =>
    ({ permissionDecision: "deny", permissionDecisionReason: reason }) as const;
  return async (call, invocation) => {
    try {
      const { toolCallId, agentId, toolName } = call;
      const calls = toolCallId === undefined ? [] : await callsWith(toolCallId, agentId);
      if (calls.length <= 1) return await guard?.(call, invocation);
      // The source takes each call's input from its start, and not from the runtime's request.
      if (!calls.every(({ name }) => name === toolName && runsOnSource(name)))
        return deny(sharedIdDenial);
      for (const { arguments: toolArgs } of calls) {
        const verdict = await guard?.({ ...call, toolArgs }, invocation);
        if (verdict?.permissionDecision === "deny") return deny(sharedIdDenial);
      }
      return undefined;
    } catch (error) {
      // The runtime lets a call through if its hook throws.
      return deny(messageOf(error));
    }
  };
}

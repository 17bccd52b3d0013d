import { type Json, messageOf, type TrustPolicy } from "@farhand/core";
import { toSessionPath } from "@farhand/session-fs";
import { fileCallOf, judgeCall, type PathPolicy } from "@farhand/workdirs";
import { compileTrust } from "@farhand/topology";
import type { SessionHooks } from "@github/copilot-sdk";
import type { CallQuestions } from "./call-questions.ts";

/** The runtime itself asks about every call of these, and `decidePermission` judges it then. */
const alwaysAsked = new Set(["bash", "view", "glob"]);

/**
 * The runtime's pre-tool hook. It sees every call, also a sub-agent's and those that never ask.
 * It says "ask" only where the runtime might not ask by itself.
 */
export function guardTools(
  trust: TrustPolicy | undefined,
  reach: PathPolicy,
  beforeTool: (() => Promise<void>) | undefined,
  approvesAll: () => boolean,
  questions: CallQuestions,
): SessionHooks["onPreToolUse"] {
  const denialOf = compileTrust(trust);
  const deny = (reason: string) =>
    ({ permissionDecision: "deny", permissionDecisionReason: reason }) as const;
  return async ({ toolName, toolArgs, toolCallId, agentId }) => {
    try {
      questions.note(agentId, toolCallId);
      const forbidden = denialOf({ toolName, input: (toolArgs ?? {}) as Json });
      if (forbidden !== undefined) return deny(forbidden);
      await beforeTool?.();
      if (approvesAll() || alwaysAsked.has(toolName)) return undefined;
      const { denial, question } = await judgeCall(toolName, toolArgs, reach);
      if (question) {
        const hookMessage = question.subject;
        questions.note(agentId, toolCallId, { toolName, toolArgs, hookMessage });
        if (toolCallId !== undefined && fileCallOf(toolName, toolArgs)?.action === "search")
          return undefined;
        return { permissionDecision: "ask", permissionDecisionReason: hookMessage };
      }
      return denial === undefined || isOnSessionFiles(toolName, toolArgs)
        ? undefined
        : deny(denial);
    } catch (error) {
      // The runtime lets a call through if its hook throws.
      return deny(messageOf(error));
    }
  };
}

/** They are outside every root, and on no disk. The runtime has rules of its own for them. */
function isOnSessionFiles(toolName: string, toolArgs: unknown): boolean {
  const { action, paths = [] } = fileCallOf(toolName, toolArgs) ?? {};
  return action !== undefined && paths.every((path) => toSessionPath(path) !== undefined);
}

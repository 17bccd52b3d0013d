import { type Chat, sharedIdDenial, type ToolGate, type Turn } from "@farhand/backend";
import { type Json, messageOf } from "@farhand/core";
import type { ApprovalQuestion } from "@farhand/core/backend";
import { RecentMap } from "@farhand/core/support";
import { toSessionPath } from "@farhand/session-fs";
import { fileCallOf, judgeCall } from "@farhand/workdirs";
import type { SessionHooks } from "@github/copilot-sdk";
import type { AskedCall } from "./shared-ids.ts";

type Hook = NonNullable<SessionHooks["onPreToolUse"]>;
type HookCall = Parameters<Hook>[0];
type Decision = Awaited<ReturnType<Hook>>;

interface HookOptions {
  chat: Chat;
  turn: Turn;
  gate: ToolGate;
  /** All calls of an answer that have this id. Rejects if they are not known. */
  callsWith: (id: string, agentId: string | undefined) => Promise<AskedCall[]>;
}

/** The runtime itself asks about every call of these, and they are judged then. */
const alwaysAsked = new Set(["bash", "view", "glob"]);

export const deny = (reason: string) =>
  ({ permissionDecision: "deny", permissionDecisionReason: reason }) as const;

const keyOf = (agentId?: string, toolCallId?: string) => JSON.stringify([agentId, toolCallId]);

/**
 * The runtime's pre-tool hook, for one turn. It sees every call, also a sub-agent's and those that
 * never ask. It does not ask the user itself, but has the runtime ask, so that the question outlives a crash.
 */
export class PreToolHook {
  readonly #options: HookOptions;
  readonly #questions = new RecentMap<string, ApprovalQuestion | undefined>(1000);

  constructor(options: HookOptions) {
    this.#options = options;
  }

  /** Never throws, since the runtime would then let the call through. */
  async check(call: HookCall): Promise<Decision> {
    const { chat, callsWith } = this.#options;
    const { toolCallId, agentId, toolName } = call;
    try {
      const calls = toolCallId === undefined ? [] : await callsWith(toolCallId, agentId);
      if (calls.length <= 1) return await this.#decide(call);
      // The source takes each call's input from its start, and not from the runtime's request.
      const tool = chat.tools.get(toolName);
      if (!tool || "call" in tool || calls.some(({ name }) => name !== toolName))
        return deny(sharedIdDenial);
      for (const { arguments: toolArgs } of calls) {
        const decision = await this.#decide({ ...call, toolArgs });
        if (decision?.permissionDecision === "deny") return deny(sharedIdDenial);
      }
      return undefined;
    } catch (error) {
      return deny(messageOf(error));
    }
  }

  /** The runtime asks about a search by its directory alone, and once for each path. This is the real question. */
  questionAbout(agentId?: string, toolCallId?: string): ApprovalQuestion | undefined {
    return this.#questions.get(keyOf(agentId, toolCallId));
  }

  /** It says "ask" only where the runtime might not ask by itself. */
  async #decide({ toolName: name, toolArgs, toolCallId, agentId }: HookCall): Promise<Decision> {
    const { chat, turn, gate } = this.#options;
    const key = keyOf(agentId, toolCallId);
    // A model may use an id again.
    this.#questions.set(key, undefined);
    const refused = await gate.screen({ name, input: (toolArgs ?? {}) as Json });
    if (refused) return deny(refused.output);
    if (turn.approve === "all" || alwaysAsked.has(name)) return undefined;
    const { denial, question } = await judgeCall(name, toolArgs, chat.paths);
    const { action, paths = [] } = fileCallOf(name, toolArgs) ?? {};
    if (question) {
      this.#questions.set(key, question);
      if (toolCallId !== undefined && action === "search") return undefined;
      return { permissionDecision: "ask", permissionDecisionReason: question.subject };
    }
    // The session's files are outside every root, and on no disk. The runtime has rules of its own for them.
    const isOnSessionFiles = paths.every((path) => toSessionPath(path) !== undefined);
    return denial === undefined || isOnSessionFiles ? undefined : deny(denial);
  }
}

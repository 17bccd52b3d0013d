import { RecentMap } from "@farhand/core/support";
import type { PermissionRequest } from "@github/copilot-sdk";

interface Question {
  toolName: string;
  toolArgs: unknown;
  /** Its subject. */
  hookMessage: string;
}

const keyOf = (agentId: string | undefined, toolCallId: string | undefined) =>
  JSON.stringify([agentId, toolCallId]);

/**
 * The runtime asks about a search by its directory alone, and once for each path. The pre-tool hook
 * sees the whole call, so it leaves the real question here, to be put in the place of those.
 */
export class CallQuestions {
  readonly #questions = new RecentMap<string, Question | undefined>(1000);

  /** Call it for every call, since a model may use an id again. */
  note(agentId: string | undefined, toolCallId: string | undefined, question?: Question): void {
    this.#questions.set(keyOf(agentId, toolCallId), question);
  }

  restate(agentId: string | undefined, request: PermissionRequest): PermissionRequest {
    if (request.kind !== "read" && request.kind !== "write") return request;
    const { toolCallId } = request;
    const question = this.#questions.get(keyOf(agentId, toolCallId));
    return question ? ({ kind: "hook", toolCallId, ...question } as PermissionRequest) : request;
  }
}

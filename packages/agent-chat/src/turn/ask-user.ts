import {
  type AgentDefinition,
  defineTool,
  FarhandError,
  type Json,
  type Question,
  type ToolResult,
} from "@farhand/core";
import { builtinToolsOf } from "@farhand/core/definition";
import { z } from "zod";

const input = z.object({
  question: z.string().describe("One question."),
  choices: z.array(z.string()).default([]).describe("Answers to choose from, if there are such."),
  allow_freeform: z.boolean().default(true).describe("Whether the user may give another answer."),
});

/**
 * Takes the place of the runtime's own `ask_user`, whose questions are not logged and so die with
 * it. The handler runs only when the question cannot be put to anybody.
 */
export const askUser = defineTool({
  name: "ask_user",
  description:
    "Asks the user a question, and waits for the answer. Use it for what only they can decide.",
  input,
  handler: () =>
    "The user is not available to answer. Use your best judgement, and say what you assumed.",
});

/** It counts as a built-in tool in the definition's lists. */
export function offersAskUser(definition: AgentDefinition): boolean {
  const builtins = builtinToolsOf(definition);
  const available = builtins?.["available-tools"]?.includes(askUser.name) ?? true;
  return available && !builtins?.["excluded-tools"]?.includes(askUser.name);
}

export function questionIn(callId: string, given: Json): Question | undefined {
  const { data } = input.safeParse(given);
  if (!data) return undefined;
  const { question, choices } = data;
  return { callId, question, choices, allowFreeform: data.allow_freeform || choices.length === 0 };
}

export function resultOfReply({ choices, allowFreeform }: Question, reply: string): ToolResult {
  if (choices.includes(reply)) return { status: "succeeded", output: `User selected: ${reply}` };
  if (allowFreeform) return { status: "succeeded", output: `User responded: ${reply}` };
  throw new FarhandError("invalid_input", `The reply must be one of: ${choices.join(", ")}.`);
}

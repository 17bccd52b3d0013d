import type { AgentDefinition } from "../definition/agent-definition.ts";
import type { Command } from "./chat-client.ts";
import type { ClientEvent } from "../chat/chat-event.ts";
import { FarhandError } from "../support/error.ts";
import { didYouMean } from "../support/near-miss.ts";
import type { Attachment } from "../chat/prompt.ts";
import type { Tool, ToolContext } from "../chat/tool.ts";
import type { TrustPolicy } from "../definition/trust-profile.ts";

/** What every back end does in the same way. */

/** What the owner of this machine gives chats, and allows them. */
export interface OwnerLimits {
  /**
   * The directories that chats may work in and file tools may reach; the first is the default.
   * Without it, a chat may choose any directory, and its file tools reach only that one.
   */
  roots?: string[];
  /** The tools that an agent may ask for with `kind: function`. */
  tools?: FunctionTool[];
  /** Applies to every chat, on top of its own profile. */
  trust?: TrustPolicy;
}

export type PromptCommand = Extract<Command, { type: "prompt" }>;

export type FunctionTool = Tool<ToolContext>;

/** The worker's tools that the definition asks for, by name. */
export function functionToolsFor(
  definition: AgentDefinition,
  registered: readonly FunctionTool[],
): Map<string, FunctionTool> {
  const names = definition.tools.flatMap((entry) => (entry.kind === "function" ? entry.name : []));
  return new Map(
    names.map((name) => {
      const tool = registered.find((candidate) => candidate.name === name);
      if (tool) return [name, tool];
      const known = registered.map((candidate) => candidate.name);
      const message = `The agent needs the function tool ${name}, which is not registered where the chat runs. Registered: ${known.join(", ") || "none"}.${didYouMean(name, known)}`;
      throw new FarhandError("not_found", message);
    }),
  );
}

export function instructionsOf({ instructions, additionalInstructions }: AgentDefinition): string {
  return [instructions, additionalInstructions].filter(Boolean).join("\n\n");
}

/** A prompt's text as the model gets it. */
export function withNotes(text: string, notes: readonly string[]): string {
  if (notes.length === 0) return text;
  return `<system_notification>\n${notes.join("\n\n")}\n</system_notification>\n\n${text}`;
}

/** The name comes from another machine, which may run another system. */
export function fileNameOf({ id, name }: Attachment): string {
  const safe = name.replace(/[^\p{L}\p{N}_.-]+/gu, "_").slice(-60);
  return `${id.slice(0, 8)}-${safe.toWellFormed()}`;
}

/** Applies `redact` to an event's error, if it reports one. */
export function redactEvent(event: ClientEvent, redact: (text: string) => string): ClientEvent {
  if (event.type === "notice") return { ...event, text: redact(event.text) };
  if (event.type === "turn.waiting") return { ...event, detail: redact(event.detail) };
  if (event.type === "turn.ended" && event.error) {
    return { ...event, error: { ...event.error, message: redact(event.error.message) } };
  }
  if (event.type === "subagent.ended" && event.error) {
    return { ...event, error: redact(event.error) };
  }
  if (event.type === "tool.ended" && event.status === "failed") {
    return { ...event, output: redact(event.output) };
  }
  return event;
}

export function shellCommandOf(toolName: string, input: unknown): string | undefined {
  const { command } = (input ?? {}) as { command?: unknown };
  return ["bash", "powershell"].includes(toolName) && typeof command === "string"
    ? command
    : undefined;
}

/** What a user is told of a reply that the model did not finish. */
export const cutReplies = {
  /** Services report a filter and the model's own refusal in the same way. */
  refused:
    "The reply was stopped by a content filter, or the model refused to go on. Reword the prompt, or pick another model.",
  tooLong: "The reply was cut off at the model's output limit.",
};
export type ReplyCut = keyof typeof cutReplies;

/** What cut a reply short, by the Copilot runtime's `assistant.usage` event, which comes at its end. */
export function cutOf(usage: {
  finishReason?: string;
  interactionType?: string;
}): ReplyCut | undefined {
  // A summary, for one, is made beside the conversation, and is no reply.
  if (/compaction|background|sampling/.test(usage.interactionType ?? "")) return undefined;
  if (usage.finishReason === "content_filter") return "refused";
  return usage.finishReason === "length" ? "tooLong" : undefined;
}

import { join } from "node:path";
import type {
  LanguageModelV4Message as Message,
  LanguageModelV4ToolResultOutput as Output,
} from "@ai-sdk/provider";
import type { ToolResult } from "@farhand/core";
import { interruptedOutput } from "@farhand/core/chat";
import type { CopilotModel } from "../api/catalogue.ts";
import { type AssistantEntry, callsOf, type Entry, type History } from "./history.ts";

/** The history as a model is given it. */

const interrupted: ToolResult = { status: "interrupted", output: interruptedOutput };
const unseen = "[An image, which this model cannot see.]";
const imageTokens = 1500;
/** On the safe side for code and English. Where it is not, an overflow is handled when it comes. */
const charactersPerToken = 3;

export function messagesFor(history: History, model: CopilotModel, spill: string): Message[] {
  const partsOf = (text: string, images: ToolResult["images"] = []) => [
    { type: "text" as const, text },
    ...images.map(({ mimeType: mediaType, data }) =>
      model.vision
        ? { type: "file" as const, mediaType, data: { type: "data" as const, data } }
        : { type: "text" as const, text: unseen },
    ),
  ];
  const outputOf = ({ status, output, images }: ToolResult): Output => {
    const value = output || "(no output)";
    if (images?.length) return { type: "content", value: partsOf(value, images) };
    return { type: status === "succeeded" ? "text" : "error-text", value };
  };

  const messages = history.entries.flatMap((entry): Message[] => {
    if (entry.type === "user") {
      const files = (entry.files ?? []).map((name) => `\n\nAttached file: ${join(spill, name)}`);
      return [{ role: "user", content: partsOf(entry.text + files.join(""), entry.images) }];
    }
    const content = contentFor(entry, model);
    const results = callsOf(entry).map(({ toolCallId, toolName }) => ({
      type: "tool-result" as const,
      toolCallId,
      toolName,
      output: outputOf(history.results.get(toolCallId) ?? interrupted),
    }));
    return [
      ...(content.length > 0 ? [{ role: "assistant" as const, content }] : []),
      ...(results.length > 0 ? [{ role: "tool" as const, content: results }] : []),
    ];
  });
  // Messages caches a prompt only as far as it is told to.
  const last = messages.at(-1);
  if (last) last.providerOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };
  return messages;
}

/** A model refuses another's reasoning and signatures. */
function contentFor({ model: author, content }: AssistantEntry, model: CopilotModel) {
  const said = content.filter((part) => part.type !== "text" || part.text.trim() !== "");
  if (said.every((part) => part.type === "reasoning")) return [];
  if (author === model.id) return said;
  return said
    .filter((part) => part.type !== "reasoning")
    .map((part) => ({ ...part, providerOptions: undefined }));
}

/** The model's last count, and a guess at what has come since. */
export function tokensIn({ entries, results }: History): number {
  const guess = (text: string, images: unknown[] = []) =>
    text.length / charactersPerToken + images.length * imageTokens;
  let tokens = 0;
  for (const entry of entries.toReversed()) {
    for (const { toolCallId } of callsOf(entry)) {
      const { output, images } = results.get(toolCallId) ?? interrupted;
      tokens += guess(output, images);
    }
    if (entry.type === "user") tokens += guess(entry.text, entry.images);
    else if (entry.tokens === undefined) tokens += guess(JSON.stringify(entry.content));
    else return tokens + entry.tokens;
  }
  return tokens;
}

/** An entry as plain text, for a summary. */
export function retell(entry: Entry, { results }: History, spill: string): string {
  if (entry.type === "user") {
    const files = (entry.files ?? []).map((name) => `[Attached file: ${join(spill, name)}]`);
    const images = (entry.images ?? []).map(() => "[An image]");
    return [`User: ${entry.text}`, ...files, ...images].join("\n");
  }
  const lines = entry.content.flatMap((part) => {
    if (part.type === "reasoning") return [];
    if (part.type === "text") return `Assistant: ${part.text}`;
    const { status, output } = results.get(part.toolCallId) ?? interrupted;
    return `Tool call: ${part.toolName} ${JSON.stringify(part.input)}\nResult (${status}): ${output}`;
  });
  return lines.join("\n");
}

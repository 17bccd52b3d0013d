import { globSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { jsonSchema } from "@farhand/core/support";
import type { ModelReply } from "@farhand/harness";
import { parse } from "yaml";
import { z } from "zod";

const callSchema = z.object({
  id: z.string(),
  function: z.object({ name: z.string(), arguments: z.string() }),
});
const messageSchema = z.object({
  role: z.enum(["system", "user", "assistant", "tool"]),
  content: z.string().optional(),
  tool_calls: z.array(callSchema).optional(),
});
const fileSchema = z.object({
  models: z.tuple([z.string()], z.string()),
  conversations: z.array(z.object({ messages: z.array(messageSchema) })).min(1),
});
type Message = z.infer<typeof messageSchema>;

export interface RecordedTurn {
  /** Null where the runtime was asked to compact the conversation. */
  prompt: string | null;
  replies: ModelReply[];
}

export interface Recording {
  model: string;
  turns: RecordedTurn[];
  calls: NonNullable<ModelReply["toolCalls"]>;
}

/** Every recording under `directory`, as `folder/file.yaml`. Throws if there is none. */
export function listRecordings(directory: string): string[] {
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`"${directory}" is not a directory. Run ./dev parity DIR with the recordings.`);
  const names = globSync("**/*.{yaml,yml}", { cwd: directory });
  if (names.length === 0) throw new Error(`There are no recordings in ${directory}.`);
  return names.map((name) => name.replaceAll(sep, "/")).sort();
}

/** What the user and the model said, as if in `workdir`. The recorded tool results are left out. */
export function readRecording(directory: string, name: string, workdir: string): Recording {
  const file = fileSchema.parse(parse(readFileSync(join(directory, name), "utf8")));
  // Conversations that open alike are stages of one, and the last is the fullest.
  const fullest = new Map(
    file.conversations.map(({ messages }) => [
      messages.find(({ role }) => role === "user")?.content,
      messages,
    ]),
  );
  const turns: RecordedTurn[] = [];
  for (const message of [...fullest.values()].flat()) {
    const { role, content = "" } = message;
    if (role === "assistant") turns.at(-1)?.replies.push(replyOf(message, workdir));
    if (role === "user")
      turns.push({ prompt: content === "${compaction_prompt}" ? null : content, replies: [] });
  }
  const calls = turns.flatMap(({ replies }) => replies.flatMap(({ toolCalls = [] }) => toolCalls));
  return { model: file.models[0], turns, calls };
}

function replyOf({ content, tool_calls }: Message, workdir: string): ModelReply {
  const fill = (_: string, value: unknown) =>
    typeof value === "string" ? value.replaceAll("${workdir}", () => workdir) : value;
  return {
    text: content,
    toolCalls: tool_calls?.map(({ id, function: { name, arguments: input } }) => ({
      id,
      name: name === "${shell}" ? "bash" : name,
      input: jsonSchema.parse(JSON.parse(input, fill)),
    })),
  };
}

import type { AvailableCommand, ToolCallContent } from "@agentclientprotocol/sdk/unstable";
import type { FarhandClient } from "@farhand/client";
import { describeGaps, describeNoChange, FarhandError } from "@farhand/core";
import { moveUsage, parseMove } from "../move-argument.ts";
import type { Choices } from "./choices.ts";
import type { Editor } from "./editor.ts";
import { diffsOfPatch, textBlock } from "./tool-content.ts";

interface Context {
  client: FarhandClient;
  editor: Editor;
  choices: Choices;
  /** The editor's directory. */
  cwd: string;
  /** The source is on another machine. */
  remote: boolean;
}

/** Those with no `run` start or end a turn, which is the session's work. */
interface SlashCommand extends AvailableCommand {
  run?: (argument: string, context: Context) => Promise<void>;
}

const commands: SlashCommand[] = [
  {
    name: "compact",
    description: "Summarise the chat, to free the model's context",
    input: { hint: "what to keep (optional)" },
  },
  { name: "stop", description: "Stop a turn that is running from before, or from elsewhere" },
  {
    name: "model",
    description: "Use a model that the picker does not list",
    input: { hint: "the model's id" },
    async run(id, { choices, editor }) {
      await choices.set("model", needed(id, "/model ID"));
      await editor.card(`The model is ${id} from the next turn.`, []);
    },
  },
  {
    name: "diff",
    description: "Show what the chat has changed, by its checkpoints",
    input: { hint: "a turn's number (optional)" },
    async run(turn, { client, editor }) {
      const { cwd } = await client.getChat(editor.sessionId);
      const changes = await client.changes(editor.sessionId, { turn });
      const { files } = changes;
      const content = files.flatMap(({ path, status, patch = "" }): ToolCallContent[] => {
        const diffs = diffsOfPatch(patch, cwd, path);
        return diffs.length > 0 ? diffs : [textBlock(`${path}: ${status}`)];
      });
      const gaps = describeGaps(changes);
      const count = `Files changed: ${files.length}${gaps.length > 0 ? ". That may not be all." : ""}`;
      const title = files.length === 0 ? describeNoChange(changes) : count;
      await editor.card(title, [...gaps.map((gap) => textBlock(gap)), ...content]);
    },
  },
  {
    name: "move",
    description: "Take the chat and its files to another worker",
    input: { hint: `${moveUsage}; . is this project` },
    async run(argument, { client, editor, cwd, remote }) {
      const request = parseMove(argument, remote ? undefined : cwd);
      const chat = await client.move(editor.sessionId, request);
      await editor.card(`The chat is on ${chat.worker ?? "this machine"}, in ${chat.cwd}.`, []);
    },
  },
];

export const availableCommands: AvailableCommand[] = commands.map(
  ({ name, description, input }) => ({ name, description, input }),
);

/** Undefined for any other text, such as a prompt that starts with a path. */
export function commandIn(text: string): (SlashCommand & { argument: string }) | undefined {
  const [, name, argument = ""] = /^\/(\w+)(?:\s(.*))?$/s.exec(text.trim()) ?? [];
  const command = commands.find((candidate) => candidate.name === name);
  return command && { ...command, argument: argument.trim() };
}

function needed(argument: string, usage: string): string {
  if (argument) return argument;
  throw new FarhandError("invalid_input", `Write it as ${usage}.`);
}

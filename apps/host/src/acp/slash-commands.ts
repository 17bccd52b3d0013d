import type { AvailableCommand, ToolCallContent } from "@agentclientprotocol/sdk/unstable";
import {
  type FarhandClient,
  hunksOf,
  parseApply,
  parseMove,
  parseSync,
  slashCommands,
} from "@farhand/client";
import { describeGaps, describeNoChange } from "@farhand/core/workdirs";
import { fromHere } from "../chat-settings.ts";
import { applyChat, type MergeReport, syncChat } from "../projects/merging.ts";
import { describeLive } from "../terminal/wording.ts";
import type { Choices } from "./choices.ts";
import type { Editor } from "./editor.ts";
import { diffBlocks, textBlock } from "./tool-content.ts";

interface Context {
  client: FarhandClient;
  editor: Editor;
  choices: Choices;
  /** The editor's directory. */
  cwd: string;
  /** The source is on another machine. */
  remote: boolean;
  server: string | undefined;
}

/** `turn`: the command is sent as a turn, which is the session's work. */
type Handler = "turn" | ((argument: string, context: Context) => Promise<void>);

export const commands = slashCommands<Handler>({
  compact: "turn",
  stop: (_, { client, editor }) => client.abort(editor.sessionId),
  async model(id, { choices, editor }) {
    if (id) await choices.set("model", id);
    await editor.card(`The model is ${choices.model}${id && " from the next turn"}.`, []);
  },
  async diff(turn, { client, editor }) {
    const { cwd } = await client.getChat(editor.sessionId);
    const changes = await client.changes(editor.sessionId, { turn });
    const { files } = changes;
    const content = files.flatMap(({ path, status, patch = "" }): ToolCallContent[] => {
      const diffs = diffBlocks(hunksOf(patch, path), cwd);
      return diffs.length > 0 ? diffs : [textBlock(`${path}: ${status}`)];
    });
    const gaps = describeGaps(changes);
    const count = `Files changed: ${files.length}${gaps.length > 0 ? ". That may not be all." : ""}`;
    const title = files.length === 0 ? describeNoChange(changes) : count;
    const notes = [...describeLive(changes), ...gaps].map((note) => textBlock(note));
    await editor.card(title, [...notes, ...content]);
  },
  async apply(argument, { editor, cwd, ...source }) {
    await showMerge(
      editor,
      "Apply",
      await applyChat(source, editor.sessionId, parseApply(argument), { cwd }),
    );
  },
  async sync(argument, { editor, cwd, ...source }) {
    const onWarning = (text: string) => void editor.card(text, []).catch(() => {});
    await showMerge(
      editor,
      "Sync",
      await syncChat(source, editor.sessionId, parseSync(argument), { cwd, onWarning }),
    );
  },
  async move(argument, { client, editor, cwd, remote }) {
    const request = fromHere(parseMove(argument), remote ? undefined : cwd);
    const chat = await client.move(editor.sessionId, request);
    await editor.card(`The chat is on ${chat.worker ?? "this machine"}, in ${chat.cwd}.`, []);
  },
});

function showMerge(editor: Editor, verb: string, { merged, lines }: MergeReport): Promise<void> {
  return editor.card(
    `${verb}: ${merged.outcome}`,
    lines.map(({ text }) => textBlock(text)),
  );
}

export const availableCommands: AvailableCommand[] = commands.map(
  ({ name, description, argumentHint: hint }) => ({
    name,
    description,
    input: hint ? { hint } : undefined,
  }),
);

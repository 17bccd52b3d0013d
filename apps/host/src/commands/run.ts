import { promptSchema } from "@farhand/core/chat";
import { parseWritten } from "@farhand/core/definition";
import {
  applySettings,
  type ChatOptions,
  checkProject,
  readAttachments,
  readSettings,
  workersFor,
} from "../chat-settings.ts";
import { advice } from "../command-line.ts";
import { connect } from "../connect.ts";
import { readDataFile } from "../data-file.ts";
import { hintForPlace } from "../projects/hints.ts";
import { NewChats } from "../projects/new-chats.ts";
import { askOnTerminal, canAsk } from "../terminal/asking.ts";
import { say } from "../terminal/output.ts";
import { readPrompt } from "../terminal/piped-prompt.ts";
import { withProgress } from "../terminal/progress.ts";
import { watchTurn } from "../watch-turn.ts";

interface RunOptions extends ChatOptions {
  stdin?: boolean;
  schema?: string;
  json?: boolean;
}

const nobodyToAsk =
  "With no terminal to ask on, a call that needs approval is denied. `--approve all` allows such calls.";

export async function run(prompt: string | undefined, options: RunOptions): Promise<void> {
  const [{ text, piped }, settings] = await Promise.all([
    readPrompt(prompt, options.stdin),
    readSettings(options, options.chat !== undefined),
    checkProject(options),
  ]);
  if (piped) askOnTerminal();
  const attachments = options.attach && (await readAttachments(options.attach));
  const outputSchema = options.schema === undefined ? undefined : await readSchema(options.schema);
  await using source = await connect(
    { ...options, staying: true, creating: options.chat === undefined },
    workersFor(settings, options.chat),
  );
  const { client } = source;

  const questions = canAsk();
  const approve = options.approve === "ask" && !questions ? "none" : options.approve;
  const ifDenied = approve === options.approve ? undefined : nobodyToAsk;
  const request = { text, approve, questions, attachments, outputSchema };
  const { json, attempts } = options;
  if (attempts !== undefined) {
    const { attempt } = await import("../attempts/command.ts");
    return await attempt({ source, settings, prompt: request, json }, attempts, ifDenied);
  }

  const before = options.chat === undefined ? undefined : await client.findChat(options.chat);
  const chat = await withProgress("Starting", (reports) =>
    before
      ? applySettings(client, settings, before)
      : new NewChats(source, settings, reports).create(),
  );
  const over = new AbortController();
  using _ = { [Symbol.dispose]: () => over.abort() };
  await watchTurn({
    client,
    secrets: source.secretsOf(chat, settings.agent),
    chat: before ?? chat,
    json,
    // Under `all` or `none`, only an earlier turn can ask for approval. With a `serve`, the command
    // that started that turn may still be there to answer, so this one's mode does not decide.
    approve: source.standalone ? approve : "ask",
    ifDenied,
    hint: before ? undefined : hintForPlace(source, settings, chat, over.signal),
    start: async () => (await client.send(chat.id, request)).id,
  });
  if (!json) say(advice(`Continue with: farhand run --chat ${chat.id} PROMPT`));
}

function readSchema(path: string) {
  return readDataFile(path, `The schema ${path}`, (value, what) =>
    parseWritten(promptSchema.shape.outputSchema, value, what),
  );
}

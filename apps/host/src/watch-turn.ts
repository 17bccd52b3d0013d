import type { ApprovalMode, ChatDetail, TurnStatus } from "@farhand/core";
import { advice } from "./command-line.ts";
import { Leaving } from "./leaving.ts";
import { followAlways, retrying } from "./retrying.ts";
import { childTitle } from "./terminal/answers.ts";
import { AskingChild } from "./terminal/asking-child.ts";
import { askApproval, askQuestion, canAsk } from "./terminal/asking.ts";
import { type Asked, OpenQuestions } from "./terminal/open-questions.ts";
import { jsonLine, print, printError, say } from "./terminal/output.ts";
import { Progress } from "./terminal/progress.ts";
import { TurnPrinter } from "./terminal/turn-printer.ts";
import { type Giver, VariableReminder } from "./variables.ts";

export interface Watch extends Giver {
  /** As it was before the turn began. */
  chat: ChatDetail;
  /** What this command does with an approval that reaches it. `ask` with no terminal leaves it open. */
  approve: ApprovalMode;
  json: boolean | undefined;
  /** Said after the turn, if it had a call denied. */
  ifDenied?: string;
  /** Called once the chat is being listened to. Returns the id of the turn to print. */
  start: () => Promise<string>;
}

/** Prints one turn until it ends, and sets the exit code by how. Ctrl-C stops the turn. */
export async function watchTurn(watch: Watch): Promise<TurnStatus | undefined> {
  const { client, chat, json } = watch;
  using cleanup = new DisposableStack();
  const leaving = cleanup.use(new Leaving(chat.id));
  const progress = cleanup.use(new Progress());
  let asking = false;
  const questions = cleanup.use(
    new OpenQuestions(async (asked, settled) => {
      asking = true;
      progress.hide();
      await put(watch, asked, settled).finally(() => (asking = false));
    }),
  );
  const after = chat.turn ? chat.turn.seq - 1 : chat.lastSeq;
  const opened = await client.follow(chat.id, after, leaving.signal);
  // JSON on the terminal shows progress by itself.
  const showProgress = (label: string | undefined) => {
    if (label && !asking && !(json && process.stdout.isTTY)) progress.show(label);
  };
  showProgress("Starting");
  const turnId = await watch.start();
  leaving.heedSignals(() => void client.abort(chat.id, turnId).catch(printError));

  const reminder = new VariableReminder(chat.id, watch);
  const printer = new TurnPrinter(chat.status === "running");
  let child: AskingChild | undefined;
  let denied = false;
  for await (const event of followAlways(client, chat.id, leaving.signal, { after, opened })) {
    progress.hide();
    if (event.type === "source.lost" || event.type === "source.found") {
      const isLost = event.type === "source.lost";
      leaving.noteSource(isLost);
      if (isLost) reminder.sourceLost();
      await printer.showSource(isLost);
      showProgress(printer.activity);
      continue;
    }
    if (event.type === "turn.waiting" && event.reason === "secret") await reminder.remind();
    const ours = event.turnId === turnId;
    if (ours || event.turnId === undefined || event.type === "turn.waiting") {
      await (json ? print(jsonLine(event)) : printer.show(event));
    }
    showProgress(printer.activity);
    questions.follow(event);
    // A turn with no calls waits for no child, and is spared the second stream.
    if (event.type === "tool.started") {
      const onChange = () => questions.followChild(child?.current);
      child ??= cleanup.use(new AskingChild(client, chat.id, onChange));
    }
    if (!("seq" in event) || event.seq >= chat.lastSeq) questions.ask();
    if (ours && event.type === "tool.ended") denied ||= event.status === "denied";
    if (ours && event.type === "turn.ended") {
      if (denied && watch.ifDenied) say(watch.ifDenied, "yellow");
      process.exitCode = event.status === "completed" ? 0 : 1;
      return event.status;
    }
  }
  return undefined;
}

async function put(
  { client, chat, approve }: Watch,
  asked: Asked,
  settled: AbortSignal,
): Promise<void> {
  const id = asked.chatId;
  const deliver = (send: () => Promise<unknown>) =>
    retrying(send, settled).catch((error: unknown) => {
      if (!settled.aborted) throw error;
    });
  if (id !== chat.id) say(childTitle(id), "bold");
  if (asked.type === "approval.requested" && (canAsk() || approve !== "ask")) {
    const answer =
      approve === "ask" ? await askApproval(asked, settled) : { approved: approve === "all" };
    if (answer && !settled.aborted) await deliver(() => client.answer(id, asked.requestId, answer));
  } else if (asked.type === "question.asked" && canAsk()) {
    const reply = await askQuestion(asked, settled);
    if (reply && !settled.aborted) await deliver(() => client.reply(id, asked.callId, reply));
  } else {
    const what =
      asked.type === "question.asked"
        ? `an answer to: ${asked.question}`
        : `approval of: ${asked.subject}`;
    say(
      `Waiting for ${what}\n${advice(`On a terminal, answer with: farhand attach ${id}`)}`,
      "yellow",
    );
  }
}

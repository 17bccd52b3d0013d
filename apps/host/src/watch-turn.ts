import { type ChatSecrets, type FarhandClient, followChat, resend } from "@farhand/client";
import type { ApprovalAnswer, ApprovalMode, ChatDetail, TurnStatus } from "@farhand/core";
import type { Ask } from "@farhand/core/chat";
import { advice } from "./command-line.ts";
import { Leaving } from "./leaving.ts";
import { hintAfterTurn } from "./projects/hints.ts";
import { answerIn, approvalAnswer, childTitle, hintFor } from "./terminal/answers.ts";
import { askUntilClear, canAsk, showAsk } from "./terminal/asking.ts";
import { jsonLine, print, printError, say } from "./terminal/output.ts";
import { Progress } from "./terminal/progress.ts";
import { TurnPrinter } from "./terminal/turn-printer.ts";

export interface Watch {
  client: FarhandClient;
  secrets: ChatSecrets;
  /** As it was before the turn began. */
  chat: ChatDetail;
  /** What this command does with an approval that reaches it. `ask` with no terminal leaves it open. */
  approve: ApprovalMode;
  json: boolean | undefined;
  /** Said after the turn, if it had a call denied. */
  ifDenied?: string;
  /** Said once it is known, if that is before the turn ends. */
  hint?: Promise<string | undefined>;
  /** Called once the chat is being listened to. Returns the id of the turn to print. */
  start: () => Promise<string>;
}

/** Prints one turn until it ends, and sets the exit code by how. Ctrl-C stops the turn. */
export async function watchTurn(watch: Watch): Promise<TurnStatus | undefined> {
  const { client, secrets, chat, json } = watch;
  using leaving = new Leaving(chat.id);
  using progress = new Progress();
  let asking = false;
  const onAsk = async (ask: Ask, withdrawn: AbortSignal) => {
    asking = true;
    progress.hide();
    await answerAsk(watch, ask, withdrawn).catch((error) => withdrawn.aborted || printError(error));
    asking = false;
  };
  const events = await followChat(client, chat, { signal: leaving.signal, secrets, onAsk });
  // JSON on the terminal shows progress by itself.
  const showProgress = (label: string | undefined) => {
    if (label && !asking && !(json && process.stdout.isTTY)) progress.show(label);
  };
  showProgress("Starting");
  const turnId = await watch.start();
  leaving.handleSignals(() => void client.abort(chat.id, turnId).catch(printError));

  const printer = new TurnPrinter(chat.status === "running");
  let [denied, hadCalls] = [false, false];
  let hint: string | undefined;
  /** It must not land in the middle of a question, or of a line of the answer. */
  const sayHint = (isLast = false) => {
    if (hint === undefined || leaving.signal.aborted) return;
    if (!isLast && (asking || printer.activity === undefined)) return;
    progress.hide();
    say(hint, "yellow");
    hint = undefined;
    showProgress(printer.activity);
  };
  void watch.hint?.then((text) => {
    hint = text;
    return sayHint();
  });
  for await (const event of events) {
    progress.hide();
    if (event.type === "source.lost" || event.type === "source.found") {
      leaving.noteSource(event.type === "source.lost");
      await printer.show(event);
    } else if ([turnId, undefined].includes(event.turnId) || event.type === "turn.waiting") {
      await (json ? print(jsonLine(event)) : printer.show(event));
    }
    if (!json) progress.report(printer.copying);
    sayHint(event.type === "turn.ended");
    showProgress(printer.activity);
    if (event.type === "tool.ended" && event.turnId === turnId)
      denied ||= event.status === "denied";
    hadCalls ||= event.type === "tool.started" && event.turnId === turnId;
    if (event.type === "turn.ended" && event.turnId === turnId) {
      progress.hide();
      if (denied && watch.ifDenied) say(watch.ifDenied, "yellow");
      process.exitCode = event.status === "completed" ? 0 : 1;
      if (chat.copy && hadCalls && !json) {
        progress.show("Collecting the changes");
        const next = await hintAfterTurn(client, chat.id, turnId, `farhand apply ${chat.id}`);
        progress.hide();
        if (next) say(advice(next), "reset");
      }
      return event.status;
    }
  }
  return undefined;
}

/** Resolves to what the user typed, if that was the answer to an approval. */
export async function answerAsk(
  { client, chat, approve }: Pick<Watch, "client" | "chat" | "approve">,
  ask: Ask,
  signal: AbortSignal,
): Promise<ApprovalAnswer | undefined> {
  const id = ask.chatId;
  if (id !== chat.id) say(childTitle(id), "bold");
  if (ask.type === "approval.requested" && approve !== "ask") {
    await resend(() => client.answer(id, ask.requestId, { approved: approve === "all" }), {
      signal,
    });
  } else if (canAsk()) {
    showAsk(ask);
    let typed = "";
    const understand = (line: string) => answerIn((typed = line), ask, client);
    const send = await askUntilClear(hintFor(ask), understand, signal);
    if (!send) return undefined;
    // The answer withdraws the ask, which may be heard of before the request has returned.
    await resend(send, { signal }).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
    if (ask.type === "approval.requested") return approvalAnswer(typed);
  } else {
    const what =
      "question" in ask ? `an answer to: ${ask.question}` : `approval of: ${ask.subject}`;
    const how = advice(`On a terminal, answer with: farhand attach ${id}`);
    say(`Waiting for ${what}\n${how}`, "yellow");
  }
  return undefined;
}

import { type ErrorCode, FarhandError, toErrorInfo } from "@farhand/core";
import type { Batch } from "@farhand/core/backend";
import type { ChatParts } from "../lifecycle/parts.ts";
import type { Step } from "../log/log.ts";
import { closeSession, endTurn, suspendTurn } from "./leave.ts";
import { commitAndAct } from "./open-turn.ts";
import type { OpenSession } from "./session.ts";

/** The ways for a session to end that mean that its worker is gone. */
const howGone: Partial<Record<ErrorCode, string>> = {
  session_lost: "stopped, or was restarted",
  drained: "was shut down",
  not_found: "was unpaired",
};

/** Commits what a session sends, for as long as it is the chat's. Never rejects. */
export async function receive(chat: ChatParts, session: OpenSession): Promise<void> {
  const { steps } = chat;
  let cause: unknown = new FarhandError("session_lost", "The chat client stopped.");
  try {
    for await (const batch of session.channel)
      await steps.run((step) => chat.session === session && take(chat, step, session, batch));
  } catch (error) {
    cause = error;
  }
  await steps.background((step) => chat.session === session && sessionEnded(chat, step, cause));
}

async function take(chat: ChatParts, step: Step, session: OpenSession, batch: Batch) {
  const { entries, appendix } = session.admit(batch, chat.life.turn);
  if (appendix) {
    await commitAndAct(chat, step, entries, appendix);
    session.channel.ack(batch.cursor);
  } else await step.append(entries);
}

function sessionEnded(chat: ChatParts, step: Step, cause: unknown): Promise<void> {
  const { turn, pool, worker } = chat.log.state;
  if (!turn) return closeSession(chat);
  const error = toErrorInfo(cause);
  const gone = howGone[error.code];
  if (pool && gone) {
    const planned = error.code === "drained";
    return suspendTurn(chat, step, `Worker ${worker} ${gone}.`, { planned });
  }
  return endTurn(chat, step, gone || error.code === "fenced" ? "interrupted" : "failed", error);
}

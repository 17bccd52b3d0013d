import type { PromptResponse } from "@agentclientprotocol/sdk/unstable";
import { type FarhandClient, resend } from "@farhand/client";
import { type EventOf, FarhandError, messageOf, type StreamEvent } from "@farhand/core";
import type { PromptRequest } from "@farhand/core/api";
import { type Ask, openAsks } from "@farhand/core/chat";
import { Wakeup, whenAborted } from "@farhand/core/support";
import { questionAnswer } from "../terminal/answers.ts";
import { askInForm, askPermission } from "./asking.ts";
import type { CallCards } from "./call-cards.ts";
import type { Choices } from "./choices.ts";
import type { Editor } from "./editor.ts";
import type { OwnTurns } from "./own-turns.ts";

interface AnsweringOptions {
  client: FarhandClient;
  editor: Editor;
  calls: CallCards;
  choices: Choices;
  turns: OwnTurns;
}

/** Gets a chat's approvals and questions answered in the editor, unless that happens elsewhere first. */
export function answering({ client, editor, calls, choices, turns }: AnsweringOptions) {
  const prompted = new Wakeup();
  let open: readonly Ask[] = [];
  /** The open questions that a prompt has answered already. */
  const replied = new WeakSet<Ask>();

  function follow(event: StreamEvent): void {
    open = openAsks(open, event);
  }

  /** Takes a prompt as the reply to the open question, and follows that turn. Undefined if there is none. */
  function replyWith(
    { text, attachments }: Pick<PromptRequest, "text" | "attachments">,
    stop: AbortSignal,
  ): Promise<PromptResponse> | undefined {
    prompted.wake();
    const asked = open.find((ask) => ask.type === "question.asked" && !replied.has(ask));
    if (asked?.type !== "question.asked") return undefined;
    const reply = attachments ? undefined : questionAnswer(asked, text.trim());
    if (reply === undefined) {
      const how = asked.allowFreeform
        ? "in text alone"
        : `with one of: ${asked.choices.join(", ")}`;
      const message = `The model has asked: ${asked.question} Answer ${how}. /stop ends its turn.`;
      throw new FarhandError("invalid_input", message);
    }
    replied.add(asked);
    return turns.run(asked.turnId, stop, async () => {
      replied.add(asked);
      await client.reply(asked.chatId, asked.callId, reply).catch((error: unknown) => {
        replied.delete(asked);
        throw error;
      });
    });
  }

  /** Puts an ask of the chat, or of a child, to the user. It never rejects. */
  async function put(asked: Ask, withdrawn: AbortSignal): Promise<void> {
    try {
      if (asked.chatId !== editor.sessionId) return await forChild(asked, withdrawn);
      await (asked.type === "question.asked"
        ? question(asked, withdrawn)
        : approval(asked, withdrawn));
    } catch (error) {
      if (withdrawn.aborted) return;
      await editor.notice("error", `The answer was not taken. ${messageOf(error)}`);
    }
  }

  /** A child's calls have no cards here. The next prompt goes to the parent, so it cannot answer a child's question. */
  async function forChild(asked: Ask, withdrawn: AbortSignal): Promise<void> {
    const { chatId } = asked;
    if (asked.type === "question.asked")
      return editor.notice(
        "warning",
        `Child chat ${chatId} asks: ${asked.question} Answer with: farhand attach ${chatId}`,
      );
    await editor.notice("info", `Child chat ${chatId} needs an approval.`);
    await approval({ ...asked, callId: undefined }, withdrawn);
  }

  async function approval(
    asked: EventOf<"approval.requested">,
    withdrawn: AbortSignal,
  ): Promise<void> {
    while (true) {
      const isOwn = turns.has(asked.turnId);
      const given =
        isOwn && choices.mode !== "ask"
          ? { approved: choices.mode === "all" }
          : await askPermission(editor, calls, asked, withdrawn);
      // No answer counts as a refusal only in the editor's own turn, and while the editor is there.
      // Otherwise it is asked again at its next prompt.
      const answer = given ?? (isOwn && !editor.hasGone ? { approved: false } : undefined);
      if (answer) {
        await resend(() => client.answer(asked.chatId, asked.requestId, answer), {
          signal: withdrawn,
        });
        return;
      }
      await prompted.wait(withdrawn);
    }
  }

  async function question(asked: EventOf<"question.asked">, withdrawn: AbortSignal): Promise<void> {
    const isOpen = () => !replied.has(asked) && !withdrawn.aborted;
    if (editor.capabilities.elicitation?.form && isOpen()) {
      const reply = await askInForm(editor, calls, asked, withdrawn);
      if (reply !== undefined) {
        await resend(() => client.reply(asked.chatId, asked.callId, reply), { signal: withdrawn });
        return;
      }
    }
    if (isOpen()) {
      await editor.notice("info", "Your next message answers the question. /stop ends the turn.");
      if (isOpen()) turns.release();
    }
    await whenAborted(withdrawn);
  }

  return { follow, replyWith, put };
}

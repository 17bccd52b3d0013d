import type { ChatSnapshot } from "@farhand/client";
import { type ReactNode, useEffect } from "react";
import type { Outgoing } from "../state/outbox.ts";
import { useSource } from "../state/source.ts";
import { useLive } from "../state/value.ts";
import { LongText } from "../text/long-text.tsx";
import { Empty } from "../ui/empty.tsx";
import { attempt } from "../ui/toasts.tsx";
import { useAction } from "../ui/use-action.tsx";

interface InFlightProps {
  chatId: string;
  chat: ChatSnapshot;
  /** Puts a prompt back in the message box, where there is one. */
  onEdit?: (prompt: Outgoing) => Promise<void>;
}

/** What follows the transcript: messages on their way, and what the turn is doing. */
export function InFlight({ chatId, chat, onEdit }: InFlightProps) {
  const { outbox } = useSource();
  const hasArrived = ({ id, seq = Infinity }: Outgoing) =>
    chat.lastSeq >= seq ||
    [...chat.queue, ...chat.steers].some((prompt) => prompt.id === id) ||
    chat.nodes.some(({ turnId }) => turnId === id);
  const prompts = useLive(outbox.prompts).filter((prompt) => prompt.chatId === chatId);
  const outgoing = prompts.filter((prompt) => !hasArrived(prompt));
  // A held-back prompt may have arrived all the same. It is dropped from the outbox, or it would be
  // offered again once its turn is off the chat's last page.
  const needless = prompts.find((prompt) => prompt.refusal && hasArrived(prompt))?.id;
  useEffect(() => {
    if (needless) attempt(outbox.discard(needless));
  }, [outbox, needless]);
  const { run, failure } = useAction();
  const edit = (prompt: Outgoing) =>
    onEdit && run(() => onEdit(prompt).then(() => outbox.discard(prompt.id)));
  return (
    <>
      {chat.loaded &&
        !chat.turn &&
        chat.nodes.length + chat.queue.length + outgoing.length === 0 && (
          <Empty title="No messages yet" />
        )}
      {chat.steers.map(({ id, text }) => (
        <Pending key={id} text={text}>
          The model gets this at its next step.
        </Pending>
      ))}
      {outgoing.map((prompt) => (
        <Pending key={prompt.id} text={prompt.text}>
          {prompt.refusal ? (
            <>
              <span className="bad" role="alert">
                {prompt.refusal}
              </span>
              <button className="link" onClick={() => outbox.retry(prompt)}>
                Send again
              </button>
              {onEdit && (
                <button className="link" onClick={() => edit(prompt)}>
                  Edit
                </button>
              )}
            </>
          ) : prompt.retried ? (
            <>
              <span>Not confirmed yet. It is kept, and goes when the source answers.</span>
              <button className="link" onClick={() => attempt(outbox.hold(prompt))}>
                Hold back
              </button>
            </>
          ) : (
            "Sending…"
          )}
        </Pending>
      ))}
      {failure}
      <div role="status" className="activity">
        <Activity chat={chat} />
      </div>
    </>
  );
}

function Pending({ text, children }: { text: string; children: ReactNode }) {
  return (
    <div className="message user pending">
      <LongText text={text} />
      <small>{children}</small>
    </div>
  );
}

function Activity({ chat: { turn, waiting, asks, connection } }: { chat: ChatSnapshot }) {
  // A prompt waits for its copy, or for a worker of its pool, before its turn starts.
  if (!turn && !waiting) return null;
  if (connection.state === "reconnecting") return "A turn was running when the connection dropped.";
  if (asks.length > 0 && waiting?.reason !== "worker") {
    return <span className="unseen">The agent needs an answer.</span>;
  }
  return (
    <>
      <span
        className={
          waiting?.reason === "copy" ? "spinner" : `dot ${waiting ? "waiting" : "running"}`
        }
      />
      {turn?.stopping && "Stopping… "}
      {waiting ? waiting.detail : !turn?.stopping && "Working"}
    </>
  );
}

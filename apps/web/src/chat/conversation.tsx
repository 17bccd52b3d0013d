import { type ChatSnapshot, type ChatView, watchAskingChild, workerOfAsk } from "@farhand/client";
import { useMemo } from "react";
import { Link } from "wouter";
import { useSource } from "../state/source.ts";
import { useDraft } from "../state/use-draft.ts";
import { useLive } from "../state/value.ts";
import { ChatContext } from "../transcript/chat-context.ts";
import { Transcript } from "../transcript/transcript.tsx";
import { attempt } from "../ui/toasts.tsx";
import { useStickToEnd } from "../ui/use-stick-to-end.ts";
import { Approval } from "./approval.tsx";
import { Composer } from "./composer.tsx";
import { Gone } from "./gone.tsx";
import { InFlight } from "./in-flight.tsx";
import { QuestionCard } from "./question.tsx";
import { Queue } from "./queue.tsx";
import { ShowingChanges } from "./turn-changes.tsx";
import { chatLink, copiedProject } from "./use-chat.ts";
import { useCommands } from "./use-commands.ts";

interface ConversationProps {
  chatId: string;
  view: ChatView;
  chat: ChatSnapshot;
  /** False in a tab of the workspace, which takes neither the focus nor the page's keys. */
  isMain: boolean;
}

/** A chat's transcript, and under it all the ways to take part. */
export function Conversation({ chatId, view, chat, isMain }: ConversationProps) {
  const { client, canWrite, outbox } = useSource();
  const { cwd, turn, connection } = chat;
  const context = useMemo(() => ({ chatId, cwd }), [chatId, cwd]);
  const scroll = useStickToEnd();
  const draft = useDraft(chatId);
  const readOnly = chat.chat?.readOnly;
  const commands = useCommands(chatId, copiedProject(chat), isMain);

  if (connection.state === "failed") {
    const { code, message } = connection.error ?? {};
    const reason = chat.loaded && code === "not_found" ? "It has been deleted." : message;
    return <Gone chatId={chatId} reason={reason} draft={draft} />;
  }
  return (
    <ChatContext value={context}>
      <ShowingChanges chatId={chatId} chat={chat} isShown={isMain}>
        <Transcript {...chat} loadEarlier={() => view.loadEarlier()} scroll={scroll}>
          <InFlight chatId={chatId} chat={chat} onEdit={draft.prepend} />
        </Transcript>
      </ShowingChanges>
      <div className="dock column">
        <OpenAsk chatId={chatId} chat={chat} hasKeys={isMain} />
        <Queue chatId={chatId} queue={chat.queue} />
        {readOnly && <p className="faint">This chat was imported only to be read.</p>}
        {canWrite && !readOnly && (
          <Composer
            draft={draft}
            commands={commands}
            placeholder={turn ? "Steer this turn, or queue the next" : "Write a message"}
            takesFocus={isMain}
            onSend={(prompt) => outbox.add(chatId, prompt).then(() => scroll.stick(true))}
            onMode={(mode) => attempt(outbox.tighten(chatId, mode))}
            onStop={turn ? () => attempt(client.abort(chatId, turn.id)) : undefined}
          />
        )}
      </div>
    </ChatContext>
  );
}

/** The approval or question that a chat waits on, or else a child chat's. `of` names the chat, where several are on show. */
export function OpenAsk(props: {
  chatId: string;
  chat: ChatSnapshot;
  hasKeys: boolean;
  of?: string;
}) {
  const { chatId, chat, hasKeys, of } = props;
  const { client } = useSource();
  const child = useLive(useMemo(() => watchAskingChild(client, chatId), [client, chatId]));
  const asker = chat.asks.length === 0 && child ? child : chat;
  const [ask] = asker.asks;
  if (!ask) return null;
  const label = (kind: string) => (of ? `${kind} of ${of}` : kind);
  const key = `${ask.chatId} ${ask.seq}`;
  return (
    <>
      {asker === child && <Link href={chatLink(ask.chatId)}>A child chat asks</Link>}
      {ask.type === "approval.requested" ? (
        <Approval
          key={key}
          label={label("Approval")}
          request={ask}
          worker={workerOfAsk(asker, ask)}
          more={asker.asks.length - 1}
          hasKeys={hasKeys}
        />
      ) : (
        <QuestionCard key={key} label={label("Question")} question={ask} />
      )}
    </>
  );
}

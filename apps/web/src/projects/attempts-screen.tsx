import type { ChatSnapshot } from "@farhand/client";
import type { ChatSummary } from "@farhand/core";
import { abbreviate, counted } from "@farhand/core/support";
import { describeGaps, describeNoChange } from "@farhand/core/workdirs";
import { type CSSProperties, useEffect, useMemo, useState } from "react";
import { Link } from "wouter";
import { File, filesAtOnce, filesOpen, Gap, useChanges } from "../chat/changes.tsx";
import { OpenAsk } from "../chat/conversation.tsx";
import { InFlight } from "../chat/in-flight.tsx";
import { latestCheckpoint } from "../chat/turn-changes.tsx";
import { chatLink, useChat } from "../chat/use-chat.ts";
import { merging } from "../state/panel.ts";
import { useSource } from "../state/source.ts";
import { useLive } from "../state/value.ts";
import { DiffStat, totalOf } from "../text/diff.tsx";
import { Markdown } from "../text/markdown.tsx";
import { ChatContext } from "../transcript/chat-context.ts";
import { ToolCard } from "../transcript/tool-card.tsx";
import { endings } from "../transcript/turn-end.tsx";
import { Empty } from "../ui/empty.tsx";
import { Place } from "../ui/place.tsx";
import { TopBar } from "../ui/top-bar.tsx";
import { Failure } from "../ui/use-action.tsx";
import { ProjectFacts } from "./project-facts.tsx";

/** The attempts at one task, a column each. A file has the same row in every column. */
export function AttemptsScreen({ group }: { group: string }) {
  const { client } = useSource();
  const list = useLive(useMemo(() => client.watchChats({ search: group }), [client, group]));
  const numberOf = (chat: ChatSummary) => chat.attempt?.number ?? 0;
  const chats = list.chats
    .filter(({ attempt }) => attempt?.group === group)
    .toSorted((a, b) => numberOf(a) - numberOf(b));
  const [pathsByChat, setPaths] = useState<Record<string, string[]>>({});
  const [count, setCount] = useState(filesAtOnce);
  const [opened, setOpened] = useState(new Map<string, boolean>());

  const paths = [...new Set(chats.flatMap(({ id }) => pathsByChat[id] ?? []))].toSorted();
  const rows = paths.slice(0, count).map((path, index) => {
    const open = opened.get(path) ?? index < filesOpen;
    return { path, open, onToggle: () => setOpened(new Map(opened).set(path, !open)) };
  });
  const [first] = chats;
  const about = first?.project && (
    <div className="whereabouts row">
      <ProjectFacts project={first.project} />
      <span>{counted(chats.length, "attempt")}</span>
    </div>
  );
  return (
    <div className="screen">
      <TopBar title={first?.title || "Attempts"} about={about} />
      {list.loaded && !first && <Empty title="These attempts have been deleted" />}
      {first && (
        <div className="attempts-scroll" role="region" aria-label="Attempts" tabIndex={0}>
          <div className="attempts" style={{ "--files": rows.length } as CSSProperties}>
            {chats.map((summary) => (
              <Attempt key={summary.id} summary={summary} rows={rows} setPaths={setPaths} />
            ))}
          </div>
          {paths.length > count && (
            <button className="link" onClick={() => setCount(count + filesAtOnce)}>
              Show more of the {paths.length.toLocaleString()} files
            </button>
          )}
        </div>
      )}
    </div>
  );
}

interface AttemptProps {
  summary: ChatSummary;
  rows: { path: string; open: boolean; onToggle: () => void }[];
  /** Each attempt puts the paths that it has changed there. */
  setPaths: (change: (all: Record<string, string[]>) => Record<string, string[]>) => void;
}

function Attempt({ summary, rows, setPaths }: AttemptProps) {
  const { canWrite } = useSource();
  const { id: chatId, attempt, project, copy, status, worker, pool } = summary;
  const { chat } = useChat(chatId);
  const hasRun = chat.nodes.some(({ type }) => type === "tool" || type === "turn-end");
  const version = hasRun ? `${latestCheckpoint(chat.checkpoints)} ${chat.turn?.id}` : undefined;
  const { value: diff, error, isLoading, refresh } = useChanges(chatId, "", version, "attempts");
  useEffect(() => {
    setPaths((all) => ({ ...all, [chatId]: diff?.files.map(({ path }) => path) ?? [] }));
  }, [setPaths, chatId, diff]);
  const files = new Map(diff?.files.map((file) => [file.path, file]));
  const gaps = diff ? describeGaps(diff) : [];
  const name = `Attempt ${attempt?.number}`;
  const { inputTokens = 0, outputTokens = 0 } = chat.usage;

  return (
    <section className="attempt" aria-label={name}>
      <header className="row">
        <h2>
          <Link href={chatLink(chatId)}>{name}</Link>
        </h2>
        <Place worker={worker ?? pool?.name ?? null} />
        <span className="spacer" />
        {canWrite && project && copy && (
          <button
            disabled={!hasRun}
            onClick={() =>
              merging.set({ kind: "apply", chatId, project, attempt: attempt?.number })
            }
          >
            Apply…
          </button>
        )}
      </header>
      <div className="attempt-state">
        <p className="attempt-facts row">
          {status !== "new" && status !== "running" && (
            <span className={`ending ${status}`}>{endings[status]}</span>
          )}
          {diff && diff.files.length > 0 && (
            <span>
              {counted(diff.files.length, "file")} <DiffStat {...totalOf(diff.files)} />
            </span>
          )}
          {inputTokens + outputTokens > 0 && (
            <span>
              {abbreviate(inputTokens)} in · {abbreviate(outputTokens)} out
            </span>
          )}
        </p>
        {chat.asks.length === 0 && <RunningCall chatId={chatId} chat={chat} />}
        <InFlight chatId={chatId} chat={chat} />
        <OpenAsk chatId={chatId} chat={chat} hasKeys={false} of={name} />
        {!chat.turn && <LastWord chat={chat} />}
        {[...new Set([...warningsOf(chat), ...gaps, ...(error ? [error] : [])])].map((gap) => (
          <Gap key={gap} text={gap} />
        ))}
        <p className="faint small">
          {isLoading ? (
            hasRun && "Reading the changes…"
          ) : (
            <>
              {diff?.files.length === 0 && `${describeNoChange(diff)} `}
              {(error || diff?.live || diff?.behind) && refresh}
            </>
          )}
        </p>
      </div>
      {rows.map(({ path, ...fold }) => {
        const file = files.get(path);
        if (file) return <File key={path} chatId={chatId} file={file} {...fold} />;
        return (
          <p key={path} className="untouched faint small">
            <span className="mono">{path}</span>{" "}
            {diff && !isLoading && gaps.length === 0
              ? "is not changed"
              : "may or may not be changed"}
          </p>
        );
      })}
    </section>
  );
}

/** The call that an attempt is busy with, such as its set-up, with what it prints. */
function RunningCall({
  chatId,
  chat: { turn, nodes, cwd },
}: {
  chatId: string;
  chat: ChatSnapshot;
}) {
  const context = useMemo(() => ({ chatId, cwd }), [chatId, cwd]);
  const call = nodes.findLast((node) => node.type === "tool");
  if (!turn || !call || call.result) return null;
  return (
    <ChatContext value={context}>
      <ToolCard key={call.callId} node={call} />
    </ChatContext>
  );
}

/** What went wrong since the last prompt, such as a set-up that failed. */
function warningsOf({ nodes }: ChatSnapshot): string[] {
  const prompt = nodes.findLastIndex((node) => node.type === "message" && node.role === "user");
  return nodes
    .slice(prompt + 1)
    .flatMap((node) => (node.type === "notice" && node.level !== "info" ? node.text : []));
}

/** Why the last turn failed, or else what the agent said at its end. */
function LastWord({ chat: { nodes } }: { chat: ChatSnapshot }) {
  const error = nodes.findLast((node) => node.type === "turn-end")?.error;
  if (error) return <Failure message={error.message} />;
  const last = nodes.findLast((node) => node.type === "message");
  if (last?.role !== "assistant") return null;
  return (
    <div className="last-word" tabIndex={0}>
      <Markdown text={last.text} />
    </div>
  );
}

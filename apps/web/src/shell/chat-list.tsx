import type { ChatFilter, ChatSummary } from "@farhand/core";
import { CornerDownRight, Search } from "lucide-react";
import { memo, useEffect, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useLocation } from "wouter";
import { chatLink } from "../chat/use-chat.ts";
import { Counts, ProjectFacts } from "../projects/project-facts.tsx";
import { drawerOpen, waitingChats } from "../state/panel.ts";
import { useSource } from "../state/source.ts";
import { useLive } from "../state/value.ts";
import { ageOf } from "../text/format.ts";
import { Near } from "../text/near.tsx";
import { endings } from "../transcript/turn-end.tsx";
import { legendOf, useKey } from "../ui/keys.ts";
import { Place } from "../ui/place.tsx";

const filters = [
  [undefined, "All"],
  ["running", "Running"],
  ["waiting", "Needs you"],
] as const;
const typingMs = 150;
/** To bring a row to the top, React moves each row above it. Among thousands, that takes seconds. */
const groupSize = 100;
const rowLines = 2.75;

export function ChatList() {
  const waiting = useLive(waitingChats);
  const { client } = useSource();
  const [path, navigate] = useLocation();
  const [typed, setTyped] = useState("");
  const [search, setSearch] = useState("");
  const [status, setStatus] = useState<ChatFilter["status"]>();
  useEffect(() => {
    const timer = setTimeout(() => setSearch(typed.trim()), typingMs);
    return () => clearTimeout(timer);
  }, [typed]);
  const view = useMemo(
    () => client.watchChats({ search: search || undefined, status }),
    [client, search, status],
  );
  const { chats, hasMore, loaded } = useLive(view);
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 30_000);
    return () => clearInterval(timer);
  }, []);

  const groups = Array.from({ length: Math.ceil(chats.length / groupSize) }, (_, index) =>
    chats.slice(index * groupSize, (index + 1) * groupSize),
  );

  const box = useRef<HTMLInputElement>(null);
  const current = chats.findIndex(({ id }) => chatLink(id) === path);
  const go = (index: number) => {
    if (chats[index]) navigate(chatLink(chats[index].id));
    drawerOpen.set(false);
  };
  useKey("search", () => {
    flushSync(() => drawerOpen.set(true));
    box.current?.select();
  });
  useKey("previous", () => go(current - 1));
  useKey("next", () => go(current + 1));

  return (
    <>
      <div className="search row">
        <Search />
        <input
          ref={box}
          type="search"
          aria-label="Search the chats"
          placeholder="Search"
          maxLength={200}
          onChange={({ target }) => setTyped(target.value)}
          onKeyDown={({ key }) => key === "Enter" && search === typed.trim() && go(0)}
        />
        {!typed && <kbd className="wide-only">{legendOf("search")}</kbd>}
      </div>
      <div className="filters">
        {filters.map(([value, label]) => (
          <button
            key={label}
            className="quiet"
            aria-pressed={status === value}
            onClick={() => setStatus(value)}
          >
            {label}
            {value === "waiting" && waiting > 0 && <span className="count">{waiting}</span>}
          </button>
        ))}
      </div>
      <div className="chat-list">
        <div role="list" aria-label="Chats">
          {groups.map((group, index) => (
            <Near key={index} eager={index === 0} letsGo lines={group.length * rowLines}>
              {group.map((chat) => (
                <Row
                  key={chat.id}
                  chat={chat}
                  isCurrent={chat === chats[current]}
                  age={ageOf(chat.updatedAt, now)}
                />
              ))}
            </Near>
          ))}
        </div>
        {hasMore && (
          <button className="link" onClick={() => view.loadMore()}>
            Older chats
          </button>
        )}
        {loaded && chats.length === 0 && !hasMore && (
          <p className="faint small">
            {search
              ? "No title, agent, worker, directory, project or branch has those words."
              : status
                ? "None at the moment."
                : "Chats show here, whether they start on this page, in a terminal or from a program."}
          </p>
        )}
      </div>
    </>
  );
}

function stateOf({ status, waiting }: ChatSummary): [text: string, dot: string] | undefined {
  if (status === "new" || status === "completed") return undefined;
  if (status !== "running") return [endings[status], status === "aborted" ? "" : "failed"];
  if (waiting?.reason === "approval") return ["Needs approval", "waiting"];
  if (waiting?.reason === "question") return ["Needs a reply", "waiting"];
  if (waiting?.reason === "copy") return ["Getting its copy", "running"];
  return waiting?.reason === "worker" ? ["Waits for a worker", ""] : ["Running", "running"];
}

const Row = memo(function Row(props: { chat: ChatSummary; isCurrent: boolean; age: string }) {
  const { id, title, worker, pool, agent, parentId, project, attempt, turn, lastSeq } = props.chat;
  const [state, dot] = stateOf(props.chat) ?? [];
  return (
    <div role="listitem">
      {/* A `Link` would be drawn again at each navigation. */}
      <a href={`#${chatLink(id)}`} aria-current={props.isCurrent && "page"}>
        <span className="chat-title row">
          {parentId && <CornerDownRight role="img" aria-hidden={false} aria-label="Child chat" />}
          <span className="clip">{title || "New chat"}</span>
          <small>{props.age}</small>
        </span>
        <span className="chat-about row">
          <Place worker={worker ?? pool?.name ?? null} />
          {state ? (
            <span className={`activity ${dot}`}>
              <span className={`dot ${dot}`} /> {state}
            </span>
          ) : (
            <span className="clip">{agent}</span>
          )}
          {attempt && (
            <span className="attempt-number">{`attempt ${attempt.number}/${attempt.of}`}</span>
          )}
        </span>
        {project && (
          <span className="chat-about row">
            <ProjectFacts project={project} />
            <Counts chatId={id} seq={turn?.seq ?? lastSeq} />
          </span>
        )}
      </a>
    </div>
  );
});

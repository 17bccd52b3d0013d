import type { ChatSnapshot } from "@farhand/client";
import { describePool } from "@farhand/core/chat";
import { ArrowRightLeft, FileDiff, ListChecks, PanelRight, Shrink, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { ProjectBar } from "../projects/project-bar.tsx";
import { hasUnseenTab, type Panel, panel } from "../state/panel.ts";
import { useSource, useWorkers } from "../state/source.ts";
import { useLive } from "../state/value.ts";
import { firstWords } from "../text/format.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { fieldOf } from "../ui/form.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { useKey } from "../ui/keys.ts";
import { Place } from "../ui/place.tsx";
import { TopBar } from "../ui/top-bar.tsx";
import { Conversation } from "./conversation.tsx";
import { DeleteDialog } from "./delete-dialog.tsx";
import { MoveDialog } from "./move-dialog.tsx";
import { SidePanel } from "./side-panel.tsx";
import { chatLink, copiedProject, useChat } from "./use-chat.ts";

export function ChatScreen({ chatId }: { chatId: string }) {
  const { client, canWrite } = useSource();
  const watched = useChat(chatId);
  const { chat } = watched;
  const [dialog, setDialog] = useState<"compact" | "move" | "delete">();
  const close = () => setDialog(undefined);
  const shown = useLive(panel);
  const isUnseen = useLive(hasUnseenTab);
  useKey("panel", () => panel.set(shown ? null : { tab: "plan" }));

  const opener = (tab: Panel["tab"]) => ({
    "aria-pressed": shown?.tab === tab,
    onClick: () => panel.set(shown?.tab === tab ? null : { tab }),
  });
  const compact = (form: FormData) =>
    client.send(chatId, { text: fieldOf(form, "hint"), compact: true });
  const canGoOn = canWrite && !chat.chat?.readOnly;
  const exists = chat.loaded && chat.connection.state !== "failed";
  const done = chat.todos?.filter(({ status }) => status === "done").length;
  const progress = chat.todos?.length ? `${done}/${chat.todos.length}` : "";
  const title = titleOf(chat);
  const project = copiedProject(chat);

  return (
    <div className="chat-screen">
      <div className="screen">
        <TopBar title={title} about={exists && <Whereabouts chat={chat} />}>
          {exists && (
            <div className="top-bar-buttons row">
              <button
                className="quiet"
                title="Plan and usage"
                aria-label={`Plan ${progress}`.trim()}
                {...opener("plan")}
              >
                <ListChecks />
                {progress}
              </button>
              <IconButton
                icon={FileDiff}
                label="Changes"
                className="wide-only"
                {...opener("changes")}
              />
              <IconButton
                icon={PanelRight}
                label="Workspace"
                className={isUnseen ? "flagged" : "wide-only"}
                {...opener("workspace")}
              />
              {canWrite && <span className="divider wide-only" />}
              {canGoOn && (
                <IconButton
                  icon={Shrink}
                  label="Compact"
                  className="wide-only"
                  onClick={() => setDialog("compact")}
                />
              )}
              {canGoOn && (
                <IconButton icon={ArrowRightLeft} label="Move" onClick={() => setDialog("move")} />
              )}
              {canWrite && (
                <IconButton icon={Trash2} label="Delete" onClick={() => setDialog("delete")} />
              )}
            </div>
          )}
        </TopBar>
        {exists && <ProjectBar chatId={chatId} chat={chat} canMerge={canGoOn} />}
        <Conversation {...watched} isMain />
      </div>
      {shown && exists && <SidePanel shown={shown} chatId={chatId} chat={chat} />}
      {dialog === "compact" && (
        <FormDialog title="Compact this chat" verb="Compact" action={compact} onClose={close}>
          <p>The model gets a summary in place of the chat so far. The transcript stays whole.</p>
          <input name="hint" aria-label="What to keep" placeholder="What to keep (optional)" />
        </FormDialog>
      )}
      {dialog === "move" && <MoveDialog chatId={chatId} chat={chat} onClose={close} />}
      {dialog === "delete" && (
        <DeleteDialog chatId={chatId} title={title} project={project} onClose={close} />
      )}
    </div>
  );
}

function titleOf({ chat, nodes, loaded }: ChatSnapshot): string {
  const first = nodes.find((node) => node.type === "message");
  return firstWords(chat?.title || first?.text || (loaded ? "New chat" : "Chat"));
}

function Whereabouts({ chat: { chat, worker, cwd } }: { chat: ChatSnapshot }) {
  const { workers, loaded } = useWorkers();
  const status = workers.find(({ name }) => name === worker);
  return (
    <div className="whereabouts row">
      <span className="wide-only">{chat?.definition.name} on</span>
      {(worker !== null || !chat?.pool) && <Place worker={worker} />}
      {loaded && worker !== null && !status?.online && (
        <span className="bad">{status ? "offline" : "unpaired"}</span>
      )}
      {chat?.pool && <span className="clip">{describePool(chat.pool)}</span>}
      <span className={chat?.copy ? "clip" : "clip mono"} title={cwd ?? undefined}>
        {chat?.copy ? "in a copy" : cwd?.replace(/^.+?([/\\][^/\\]+[/\\][^/\\]+)$/, "…$1")}
      </span>
      {chat?.parentId && <Link href={chatLink(chat.parentId)}>Parent chat</Link>}
    </div>
  );
}

import type { Entity, TabTarget } from "@farhand/core/api";
import { ArrowUpRight } from "lucide-react";
import { Link } from "wouter";
import { Conversation } from "../chat/conversation.tsx";
import { chatLink, useChat } from "../chat/use-chat.ts";
import { JsonText } from "../text/long-text.tsx";
import { OutsideLink } from "../text/outside-link.tsx";
import { Empty } from "../ui/empty.tsx";
import { Place } from "../ui/place.tsx";
import { EntityView } from "./entities.tsx";

interface TabBodyProps {
  target: TabTarget;
  entities: readonly Entity[];
  besideChat?: string;
}

export function TabBody({ target, entities, besideChat }: TabBodyProps) {
  switch (target.kind) {
    case "chat":
      if (target.chatId === besideChat) return <Empty title="This is the chat that you are in" />;
      return <ChatTab chatId={target.chatId} />;
    case "url":
      return (
        <Empty title={URL.parse(target.url)?.host ?? "A link"}>
          <code>{target.url}</code>
          An agent chose this address, so nothing is loaded from it until you open it.
          <OutsideLink href={target.url} className="button">
            Open in a new tab <ArrowUpRight />
          </OutsideLink>
        </Empty>
      );
    case "entity": {
      const entity = entities.find(({ entityId }) => entityId === target.entityId);
      if (!entity) return null;
      if (target.view === "main") return <EntityView entity={entity} />;
      return (
        <div className="sheet" tabIndex={0}>
          <JsonText value={entity.data} />
        </div>
      );
    }
  }
}

function ChatTab({ chatId }: { chatId: string }) {
  const watched = useChat(chatId);
  return (
    <div className="screen">
      <div className="whereabouts row">
        {watched.chat.loaded && <Place worker={watched.chat.worker} />}
        <Link href={chatLink(chatId)}>Open in full</Link>
      </div>
      <Conversation {...watched} isMain={false} />
    </div>
  );
}

import type { ChatSnapshot } from "@farhand/client";
import { X } from "lucide-react";
import { type Panel, panel } from "../state/panel.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { Workspace } from "../workspace/workspace.tsx";
import { Changes } from "./changes.tsx";
import { Plan } from "./plan.tsx";

const tabs = [
  ["plan", "Plan"],
  ["changes", "Changes"],
  ["workspace", "Workspace"],
] as const;

export function SidePanel(props: { shown: Panel; chatId: string; chat: ChatSnapshot }) {
  const { shown, chatId, chat } = props;
  return (
    <aside className={`side-panel ${shown.tab}`} aria-label="Side panel">
      <div className="side-panel-bar row">
        {tabs.map(([tab, label]) => (
          <button
            key={tab}
            className="quiet"
            aria-pressed={shown.tab === tab}
            onClick={() => panel.set({ tab })}
          >
            {label}
          </button>
        ))}
        <span className="spacer" />
        <IconButton icon={X} label="Close the panel" onClick={() => panel.set(null)} />
      </div>
      {shown.tab === "plan" && <Plan chat={chat} />}
      {shown.tab === "changes" && <Changes chatId={chatId} chat={chat} turnId={shown.turnId} />}
      {shown.tab === "workspace" && <Workspace besideChat={chatId} />}
    </aside>
  );
}

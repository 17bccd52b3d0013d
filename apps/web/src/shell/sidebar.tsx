import {
  Bell,
  Keyboard,
  LogOut,
  Monitor,
  Moon,
  PanelsTopLeft,
  Server,
  SquarePen,
  Sun,
} from "lucide-react";
import { type ReactNode, useLayoutEffect, useState } from "react";
import { Link, useLocation } from "wouter";
import { drawerOpen } from "../state/panel.ts";
import { useSource, useWorkers } from "../state/source.ts";
import { token } from "../state/token.ts";
import { useStored } from "../state/value.ts";
import { Dialog } from "../ui/dialog.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { type KeyName, keys, legendOf, useKey } from "../ui/keys.ts";
import { Brand } from "./brand.tsx";
import { ChatList } from "./chat-list.tsx";
import { useAttention } from "./use-attention.ts";

const connections = {
  connecting: ["Connecting", ""],
  live: ["Live", "online"],
  polling: ["Slowed: many tabs", "waiting"],
  reconnecting: ["Reconnecting", "failed"],
  failed: ["Disconnected", "failed"],
};

export function Sidebar() {
  const { canWrite } = useSource();
  const { workers, connection } = useWorkers();
  const [, navigate] = useLocation();
  const [showsKeys, showKeys] = useState(false);
  const { askToNotify } = useAttention();
  useKey("newChat", () => navigate("/"));
  useKey("help", () => showKeys(true));
  const [state, dot] = connections[connection.state];
  const online = workers.filter((worker) => worker.online).length;
  const isKnown = workers.length > 0 && dot !== "failed";

  return (
    <nav
      className="sidebar"
      aria-label="Main"
      onClick={({ target }) =>
        target instanceof Element && target.closest("a") && drawerOpen.set(false)
      }
      onKeyDown={({ key }) => key === "Escape" && drawerOpen.set(false)}
    >
      <div className="sidebar-head row">
        <Brand />
        {canWrite ? (
          <Link href="/" className="button" title={legendOf("newChat")}>
            <SquarePen /> New chat
          </Link>
        ) : (
          <span className="chip">Read-only</span>
        )}
      </div>
      <ChatList />
      <div className="sidebar-foot">
        <Destination href="/workers">
          <Server /> Workers
          {isKnown && <small>{`${online} of ${workers.length} online`}</small>}
        </Destination>
        <Destination href="/workspace">
          <PanelsTopLeft /> Workspace
        </Destination>
        <div className="sidebar-state row">
          <span className="activity spacer" role="status" aria-label="Connection">
            <span className={`dot ${dot}`} /> {state}
          </span>
          {askToNotify && (
            <IconButton
              icon={Bell}
              label="Notify me when a chat needs an answer"
              onClick={askToNotify}
            />
          )}
          <ThemeButton />
          <IconButton
            icon={Keyboard}
            label="Keys"
            className="wide-only"
            onClick={() => showKeys(true)}
          />
          <IconButton icon={LogOut} label="Sign out" onClick={() => token.set("")} />
        </div>
      </div>
      {showsKeys && (
        <Dialog title="Keys" onClose={() => showKeys(false)}>
          <dl className="facts">
            {Object.entries(keys).flatMap(([name, [, meaning]]) => [
              <dt key={meaning}>{meaning}</dt>,
              <dd key={name}>
                <kbd>{legendOf(name as KeyName)}</kbd>
              </dd>,
            ])}
          </dl>
        </Dialog>
      )}
    </nav>
  );
}

function Destination({ href, children }: { href: string; children: ReactNode }) {
  const [path] = useLocation();
  return (
    <Link href={href} className="destination row" aria-current={path === href && "page"}>
      {children}
    </Link>
  );
}

const themes = {
  system: { icon: Monitor, next: "light" },
  light: { icon: Sun, next: "dark" },
  dark: { icon: Moon, next: "system" },
} as const;

function ThemeButton() {
  const [theme, setTheme] = useStored<keyof typeof themes>("theme", "system");
  useLayoutEffect(() => void (document.documentElement.dataset.theme = theme), [theme]);
  const { icon, next } = themes[theme];
  return <IconButton icon={icon} label={`Theme: ${theme}`} onClick={() => setTheme(next)} />;
}

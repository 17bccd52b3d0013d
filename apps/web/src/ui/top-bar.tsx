import { Menu } from "lucide-react";
import type { ReactNode } from "react";
import { drawerOpen, waitingChats } from "../state/panel.ts";
import { useLive } from "../state/value.ts";
import { IconButton } from "./icon-button.tsx";

export function TopBar(props: { title: string; about?: ReactNode; children?: ReactNode }) {
  return (
    <header className="top-bar row">
      <IconButton
        icon={Menu}
        label="Show the chats"
        className={useLive(waitingChats) > 0 ? "narrow-only flagged" : "narrow-only"}
        onClick={() => drawerOpen.set(true)}
      />
      <div className="top-bar-title">
        <h1 className="clip">{props.title}</h1>
        {props.about}
      </div>
      {props.children}
    </header>
  );
}

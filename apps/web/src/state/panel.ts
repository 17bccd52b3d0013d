import type { ApplyOptions, Merged, Project, SyncOptions } from "@farhand/core/workdirs";
import { createValue } from "./value.ts";

/** What the panel beside a chat shows. Changes are those of one turn, or of all. */
export type Panel = { tab: "plan" | "workspace" } | { tab: "changes"; turnId?: string };

/** The apply or sync whose dialog is open. Once it has run, it has `merged` and the `options` that gave that. */
export interface MergeShown {
  kind: "apply" | "sync";
  chatId: string;
  project: Project;
  /** Its number, where several are on show. */
  attempt?: number;
  options?: ApplyOptions & SyncOptions;
  merged?: Merged;
}

export const merging = createValue<MergeShown | null>(null);
export const panel = createValue<Panel | null>(null);
/** An agent has opened a tab since the workspace was last on show. */
export const hasUnseenTab = createValue(false);
/** How many chats need an answer. */
export const waitingChats = createValue(0);
/** On a narrow screen, whether the list of chats covers the page. */
export const drawerOpen = createValue(false);

/** Whether there is room for the panel beside the chat, rather than over it. As in the styles. */
export const isWide = (): boolean => matchMedia("(min-width: 1100px)").matches;
export const isTouch = (): boolean => matchMedia("(pointer: coarse)").matches;

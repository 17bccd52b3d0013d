import { setMaxListeners } from "node:events";
import type { Chats } from "@farhand/agent-chat";
import {
  type Clock,
  FarhandError,
  type Logger,
  messageOf,
  type RecordStore,
  silentLogger,
  systemClock,
  type Tool,
} from "@farhand/core";
import type { ToolsetKind } from "@farhand/core/definition";
import { sleep } from "@farhand/core/support";
import { agentSessionTools } from "./agent-session.ts";
import { ChatTrees } from "./chat-trees.ts";
import { type AgentRegistry, childChats } from "./child-chats.ts";
import { completionNotices } from "./completion-notices.ts";
import { currentSession } from "./current-session.ts";
import { Entities } from "./entities.ts";
import { Layout } from "./layout.ts";
import type { ChildLimits } from "./limits.ts";
import { builtInShortcuts, type Shortcut } from "./shortcuts.ts";
import { WorkspaceChanges } from "./workspace-changes.ts";
import { workspaceEntityTools } from "./workspace-entity.ts";
import { workspaceGuiTools } from "./workspace-gui.ts";

export interface ToolsetsOptions {
  chats: Chats;
  records: RecordStore;
  /** The definitions that a child may have instead of its parent's. */
  agents?: AgentRegistry;
  /** More actions on entities, by name. One with a built-in's name replaces it. */
  shortcuts?: Record<string, Shortcut>;
  childLimits?: ChildLimits;
  /** Whether to take up, in the background, what other processes left. Default true. */
  resume?: boolean;
  clock?: Clock;
  logger?: Logger;
}

export interface Toolsets extends AsyncDisposable {
  readonly toolsets: Record<ToolsetKind, Tool[]>;
  readonly entities: Entities;
  readonly layout: Layout;
  /** Ends the background work and every `watch`. Call it before `chats` and `records` close. */
  close(): Promise<void>;
}

const resumeEveryMs = 5000;
const sweepEveryMs = 60 * 60_000;

export function createToolsets(options: ToolsetsOptions): Toolsets {
  const { chats, records, agents, resume = true } = options;
  const { clock = systemClock, logger = silentLogger } = options;
  const closing = new AbortController();
  const closed = closing.signal;
  setMaxListeners(0, closed);

  const host = { chats, records, clock, logger, closed };
  const changes = new WorkspaceChanges(clock, closed);
  const entities = new Entities(host, changes);
  const layout = new Layout(host, entities, changes);
  const trees = new ChatTrees(host, chats, options.childLimits);
  const children = childChats({ chats, trees, clock, agents });
  const notices = completionNotices({ ...host, trees, children });
  const shortcuts = { ...builtInShortcuts(children), ...options.shortcuts };

  async function repeat(what: string, everyMs: number, work: () => Promise<void>): Promise<void> {
    while (resume && !closed.aborted) {
      await work().catch((error: unknown) => {
        if (!closed.aborted) logger.warn(`Could not ${what}.`, { error: messageOf(error) });
      });
      await sleep(clock, everyMs, closed).catch(() => {});
    }
  }
  const upkeep = Promise.all([
    repeat("resume completion notices", resumeEveryMs, () => notices.resume()),
    repeat("forget deleted chats", sweepEveryMs, () => trees.sweep(closed)),
  ]);

  async function close(): Promise<void> {
    closing.abort(new FarhandError("closed", "The toolsets were closed."));
    await upkeep;
    await notices.settled();
  }

  return {
    toolsets: {
      "current-session": currentSession,
      "agent-session": agentSessionTools({ chats, clock, trees, children, notices }),
      "workspace-entity": workspaceEntityTools(entities),
      "workspace-gui": workspaceGuiTools({ entities, layout, trees, shortcuts }),
    },
    entities,
    layout,
    close,
    [Symbol.asyncDispose]: close,
  };
}

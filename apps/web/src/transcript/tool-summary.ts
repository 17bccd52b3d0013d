import type { CallView } from "@farhand/client";
import type { CallAction, ToolNode } from "@farhand/core";
import { argumentOf } from "@farhand/core/chat";
import {
  Box,
  CircleStop,
  Eye,
  FilePen,
  FilePlus,
  FileText,
  GitFork,
  Globe,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestion,
  PanelRight,
  Search,
  SquareTerminal,
  Wrench,
} from "lucide-react";

const looks: Record<CallAction, { icon: LucideIcon; verb?: string; isProse?: true }> = {
  run: { icon: SquareTerminal, verb: "Run" },
  check: { icon: Eye, verb: "Check" },
  stop: { icon: CircleStop, verb: "Stop" },
  read: { icon: FileText, verb: "Read" },
  search: { icon: Search, verb: "Search" },
  create: { icon: FilePlus, verb: "Create" },
  edit: { icon: FilePen, verb: "Edit" },
  fetch: { icon: Globe, verb: "Fetch" },
  plan: { icon: ListChecks, verb: "Track", isProse: true },
  delegate: { icon: GitFork, verb: "Delegate", isProse: true },
  ask: { icon: MessageCircleQuestion, verb: "Ask", isProse: true },
  other: { icon: Wrench },
};

/** The page's own words for the tools of the source's toolsets. */
const toolsetLooks = new Map<string, (typeof looks)[CallAction]>([
  ["open_tab", { icon: PanelRight, verb: "Open a tab", isProse: true }],
  ["entity_invoke_shortcut", { icon: PanelRight, verb: "Entity action" }],
  ["agent_session_create", { icon: GitFork, verb: "Start a child chat", isProse: true }],
  ["workspaces_entity_get", { icon: Box, verb: "Read entities" }],
  ["workspaces_entity_update", { icon: Box, verb: "Update entities" }],
]);

export function summarise({ kind, input }: ToolNode, { action, subject, name }: CallView) {
  const { icon, verb, isProse } = (kind === "source" && toolsetLooks.get(name)) || looks[action];
  const firstText = () =>
    Object.keys(input ?? {})
      .map((key) => argumentOf(input, key))
      .find(Boolean);
  return {
    icon,
    verb: verb ?? name,
    subject: subject || (!verb && firstText()) || "",
    isCode: !isProse,
  };
}

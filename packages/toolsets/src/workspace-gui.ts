import { defineTool, FarhandError, type SourceToolContext, type Tool } from "@farhand/core";
import type { TabTarget } from "@farhand/core/api";
import { z } from "zod";
import type { ChatTrees } from "./chat-trees.ts";
import type { Entities } from "./entities.ts";
import { entityIdSchema, noSuchEntity } from "./entity.ts";
import type { Layout } from "./layout.ts";
import { toolsetLimits } from "./limits.ts";
import type { Shortcut } from "./shortcuts.ts";

const paneId = z.string().toLowerCase();

const openTabSchema = z.object({
  target: z.enum(["entity", "url", "chat"]),
  entity_id: entityIdSchema.optional().describe("For the target entity."),
  url: z.string().optional().describe("For the target url: http or https."),
  chat_id: z.string().optional().describe('For the target chat: "." or a descendant\'s id.'),
  title: z.string().max(toolsetLimits.titleLength).optional(),
  focus: z.boolean().default(true),
});

/** The tools behind `kind: workspace-gui`. */
export function workspaceGuiTools(parts: {
  entities: Entities;
  layout: Layout;
  trees: ChatTrees;
  shortcuts: Record<string, Shortcut>;
}): Tool[] {
  const { entities, layout, trees, shortcuts } = parts;

  async function targetOf(
    input: z.infer<typeof openTabSchema>,
    { chatId }: SourceToolContext,
  ): Promise<TabTarget> {
    const field = ({ entity: "entity_id", url: "url", chat: "chat_id" } as const)[input.target];
    const value = input[field];
    if (value === undefined) {
      throw new FarhandError("invalid_input", `The target ${input.target} needs ${field}.`);
    }
    switch (input.target) {
      case "entity":
        return { kind: "entity", entityId: value, view: "main" };
      case "url":
        return { kind: "url", url: value };
      case "chat":
        return { kind: "chat", chatId: (await trees.get(chatId, value)).id };
    }
  }

  return [
    defineTool({
      name: "workspace_list",
      description: "Lists the open panes. Each shows a workspace entity, and holds tabs.",
      async handler() {
        const { panes, selectedPaneId } = await layout.read();
        return {
          workspaces: panes.map(({ entityId, title }) => ({
            workspace_entity_id: entityId,
            title,
            is_selected: entityId === selectedPaneId,
          })),
        };
      },
    }),
    defineTool({
      name: "tab_list",
      description: "Lists the tabs of a pane.",
      input: z.object({
        workspace_entity_id: paneId.optional().describe("Default: the selected pane."),
      }),
      async handler({ workspace_entity_id: id }) {
        const { panes, selectedPaneId } = await layout.read();
        const pane = panes.find(({ entityId }) => entityId === (id ?? selectedPaneId));
        if (pane) {
          const tabs = pane.tabs.map(({ id: tab_id, title }) => {
            return { tab_id, title, is_active: tab_id === pane.activeTabId };
          });
          return { tabs };
        }
        if (id === undefined) return { tabs: [] };
        throw new FarhandError("not_found", `No pane ${id} is open. See workspace_list.`);
      },
    }),
    defineTool({
      name: "workspace_close",
      description: "Closes a pane with its tabs, if it is open. Its entity stays.",
      input: z.object({ workspace_entity_id: paneId }),
      handler: async (input) => ({ closed: await layout.closePane(input.workspace_entity_id) }),
    }),
    defineTool({
      name: "tab_close",
      description: "Closes a tab, if it is open.",
      input: z.object({ tab_id: z.string() }),
      handler: async ({ tab_id }) => ({ closed: await layout.closeTab(tab_id) }),
    }),
    defineTool({
      name: "open_tab",
      description:
        "Shows the user an entity, a web page or a chat, in a tab of the selected pane. A tab that already shows it is used again.",
      input: openTabSchema,
      handler: async (input, context) => ({
        tab_id: await layout.openTab(await targetOf(input, context), input),
      }),
    }),
    defineTool({
      name: "entity_invoke_shortcut",
      description: [
        "Runs an action on an entity.",
        ...Object.entries(shortcuts).map(([name, { description }]) => `${name}: ${description}`),
      ].join("\n"),
      input: z.object({ entity_id: entityIdSchema, shortcut: z.enum(Object.keys(shortcuts)) }),
      async handler({ entity_id, shortcut }, context) {
        const entity = await entities.get(entity_id);
        if (!entity) throw noSuchEntity(entity_id);
        return (
          (await shortcuts[shortcut]?.run(entity, { ...context, entities, layout })) ?? "Done."
        );
      },
    }),
  ];
}

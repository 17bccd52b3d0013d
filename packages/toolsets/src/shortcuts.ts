import { messageOf, type SourceToolContext } from "@farhand/core";
import type { Entity } from "@farhand/core/api";
import type { ChildChats } from "./child-chats.ts";
import type { Entities } from "./entities.ts";
import { titleOf } from "./entity.ts";
import type { Layout } from "./layout.ts";

export interface ShortcutContext extends SourceToolContext {
  entities: Entities;
  layout: Layout;
}

/** An action on an entity, which a model runs with `entity_invoke_shortcut`. */
export interface Shortcut {
  /** For the model. */
  description: string;
  /** What it returns or throws reaches the model, as from a tool's handler. */
  run: (entity: Entity, context: ShortcutContext) => unknown;
}

export function builtInShortcuts(children: ChildChats): Record<string, Shortcut> {
  return {
    Open: {
      description: "Opens a workspace entity as a pane, and any other in a tab.",
      async run({ entityId, data }, { layout }) {
        if (!data["entity-types"]?.includes("workspace")) {
          return { tab_id: await layout.openTab({ kind: "entity", entityId, view: "main" }) };
        }
        await layout.openPane(entityId);
        return { workspace_entity_id: entityId };
      },
    },
    Json: {
      description: "Opens the entity's JSON in a tab.",
      run: async ({ entityId }, { layout }) => ({
        tab_id: await layout.openTab({ kind: "entity", entityId, view: "json" }),
      }),
    },
    Delete: {
      description: "Deletes the entity, and closes its tabs and pane.",
      async run({ entityId, concurrencyTag }, { entities, chatId }) {
        const change = { mode: "replace", entityId, concurrencyTag, data: null } as const;
        await entities.update([change], { comment: "The Delete shortcut.", chatId });
        return { deleted: entityId };
      },
    },
    StartAgentSession: {
      description: "Starts a child chat that is given the entity, and opens it in a tab.",
      async run(entity, context) {
        const message = `Work on the workspace entity ${entity.entityId}. Its data:\n\n${JSON.stringify(entity.data)}`;
        const chatId = await children.create(context, { message });
        // The child runs by now, so the model must learn its id even if the pane is full.
        const tab = await context.layout
          .openTab({ kind: "chat", chatId }, { title: titleOf(entity) })
          .then(
            (tab_id) => ({ tab_id }),
            (error: unknown) => ({ tab_error: messageOf(error) }),
          );
        return { session_id: chatId, ...tab };
      },
    },
  };
}

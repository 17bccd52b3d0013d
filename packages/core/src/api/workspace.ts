import { z } from "zod";
import { type Json, jsonSchema } from "../support/json.ts";

/** What the workspace toolsets keep, as readers get it. All of its text may come from a model. */

export const tabTargetSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("entity"), entityId: z.string(), view: z.enum(["main", "json"]) }),
  z.object({ kind: z.literal("url"), url: z.string() }),
  z.object({ kind: z.literal("chat"), chatId: z.string() }),
]);
export type TabTarget = z.infer<typeof tabTargetSchema>;

const tabSchema = z.object({ id: z.string(), title: z.string(), target: tabTargetSchema });
export type Tab = z.infer<typeof tabSchema>;

const paneSchema = z.object({
  /** The entity of type `workspace` that the pane shows. */
  entityId: z.string(),
  title: z.string(),
  tabs: z.array(tabSchema),
  activeTabId: z.string().nullable(),
});
export type Pane = z.infer<typeof paneSchema>;

export const layoutSchema = z.object({
  panes: z.array(paneSchema).default(() => []),
  selectedPaneId: z.string().nullable().default(null),
});
export type LayoutState = z.infer<typeof layoutSchema>;

export type EntityData = { name?: string; title?: string; "entity-types"?: string[] } & {
  [key: string]: Json | undefined;
};

export const entitySchema = z.object({
  entityId: z.string(),
  /** New with each change, and never used again, even if the entity is deleted and added anew. */
  concurrencyTag: z.string(),
  modifiedTime: z.string(),
  /** Shared by the entities that one update changed, as are `comment` and `chatId`. */
  changeId: z.string(),
  comment: z.string(),
  chatId: z.string().nullable(),
  data: z.record(z.string(), jsonSchema) as z.ZodType<EntityData>,
});
export type Entity = z.infer<typeof entitySchema>;

export type { Entity, EntityData, LayoutState, Pane, Tab, TabTarget } from "@farhand/core/api";
export { type AgentRegistry, registeredOrigin } from "./child-chats.ts";
export type { Entities, EntityChange, EntityUpdate } from "./entities.ts";
export type { Layout } from "./layout.ts";
export { type ChildLimits, toolsetLimits } from "./limits.ts";
export type { Shortcut, ShortcutContext } from "./shortcuts.ts";
export { createToolsets, type Toolsets, type ToolsetsOptions } from "./toolsets.ts";

export { type AgentRegistry, registeredOrigin } from "./child-chats.ts";
export { currentSession } from "./current-session.ts";
export type { Entities, EntityChange, EntityUpdate } from "./entities.ts";
export type { Entity, EntityData } from "./entity.ts";
export type { Layout, LayoutState, Pane, Tab, TabTarget } from "./layout.ts";
export { type ChildLimits, toolsetLimits } from "./limits.ts";
export type { Shortcut, ShortcutContext } from "./shortcuts.ts";
export { createToolsets, type Toolsets, type ToolsetsOptions } from "./toolsets.ts";

import { isDeepStrictEqual } from "node:util";
import { FarhandError } from "@farhand/core";
import {
  type Entity,
  layoutSchema,
  type LayoutState,
  type Pane,
  type TabTarget,
} from "@farhand/core/api";
import { ignoring, parseOrThrow, Serial } from "@farhand/core/support";
import { z } from "zod";
import type { Entities } from "./entities.ts";
import { entityIdSchema, noSuchEntity, titleOf } from "./entity.ts";
import { toolsetLimits } from "./limits.ts";
import { type RecordHost, storedValue } from "./stored-value.ts";
import type { WorkspaceChanges } from "./workspace-changes.ts";

/** Kept as the parser writes it out, so that a browser cannot read it as anything else. */
const webUrlSchema = z
  .string()
  .refine((text) => {
    const url = URL.parse(text);
    return url !== null && /^https?:$/.test(url.protocol) && !url.username && !url.password;
  }, "expected an http:// or https:// URL, with no user name or password")
  .transform((text) => new URL(text).href)
  .pipe(z.string().max(toolsetLimits.urlLength));

const targetSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("entity"), entityId: entityIdSchema, view: z.enum(["main", "json"]) }),
  z.object({ kind: z.literal("url"), url: webUrlSchema }),
  z.object({ kind: z.literal("chat"), chatId: z.string().max(512) }),
]);

/** The workspace entity whose pane takes a tab that is opened while there is no pane. */
const defaultWorkspaceId = "00000000-0000-4000-8000-000000000001";

/** The panes and tabs of a store. Those of an entity that has been deleted are gone with it. */
export class Layout {
  readonly #entities: Entities;
  readonly #changes: WorkspaceChanges;
  readonly #stored;
  readonly #writes = new Serial();

  constructor(host: RecordHost, entities: Entities, changes: WorkspaceChanges) {
    this.#entities = entities;
    this.#changes = changes;
    this.#stored = storedValue(host, "workspace", "layout", layoutSchema);
  }

  async read(): Promise<LayoutState> {
    const value = await this.#stored.read();
    settle(value, await this.#entitiesById());
    return value;
  }

  /** The layout now, and after each change. It ends when `signal` aborts or the toolsets close. */
  watch(signal?: AbortSignal): AsyncGenerator<LayoutState, void> {
    return this.#changes.follow(() => this.read(), signal);
  }

  /** Selects the entity's pane, which is opened if need be. */
  async openPane(entityId: string): Promise<void> {
    await this.#change((state, entities) => selectPane(state, entityIn(entities, entityId)));
  }

  /** Closes the pane with its tabs, and leaves its entity. False if it was not open. */
  closePane(entityId: string): Promise<boolean> {
    return this.#change((state) => remove(state.panes, (pane) => pane.entityId === entityId));
  }

  /** Returns the id of the tab, in the selected pane. One with the same target is used again. */
  async openTab(given: TabTarget, options: { title?: string; focus?: boolean } = {}) {
    const target = parseOrThrow(targetSchema, given, "The tab's target");
    const title = options.title?.slice(0, toolsetLimits.titleLength).toWellFormed();
    return this.#change(async (state, entities): Promise<string> => {
      const fallback = defaultTitle(target, entities);
      const pane =
        state.panes.find(({ entityId }) => entityId === state.selectedPaneId) ??
        selectPane(state, await this.#defaultWorkspace());
      let tab = pane.tabs.find((open) => isDeepStrictEqual(open.target, target));
      if (!tab) {
        if (pane.tabs.length >= toolsetLimits.tabsPerPane) {
          const message = `A pane holds at most ${toolsetLimits.tabsPerPane} tabs. Close one.`;
          throw new FarhandError("limit_exceeded", message);
        }
        tab = { id: crypto.randomUUID(), title: fallback, target };
        pane.tabs.push(tab);
      }
      tab.title = title || tab.title;
      if (options.focus ?? true) pane.activeTabId = tab.id;
      return tab.id;
    });
  }

  /** Selects the tab, and its pane. False if it is not open. */
  selectTab(tabId: string): Promise<boolean> {
    return this.#change((state) => {
      const pane = state.panes.find(({ tabs }) => tabs.some(({ id }) => id === tabId));
      if (!pane) return false;
      pane.activeTabId = tabId;
      state.selectedPaneId = pane.entityId;
      return true;
    });
  }

  /** False if it was not open. */
  closeTab(tabId: string): Promise<boolean> {
    return this.#change(({ panes }) =>
      panes.some(({ tabs }) => remove(tabs, ({ id }) => id === tabId)),
    );
  }

  async #change<R>(
    edit: (state: LayoutState, entities: Map<string, Entity>) => R | Promise<R>,
  ): Promise<R> {
    const result = await this.#writes.run(() =>
      this.#stored.change(async (state) => {
        const entities = await this.#entitiesById();
        settle(state, entities);
        const edited = await edit(state, entities);
        keepSelection(state);
        return edited;
      }),
    );
    this.#changes.announce();
    return result;
  }

  async #entitiesById(): Promise<Map<string, Entity>> {
    return new Map((await this.#entities.list()).map((entity) => [entity.entityId, entity]));
  }

  async #defaultWorkspace(): Promise<Entity> {
    const data = { title: "Workspace", "entity-types": ["workspace"] };
    const change = { mode: "replace", entityId: defaultWorkspaceId, data } as const;
    await this.#entities.update([change], { comment: "A first pane." }).catch(ignoring("conflict"));
    return entityIn(await this.#entitiesById(), defaultWorkspaceId);
  }
}

/** Brings the layout into line with the entities, which are stored apart from it. */
function settle(state: LayoutState, entities: Map<string, Entity>): void {
  state.panes = state.panes.flatMap((pane) => {
    const entity = entities.get(pane.entityId);
    const tabs = pane.tabs.filter(
      ({ target }) => target.kind !== "entity" || entities.has(target.entityId),
    );
    return entity ? { ...pane, title: titleOf(entity), tabs } : [];
  });
  keepSelection(state);
}

function keepSelection(state: LayoutState): void {
  if (!state.panes.some(({ entityId }) => entityId === state.selectedPaneId)) {
    state.selectedPaneId = state.panes.at(-1)?.entityId ?? null;
  }
  for (const pane of state.panes) {
    if (pane.tabs.some(({ id }) => id === pane.activeTabId)) continue;
    pane.activeTabId = pane.tabs.at(-1)?.id ?? null;
  }
}

function selectPane(state: LayoutState, entity: Entity): Pane {
  const { entityId } = entity;
  state.selectedPaneId = entityId;
  const open = state.panes.find((pane) => pane.entityId === entityId);
  if (open) return open;
  if (state.panes.length >= toolsetLimits.panes) {
    const message = `At most ${toolsetLimits.panes} panes are open at once. Close one.`;
    throw new FarhandError("limit_exceeded", message);
  }
  const pane = { entityId, title: titleOf(entity), tabs: [], activeTabId: null };
  state.panes.push(pane);
  return pane;
}

function entityIn(entities: Map<string, Entity>, id: string): Entity {
  const entity = entities.get(id);
  if (!entity) throw noSuchEntity(id);
  return entity;
}

function defaultTitle(target: TabTarget, entities: Map<string, Entity>): string {
  if (target.kind === "chat") return "Chat";
  if (target.kind === "url") return new URL(target.url).host.slice(0, toolsetLimits.titleLength);
  const entity = entityIn(entities, target.entityId);
  return target.view === "json" ? `${titleOf(entity)} (JSON)` : titleOf(entity);
}

function remove<T>(items: T[], matches: (item: T) => boolean): boolean {
  const index = items.findIndex(matches);
  if (index >= 0) items.splice(index, 1);
  return index >= 0;
}

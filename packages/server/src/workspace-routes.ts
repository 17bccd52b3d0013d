import { FarhandError } from "@farhand/core";
import { entitySchema, layoutSchema, tabTargetSchema } from "@farhand/core/api";
import { z } from "zod";
import type { ApiSource } from "./api-source.ts";
import { type Route, route } from "./route.ts";

export function workspaceRoutes({ entities, layout }: ApiSource): Route[] {
  return [
    route("GET /workspace", {
      name: "readWorkspace",
      summary: "Reads the entities, and the layout of panes and tabs",
    }).json(z.object({ layout: layoutSchema, entities: z.array(entitySchema) }), async () => ({
      layout: await layout.read(),
      entities: await entities.list(),
    })),

    route("POST /workspace/panes/:entityId/select", {
      name: "selectPane",
      summary: "Selects an entity's pane, which is opened if need be",
    }).done(({ params }) => layout.openPane(params.entityId)),

    route("DELETE /workspace/panes/:entityId", {
      name: "closePane",
      summary: "Closes a pane if it is open, and keeps its entity",
    }).done(({ params }) => layout.closePane(params.entityId)),

    route("POST /workspace/tabs", {
      name: "openTab",
      summary: "Opens a tab in the selected pane. One with the same target is used again",
      body: z.strictObject({ target: tabTargetSchema, title: z.string().optional() }),
    }).json(z.object({ id: z.string() }), async ({ body: { target, title } }) => ({
      id: await layout.openTab(target, { title }),
    })),

    route("POST /workspace/tabs/:tabId/select", {
      name: "selectTab",
      summary: "Selects a tab, and its pane",
    }).done(async ({ params: { tabId } }) => {
      if (!(await layout.selectTab(tabId)))
        throw new FarhandError("not_found", `Tab ${tabId} is not open.`);
    }),

    route("DELETE /workspace/tabs/:tabId", {
      name: "closeTab",
      summary: "Closes a tab if it is open",
    }).done(({ params }) => layout.closeTab(params.tabId)),
  ];
}

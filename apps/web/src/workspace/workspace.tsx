import type { Entity, Tab } from "@farhand/core/api";
import { Box, Braces, Globe, MessageSquare, X } from "lucide-react";
import { useEffect, useState } from "react";
import { hasUnseenTab } from "../state/panel.ts";
import { useSource, useWorkspace } from "../state/source.ts";
import { useLive } from "../state/value.ts";
import { Empty } from "../ui/empty.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { attempt } from "../ui/toasts.tsx";
import { EntityList, EntityView } from "./entities.tsx";
import { TabBody } from "./tab-body.tsx";

/** What this tab shows in place of the source's selection. It holds until the layout changes. */
interface LocalChoice {
  paneId?: string;
  tabId?: string;
  /** The list of entities, or with an id one of them. */
  entities?: true | string;
}

const iconOf = ({ target }: Tab) =>
  target.kind === "entity" && target.view === "json"
    ? Braces
    : { entity: Box, url: Globe, chat: MessageSquare }[target.kind];

/** The panes, tabs and entities that all chats share. */
export function Workspace({ besideChat }: { besideChat?: string }) {
  const { client, canWrite } = useSource();
  const { layout, entities, loaded } = useWorkspace();
  const stamp = JSON.stringify([layout.selectedPaneId, layout.panes.map((p) => p.activeTabId)]);
  const [held, hold] = useState<LocalChoice & { stamp?: string }>({});
  const local: LocalChoice = held.stamp === stamp ? held : {};
  const look = (next: LocalChoice) => hold({ ...next, stamp });
  const isUnseen = useLive(hasUnseenTab);
  useEffect(() => hasUnseenTab.set(false), [isUnseen]);

  if (!loaded) return null;
  if (layout.panes.length + entities.length === 0) {
    return (
      <Empty title="The workspace is empty">
        <span>
          An agent with the <code>workspace-gui</code> and <code>workspace-entity</code> tools can
          keep notes and records here, and open them, links and its child chats in tabs.
        </span>
      </Empty>
    );
  }
  const pane = layout.panes.find((p) => p.entityId === (local.paneId ?? layout.selectedPaneId));
  const tab = local.entities
    ? undefined
    : pane?.tabs.find(({ id }) => id === (local.tabId ?? pane.activeTabId));
  const entity = entities.find(({ entityId }) => entityId === local.entities);

  const selectPane = (paneId: string) => {
    look({ paneId });
    if (canWrite) attempt(client.selectPane(paneId));
  };
  const selectTab = (tabId: string) => {
    look({ paneId: pane?.entityId, tabId });
    if (canWrite) attempt(client.selectTab(tabId));
  };
  const open = ({ entityId, data }: Entity) => {
    if (canWrite && data["entity-types"]?.includes("workspace")) selectPane(entityId);
    else look({ paneId: pane?.entityId, entities: entityId });
  };

  return (
    <div className="workspace screen">
      <div className="panes">
        {pane && (
          <select
            className="quiet"
            aria-label="Pane"
            value={pane.entityId}
            onChange={({ target }) => selectPane(target.value)}
          >
            {layout.panes.map(({ entityId, title }) => (
              <option key={entityId} value={entityId}>
                {title}
              </option>
            ))}
          </select>
        )}
        {pane && canWrite && (
          <button className="quiet" onClick={() => attempt(client.closePane(pane.entityId))}>
            Close pane
          </button>
        )}
        <span className="spacer" />
        <button
          className="quiet"
          aria-pressed={!tab && !entity}
          onClick={() => look({ paneId: pane?.entityId, entities: true })}
        >
          Entities <span className="faint">{entities.length}</span>
        </button>
      </div>
      {pane && pane.tabs.length > 0 && (
        <ul className="tabs" aria-label="Tabs">
          {pane.tabs.map((each) => {
            const Icon = iconOf(each);
            return (
              <li key={each.id}>
                <button aria-current={each === tab} onClick={() => selectTab(each.id)}>
                  <Icon />
                  <span className="clip">{each.title}</span>
                </button>
                {canWrite && (
                  <IconButton
                    icon={X}
                    label={`Close ${each.title}`}
                    onClick={() => attempt(client.closeTab(each.id))}
                  />
                )}
              </li>
            );
          })}
        </ul>
      )}
      {tab ? (
        <TabBody key={tab.id} target={tab.target} entities={entities} besideChat={besideChat} />
      ) : entity ? (
        <EntityView entity={entity} />
      ) : (
        <EntityList entities={entities} onOpen={open} />
      )}
    </div>
  );
}

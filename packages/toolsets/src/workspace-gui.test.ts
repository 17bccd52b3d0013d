import type { Json } from "@farhand/core";
import { expect, test } from "vitest";
import { agent, startSource } from "../test/fixture.ts";
import { toolsetLimits } from "./limits.ts";

async function startGui(options?: Parameters<typeof startSource>[0]) {
  const source = await startSource(options);
  return {
    ...source,
    async entity(data: Json) {
      const update = await source.entities.update([{ mode: "replace", data }], { comment: "" });
      return update.results[0]?.entityId;
    },
    shortcut: (shortcut: string, entity_id?: string) =>
      source.call("entity_invoke_shortcut", { entity_id, shortcut }),
    openUrl: (url: string, focus?: boolean) =>
      source.call("open_tab", { target: "url", url, focus }),
    /** The selected pane's titles, with a star on the active one. */
    async tabs() {
      const { tabs } = await source.call("tab_list");
      type Listed = { title: string; is_active: boolean };
      return tabs.map(({ title, is_active }: Listed) => (is_active ? `${title}*` : title));
    },
  };
}

const workspace = (title: string) => ({ title, "entity-types": ["workspace"] });

test("opens, focuses, uses again and closes tabs", async () => {
  await using gui = await startGui();
  expect(await gui.tabs()).toEqual([]);
  const a = await gui.openUrl("https://a.example");
  await gui.openUrl("http://b.example/x", false);
  expect(await gui.tabs()).toEqual(["a.example*", "b.example"]);
  await gui.call("open_tab", { target: "chat", chat_id: ".", title: "Me" });
  expect(await gui.openUrl(" HTTPS://A.example/")).toEqual(a);
  expect(await gui.tabs()).toEqual(["a.example*", "b.example", "Me"]);
  expect(await gui.call("tab_close", a)).toEqual({ closed: true });
  expect(await gui.call("tab_close", a)).toEqual({ closed: false });
  expect(await gui.tabs()).toEqual(["b.example", "Me*"]);

  const [pane] = (await gui.call("workspace_list")).workspaces;
  expect((await gui.entities.get(pane.workspace_entity_id))?.data).toEqual(workspace("Workspace"));
});

test.for([
  "javascript:alert(1)",
  " java\nscript:alert(1)",
  "data:text/html,x",
  "file:///notes.txt",
  "//a.example",
  "https://user:key@a.example",
  `https://a.example/${"x".repeat(toolsetLimits.urlLength)}`,
])("refuses a URL that is not a plain web address: %#", async (url) => {
  await using gui = await startGui();
  await expect(gui.openUrl(url)).rejects.toThrow(/url: /);
  expect((await gui.layout.read()).panes).toEqual([]);
});

test("refuses a target that is missing, or is another chat", async () => {
  await using gui = await startGui();
  const chat_id = await gui.chats.add({ agent, worker: "one" });
  const open = (input: Json) => gui.call("open_tab", input);
  await expect(open({ target: "chat", chat_id })).rejects.toThrow(/no session/);
  await expect(open({ target: "entity", entity_id: crypto.randomUUID() })).rejects.toThrow(
    /no entity/,
  );
  await expect(open({ target: "url" })).rejects.toThrow(/needs url/);
  await expect(gui.call("tab_list", { workspace_entity_id: "x" })).rejects.toThrow(/No pane/);
});

test("Open, Json and Delete act on panes and tabs", async () => {
  await using gui = await startGui();
  const [a, b] = [await gui.entity(workspace("A")), await gui.entity(workspace("B"))];
  const note = await gui.entity({ name: "note" });
  await gui.shortcut("Open", a);
  await gui.shortcut("Open", note);
  await gui.shortcut("Json", note);
  await gui.shortcut("Open", b);
  expect((await gui.call("workspace_list")).workspaces).toEqual([
    { workspace_entity_id: a, title: "A", is_selected: false },
    { workspace_entity_id: b, title: "B", is_selected: true },
  ]);
  expect((await gui.call("tab_list", { workspace_entity_id: a })).tabs).toHaveLength(2);

  expect(await gui.call("workspace_close", { workspace_entity_id: b })).toEqual({ closed: true });
  expect(await gui.call("workspace_close", { workspace_entity_id: b })).toEqual({ closed: false });
  expect(await gui.tabs()).toEqual(["note", "note (JSON)*"]);

  const layouts = gui.layout.watch();
  await layouts.next();
  await gui.shortcut("Delete", note);
  expect((await layouts.next()).value?.panes).toMatchObject([{ tabs: [], activeTabId: null }]);
  await gui.shortcut("Delete", a);
  expect(await gui.layout.read()).toEqual({ panes: [], selectedPaneId: null });
  expect(await gui.entities.list()).toMatchObject([{ entityId: b }]);
});

test("StartAgentSession starts a child within the limits of any other", async () => {
  await using gui = await startGui({ childLimits: { children: 1 } });
  const task = await gui.entity({ title: "Paint", colour: "teal" });
  const { session_id } = await gui.shortcut("StartAgentSession", task);
  await expect
    .poll(() => gui.client.prompts(session_id))
    .toMatchObject([{ text: expect.stringContaining("teal"), approve: "none" }]);
  expect(await gui.tabs()).toEqual(["Paint*"]);
  await expect(gui.shortcut("StartAgentSession", task)).rejects.toThrow(/at most 1 children/);
  await expect(gui.child()).rejects.toThrow(/at most 1 children/);
});

test("runs the owner's shortcuts, and no others", async () => {
  await using gui = await startGui({
    shortcuts: { Name: { description: "", run: ({ data }, { chatId }) => [data.name, chatId] } },
  });
  const note = await gui.entity({ name: "note" });
  expect(await gui.shortcut("Name", note)).toEqual(["note", gui.root]);
  await expect(gui.shortcut("toString", note)).rejects.toThrow(/Invalid input/);
});

test("bounds tabs and panes, also when two sources open them at once", async () => {
  await using one = await startGui();
  await using two = await startGui({ store: one.store });
  const urls = Array.from({ length: 60 }, (_, n) => `https://a.example/${n}`);
  const opened = await Promise.allSettled(urls.map((url, n) => (n % 2 ? one : two).openUrl(url)));
  expect(opened.filter(({ status }) => status === "fulfilled")).toHaveLength(50);
  expect(await two.tabs()).toHaveLength(50);

  const openPane = async () => one.shortcut("Open", await one.entity(workspace("W")));
  for (let open = 1; open < toolsetLimits.panes; open++) await openPane();
  await expect(openPane()).rejects.toThrow(/At most 16 panes/);
});

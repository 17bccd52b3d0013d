import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { load, showsAnswer, until } from "../browsing.ts";
import { importChat, longExport } from "../long-chat.ts";
import { timed } from "../report.ts";
import { feature, type Site } from "./doors.ts";

const exportOf = ({ client }: Site, turns: number) =>
  longExport(client, "one", { prompt: "prose 400", turns });
const longChat = async (site: Site, turns: number) =>
  importChat(site.client, await exportOf(site, turns));

/** Adds empty chats until the source has that many. */
async function chatsUpTo({ client }: Site, count: number): Promise<void> {
  const existing = await Array.fromAsync(client.chats());
  for (let have = existing.length; have < count; have++) await client.createChat({ worker: "one" });
}

export const recordFeatures = [
  feature({
    name: "Open a chat of # turns",
    size: 300,
    prepare: longChat,
    library: (id, { chats }) => chats.history(id),
    http: (id, client) => client.historyPage(id),
    page: (id, tab, url) => load(tab, `${url}#/chats/${id}`, showsAnswer),
  }),
  feature({
    name: "Read all # turns",
    size: 300,
    prepare: longChat,
    library: (id, { chats }) => chats.use(id, (chat) => chat.transcript()),
    http: (id, client) => Array.fromAsync(client.history(id)),
    cli: (id) => ["show", id],
  }),
  feature({
    name: "Export # turns",
    size: 300,
    prepare: longChat,
    library: async (id, { chats }) => Array.fromAsync(await chats.export(id)),
    http: async (id, client) => Array.fromAsync(await client.exportChat(id)),
    cli: (id) => ["export", id],
  }),
  feature({
    name: "Import # turns",
    size: 300,
    async prepare(site, turns) {
      const [path, file] = [
        join(await site.directory(), "chat.jsonl"),
        await exportOf(site, turns),
      ];
      await writeFile(path, file);
      return { path, file };
    },
    library: ({ file }, { chats }) => chats.import(Readable.from([file]), { trusted: true }),
    http: ({ file }, client) => importChat(client, file),
    cli: ({ path }) => ["import", path, "--trusted"],
  }),
  feature({
    name: "Delete # turns",
    size: 300,
    prepare: longChat,
    library: (id, { chats }) => chats.remove(id),
    http: (id, client) => client.removeChat(id),
    cli: (id) => ["rm", id],
  }),
  feature({
    name: "List # chats",
    size: 500,
    prepare: chatsUpTo,
    async library(_, { chats }) {
      let cursor: string | undefined;
      do cursor = (await chats.list({ limit: 500, cursor })).next;
      while (cursor);
    },
    http: (_, client) => Array.fromAsync(client.chats()),
    cli: () => ["chats"],
    page: (_, tab, url) => load(tab, url, `document.querySelector("[aria-label=Chats] a")`),
  }),
  feature({
    name: "Search # chats",
    size: 500,
    prepare: chatsUpTo,
    library: (_, { chats }) => chats.list({ search: "no such words" }),
    http: (_, client) => client.chatPage({ search: "no such words" }),
    async page(_, tab, url) {
      const link = `document.querySelector("[aria-label=Chats] a")`;
      await load(tab, url, link);
      return timed(async () => {
        await tab.getByRole("searchbox").fill("no such words");
        await until(tab, `!${link}`);
      });
    },
  }),
];

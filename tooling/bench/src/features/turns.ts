import { randomBytes } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { FarhandClient } from "@farhand/client";
import type { EventOf } from "@farhand/core";
import type { PromptRequest } from "@farhand/core/api";
import { defineTool } from "@farhand/kit";
import { button, messageBox } from "@farhand/scenarios/support/page-rig";
import { load, type Page, showsAnswer, until } from "../browsing.ts";
import { timed } from "../report.ts";
import { prose } from "../script.ts";
import { feature, type Site } from "./doors.ts";

function expectCompleted({ status, error }: EventOf<"turn.ended">): void {
  if (status !== "completed") throw new Error(`The turn was ${status}: ${error?.message}`);
}

/** Sends the prompts at once, approves what is asked, and waits for the last turn to end. */
export async function runOverHttp(
  client: FarhandClient,
  id: string,
  ...prompts: PromptRequest[]
): Promise<void> {
  const events = await client.follow(id, (await client.getChat(id)).lastSeq);
  let last: string | undefined;
  for (const prompt of prompts) last = (await client.send(id, prompt)).id;
  for await (const event of events) {
    if (event.type === "approval.requested")
      await client.answer(id, event.requestId, { approved: true });
    if (event.type !== "turn.ended") continue;
    expectCompleted(event);
    if (event.turnId === last) return;
  }
}

/** A chat on worker `one` that has had a turn. */
export async function warmChat(site: Site, checkpoints = false) {
  const cwd = await site.directory();
  const { id } = await site.client.createChat({ worker: "one", cwd, checkpoints });
  await runOverHttp(site.client, id, { text: "Hello." });
  return { id, cwd };
}

async function runOnPage(
  tab: Page,
  url: string,
  { id, text }: { id: string; text: string },
  { before, during }: Partial<Record<"before" | "during", () => Promise<unknown>>> = {},
): Promise<number> {
  await load(tab, `${url}#/chats/${id}`, showsAnswer);
  await before?.();
  await messageBox(tab).fill(text);
  return timed(async () => {
    await messageBox(tab).press("Enter");
    await during?.();
    await until(tab, `document.querySelectorAll(".ending.completed").length === 2`);
  });
}

const textTurn = (name: string, size: number, textOf: (size: number) => string) =>
  feature({
    name,
    size,
    prepare: async (site, n) => ({ ...(await warmChat(site)), text: textOf(n) }),
    library: async ({ id, text }, source) =>
      expectCompleted(await (await source.openChat(id)).run(text)),
    http: ({ id, text }, client) => runOverHttp(client, id, { text }),
    cli: ({ id, text }) => ["run", "--chat", id, "--", text],
    page: (given, tab, url) => runOnPage(tab, url, given),
  });

const mimeType = "application/octet-stream";

export const turnFeatures = [
  textTurn("A prompt of # KB", 10, (size) => `${prose(size * 1000)}\nGo on.`),
  textTurn("An answer of # tokens", 1000, (size) => `prose ${size}`),
  feature({
    name: "An attachment of # MB",
    size: 1,
    async prepare(site, size) {
      const [path, data] = [join(await site.directory(), "data.bin"), randomBytes(size * 1e6)];
      await writeFile(path, data);
      return { ...(await warmChat(site)), text: "Look.", path, data };
    },
    async library({ id, text, data }, source) {
      const attachments = [{ name: "data.bin", mimeType, data }];
      expectCompleted(await (await source.openChat(id)).run(text, { attachments }));
    },
    http: ({ id, text, data }, client) =>
      runOverHttp(client, id, {
        text,
        attachments: [{ name: "data.bin", mimeType, data: data.toString("base64") }],
      }),
    cli: ({ id, text, path }) => ["run", text, "--chat", id, "--attach", path],
    page: (given, tab, url) =>
      runOnPage(tab, url, given, {
        before: () => tab.locator("[type=file]").setInputFiles(given.path),
      }),
  }),
  feature({
    name: "A source tool's result of # KB",
    size: 100,
    prepare: async (site, size) => ({ ...(await warmChat(site)), result: prose(size * 1000) }),
    async library({ id, result }, source) {
      const tools = [defineTool({ name: "look_up", description: "Looks.", handler: () => result })];
      expectCompleted(await (await source.openChat(id, { tools })).run("tool"));
    },
  }),
  feature({
    name: "A command that prints # KB",
    size: 500,
    prepare: async (site, size) => ({
      ...(await warmChat(site)),
      text: `Go.\nrun seq ${size * 1000} | head -c ${size * 1000}`,
    }),
    library: async ({ id, text }, source) =>
      expectCompleted(await (await source.openChat(id)).run(text, { approve: "all" })),
    http: ({ id, text }, client) => runOverHttp(client, id, { text, approve: "all" }),
    cli: ({ id, text }) => ["run", text, "--chat", id, "--approve", "all"],
    page: (given, tab, url) =>
      runOnPage(tab, url, given, {
        before: () => tab.getByLabel("Approvals").selectOption("Approve all"),
      }),
  }),
  feature({
    name: "# shell calls, each approved",
    size: 3,
    prepare: async (site, size) => ({ ...(await warmChat(site)), text: `shell ${size}`, size }),
    library: async ({ id, text }, source) =>
      expectCompleted(await (await source.openChat(id, { onApproval: () => true })).run(text)),
    http: ({ id, text }, client) => runOverHttp(client, id, { text, approve: "ask" }),
    page: (given, tab, url) =>
      runOnPage(tab, url, given, {
        before: () => tab.getByLabel("Approvals").selectOption({ value: "ask" }),
        async during() {
          for (let call = 0; call < given.size; call++) {
            const ready = `document.querySelector("[aria-label=Approval]:has(.primary:enabled)")`;
            await until(tab, `${ready}?.textContent.includes("echo ${call} ")`);
            await button(tab, "Approve").click();
          }
        },
      }),
  }),
  feature({
    name: "# queued prompts, to the end",
    size: 10,
    prepare: async (site, size) => ({
      ...(await warmChat(site)),
      texts: Array.from({ length: size }, (_, index) => `Step ${index}.`),
    }),
    async library({ id, texts }, source) {
      const chat = await source.openChat(id);
      const turns = await Promise.all(texts.map((text) => chat.send(text)));
      for (const turn of turns) expectCompleted(await turn.ended());
    },
    http: ({ id, texts }, client) => runOverHttp(client, id, ...texts.map((text) => ({ text }))),
  }),
];

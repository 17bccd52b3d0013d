import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import type { ModelReply } from "@farhand/harness";
import { button, PageRig, say } from "@farhand/scenarios/support/page-rig";
import { call } from "@farhand/scenarios/support/replies";
import { load, type Page, showsAnswer, showsLastEnding, until } from "./browsing.ts";
import { importChat, longExport } from "./long-chat.ts";
import { against, figure, interleaved, printRow, timed } from "./report.ts";
import type { Stage } from "./stage.ts";

const read = (path: string) => readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");
const manual = read("docs/toolsets.md");
const code = read("packages/core/src/chat/transcript.ts");
const answer = `${manual.slice(0, 1200)}\n\n\`\`\`ts\n${code.slice(0, 600)}\n\`\`\`\n\nThat is all.`;

export async function page(stage: Stage): Promise<void> {
  const rig = stage.use(await PageRig.start(() => "Done."));
  const { root } = await rig.cluster.addWorker("one");
  const [short, long] = [await chatOf(rig, 100), await chatOf(rig, 10_000)];

  const tab = await rig.open();
  const open = (id: string) => () => load(tab, `${rig.url}#/chats/${id}`, showsAnswer);
  const [shortMs = 0, longMs = 0] = await interleaved(9, open(short), open(long));
  printRow(
    "The page opens a chat of 10,000 messages",
    `${figure(longMs)} ms; of 100, ${figure(shortMs)}`,
    against(longMs / shortMs, "≤", 2),
  );

  const megabyte = code.repeat(Math.ceil(2 ** 20 / code.length));
  const cases: [string, ModelReply[]][] = [
    ["Markdown streams into that chat", [{ text: paced(manual + answer, 20) }]],
    ["a code block of 1 MiB streams", [{ text: paced(`\`\`\`ts\n${megabyte}\n\`\`\``, 4000) }]],
    ["Markdown of 1 MiB arrives at once", [{ text: manual.repeat(2 ** 20 / manual.length) }]],
    [
      "a diff of 1 MiB is approved",
      [call("create", { path: `${root}/big.ts`, file_text: megabyte }), { text: "Written." }],
    ],
    [
      "a command prints 10 MB",
      [
        call("bash", { command: "seq 1400000 | tee count.txt", description: "Count" }),
        { text: "Counted." },
      ],
    ],
  ];
  for (const [name, replies] of cases) {
    rig.cluster.model.enqueue(...replies);
    // Each in a chat of its own but the first, or the runtime would summarise the one before.
    const isFirst = name === cases[0]?.[0];
    await tab.goto(`${rig.url}#/chats/${isFirst ? long : await chatOf(rig, 0)}`);
    const { longest, ms } = await watchTurn(tab, replies.length > 1);
    printRow(
      `The page's longest task while ${name}`,
      `${longest ? `${figure(longest)} ms` : "None over 50 ms"}, in ${figure(ms / 1000)} s`,
      longest ? against(longest, "≤", 100, " ms") : "Met (≤ 100)",
    );
  }

  const html = await (await fetch(rig.url)).text();
  let bytes = 0;
  for (const [path] of html.matchAll(/assets\/[\w-]+\.(?:js|css)/g)) {
    bytes += gzipSync(await (await fetch(rig.url + path)).bytes()).length;
  }
  printRow("The page's first script and styles", `${figure(bytes / 1024)} KiB, gzipped`, "");
}

async function* paced(text: string, size: number): AsyncGenerator<string> {
  for (let at = 0; at < text.length; at += size) yield setTimeout(8, text.slice(at, at + size));
}

async function watchTurn(tab: Page, asks: boolean) {
  await tab.evaluate(`{
    globalThis.longest = 0;
    globalThis.tasks ??= new PerformanceObserver((list) => {
      longest = Math.max(longest, ...list.getEntries().map(({ duration }) => duration));
    });
    tasks.observe({ type: "longtask" });
  }`);
  const ms = await timed(async () => {
    await say(tab, "Once more.");
    await tab.locator(".message.user:not(.pending)", { hasText: "Once more." }).waitFor();
    if (asks) await button(tab, "Approve").click();
    await until(tab, showsLastEnding);
    await setTimeout(500);
  });
  return { ms, longest: Number(await tab.evaluate("longest")) };
}

async function chatOf({ client, cluster }: PageRig, messages: number): Promise<string> {
  if (messages === 0) return (await client.createChat({ worker: "one" })).id;
  cluster.model.enqueue(answer);
  const prompt = "Explain the toolsets.";
  return importChat(client, await longExport(client, "one", { prompt, turns: messages / 2 }));
}

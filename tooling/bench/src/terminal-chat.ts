import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { ChatEvent } from "@farhand/core";
import type { EventBody } from "@farhand/core/chat";
import { Cluster } from "@farhand/scenarios/support/cluster";
import { Terminal } from "@farhand/scenarios/support/terminal";
import { SqliteStore } from "@farhand/store-sqlite";
import { against, figure, interleaved, median, printRow, timed } from "./report.ts";
import type { Stage } from "./stage.ts";

const paragraph = `Some **words** and \`code\`, as a model writes them. ${"word ".repeat(40)}\n\n`;

/** `farhand chat` in tmux: opening a long chat, and typing while a long answer streams. */
export async function terminalChat(stage: Stage): Promise<void> {
  const cluster = stage.use(await Cluster.start(() => "Hello."));
  const [short, long] = [await chatOf(cluster, 100), await chatOf(cluster, 10_000)];
  await cluster.serve();
  const opening = (id: string) => async () => {
    const start = performance.now();
    await using terminal = await Terminal.open(cluster.home, ["chat", "--chat", id]);
    await terminal.shows("The last answer.");
    return performance.now() - start;
  };
  const [shortMs = 0, longMs = 0] = await interleaved(7, opening(short), opening(long));
  printRow(
    "`chat` opens 10,000 messages",
    `${figure(longMs)} ms; 100 messages, ${figure(shortMs)}`,
    against(longMs / shortMs, "≤", 2),
  );

  let burst = "";
  cluster.model.enqueue(({ signal }) => ({
    text: (async function* () {
      while (!signal.aborted) {
        const piece = burst || paragraph;
        burst = "";
        yield await setTimeout(20, piece);
      }
    })(),
  }));
  await using terminal = await Terminal.open(cluster.home, [
    "chat",
    "--agent",
    "agent.json",
    "Go.",
  ]);
  await terminal.shows("word word");
  let keys = 0;
  const typing = async () => {
    const times = [];
    for (let round = 0; round < 41; round++) {
      const typed = `<${++keys}>`;
      times.push(
        await timed(async () => {
          await terminal.tmux("send-keys", "C-u", typed);
          while (!(await terminal.tmux("capture-pane", "-p")).includes(typed));
        }),
      );
      await setTimeout(37);
    }
    return median(times);
  };
  const early = await typing();
  burst = `${paragraph.repeat(1_000_000 / paragraph.length)}A megabyte.\n\n`;
  await terminal.shows("A megabyte.");
  const late = await typing();
  printRow(
    "A key in `chat`, 1 MB into an answer",
    `${figure(late)} ms; at its start, ${figure(early)}`,
    against(late / early, "≤", 2),
  );
}

async function chatOf(cluster: Cluster, messages: number): Promise<string> {
  const id = String(
    (await cluster.cli("run", "Hi.", "--agent", "agent.json", "--json")).lines.at(-1)?.chatId,
  );
  await using store = await SqliteStore.open(join(cluster.home, "farhand.db"));
  const stored = await store.getChat(id);
  let seq = stored?.lastSeq ?? 0;
  const turns = messages / 2;
  const events = Array.from({ length: turns }, (_, turn) => {
    const text = turn === turns - 1 ? "The last answer." : paragraph;
    const bodies: EventBody[] = [
      { type: "turn.started", text: `Prompt ${turn}`, approve: "none" },
      { type: "message.completed", messageId: `m${turn}`, kind: "text", text },
      { type: "turn.ended", status: "completed", text },
    ];
    return bodies.map((body): ChatEvent => ({
      ...body,
      chatId: id,
      seq: ++seq,
      at: 0,
      turnId: `t${turn}`,
    }));
  }).flat();
  await store.commit(id, { id: "grown", epoch: stored?.lease.epoch ?? 0, events });
  return id;
}

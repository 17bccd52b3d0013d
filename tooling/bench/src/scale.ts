import { setTimeout } from "node:timers/promises";
import { type Mode, startBareSdk } from "./bare-sdk.ts";
import { type Contender, type Conversation, timeFirstToken } from "./contender.ts";
import { startFarhand } from "./farhand.ts";
import { against, figure, interleaved, median, printRow, timed } from "./report.ts";
import { residentMiB, type Stage } from "./stage.ts";

/** Many chats, and long ones. Each part prints rows of what was measured, and of its ratio. */

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const times = <T>(count: number, make: () => Promise<T>) =>
  Promise.all(Array.from({ length: count }, make));
const streamAll = (chats: Conversation[]) =>
  timed(() => Promise.all(chats.map((chat) => chat.turn("stream 100"))));

async function usedChat(contender: Contender): Promise<Conversation> {
  const chat = await contender.create();
  await chat.turn("text");
  return chat;
}

/** The highest total of the processes' memory while `work` runs. */
async function peakMiB(pids: number[], work: Promise<unknown>): Promise<number> {
  let peak = 0;
  const done = work.then(() => true);
  do peak = Math.max(peak, sum(residentMiB(...pids)));
  while (!(await Promise.race([done, setTimeout(500, false)])));
  return peak;
}

export async function manyChats(stage: Stage): Promise<void> {
  const [bare, farhand] = [await startBareSdk(stage, "local"), await startFarhand(stage)];
  const [theirs, ours] = [
    await times(80, () => usedChat(bare)),
    await times(80, () => usedChat(farhand)),
  ];
  const [bareMs = 0, ourMs = 0] = await interleaved(
    3,
    () => streamAll(theirs),
    () => streamAll(ours),
  );
  printRow(
    "80 chats streaming",
    `${figure(ourMs)} ms; the bare runtime ${figure(bareMs)}`,
    against(ourMs / bareMs, "≤", 1.2),
  );
}

export async function memory(stage: Stage): Promise<void> {
  const farhand = await startFarhand(stage);
  const ours = await times(80, () => usedChat(farhand));
  const report = async (name: string) => {
    const peak = await peakMiB(farhand.pids, streamAll(ours.slice(0, 80)));
    const shown = `Source, worker, runtime: ${residentMiB(...farhand.pids)
      .map(figure)
      .join(", ")}`;
    printRow(name, shown, against(peak, "≤", 1024, " MiB"));
  };
  await report("Memory, 80 chats streaming");
  while (ours.length < 1000) ours.push(...(await times(4, () => usedChat(farhand))));
  await report("Memory, 1,000 chats open and 80 streaming");
}

export async function churn(stage: Stage): Promise<void> {
  const farhand = await startFarhand(stage);
  const after = async (chats: number) => {
    for (let done = 0; done < chats; done += 2)
      await times(2, async () => (await usedChat(farhand)).close());
    return residentMiB(...farhand.pids);
  };
  const [early, late] = [await after(1000), await after(1000)];
  const shown = `${late.map(figure).join(" + ")} MiB; after 1,000, ${early.map(figure).join(" + ")}`;
  printRow("Memory after 2,000 chats in turn", shown, against(sum(late) / sum(early), "≤", 1.1));
}

/** Our time is what a turn takes beyond the bare runtime's turn of the same number. */
export async function longChat(stage: Stage): Promise<void> {
  const [bare, farhand] = [await startBareSdk(stage, "local"), await startFarhand(stage)];
  const pairOf = async (turns: number) => {
    const pair = await Promise.all([bare.create(), farhand.create()]);
    for (let turn = 0; turn < turns; turn++)
      await Promise.all(pair.map((chat) => chat.turn("text")));
    return pair;
  };
  const samples = () => ({ added: [] as number[], bytes: [] as number[] });
  const [early, late] = [samples(), samples()];
  const sample = async ([theirs, ours]: typeof long, { added, bytes }: typeof early) => {
    const before = await farhand.network(0);
    added.push((await timed(() => ours.turn("text"))) - (await timed(() => theirs.turn("text"))));
    bytes.push((await farhand.network(0)) - before);
  };
  // Our time is a small difference of two noisy ones, so it takes many turns around the 10th and 1,000th.
  const long = await pairOf(850);
  for (let chat = 0; chat < 20; chat++) {
    const short = await pairOf(2);
    for (let turn = 0; turn < 15; turn++) {
      await sample(short, early);
      await sample(long, late);
    }
  }
  for (const [field, name, unit] of [
    ["added", "Our time", "ms"],
    ["bytes", "Bytes", "bytes"],
  ] as const) {
    const [first, last] = [median(early[field]), median(late[field])];
    printRow(
      `${name} in turn 1,000`,
      `${figure(last)} ${unit}; in turn 10, ${figure(first)}`,
      against(last / first, "≤", 1.1),
    );
  }
}

/** A chat whose session log has grown by about `megabytes`, of records that the model is not sent. */
async function largeChat(farhand: Awaited<ReturnType<typeof startFarhand>>, megabytes: number) {
  const { store } = farhand;
  const conversation = await farhand.create();
  await conversation.turn("text");
  await conversation.close();
  const { id } = conversation.chat;
  const epoch = (await store.getChat(id))?.lease.epoch ?? 0;
  let size = (await store.listFiles(id)).find(({ path }) => path === "events.jsonl")?.size ?? 0;
  for (let round = 0; round < megabytes; round++) {
    const data = Buffer.from(filler());
    const offset = size;
    size += data.length;
    await store.commit(id, {
      id: crypto.randomUUID(),
      epoch,
      files: [{ op: "write", path: "events.jsonl", offset, data, size }],
    });
  }
  /** To the first token on the other worker, which has no cache. */
  let worker = "worker";
  const move = async () => {
    worker = worker === "worker" ? "other" : "worker";
    const moved = await timeFirstToken(async () =>
      farhand.converse(await farhand.source.openChat(id, { worker })),
    );
    await moved.conversation.close();
    return moved.ms;
  };
  return { id, size, move };
}

/** A megabyte of log, which compresses about as well as a real one. */
function filler(): string {
  const record = () => {
    const message = Array.from(
      { length: 200 },
      () => `the step ${crypto.randomUUID().slice(0, 8)} ran and wrote its usual output`,
    ).join(" ");
    return {
      type: "session.info",
      id: crypto.randomUUID(),
      parentId: null,
      timestamp: new Date(),
      data: { infoType: "note", message },
    };
  };
  return Array.from({ length: 102 }, () => `${JSON.stringify(record())}\n`).join("");
}

export async function moving(stage: Stage): Promise<void> {
  const farhand = await startFarhand(stage);
  await farhand.addWorker("other");
  const { size, move } = await largeChat(farhand, 20);
  const resumeOn = async (mode: Mode) => {
    const bare = await startBareSdk(stage, mode);
    let theirs = await usedChat(bare);
    await theirs.close();
    await bare.appendToLogs(Array.from({ length: 20 }, filler).join(""));
    return async () => {
      const { ms, conversation } = await timeFirstToken(() => theirs.reopen());
      await (theirs = conversation).close();
      return ms;
    };
  };
  const [moveMs = 0, fromDiskMs = 0, fromProviderMs = 0, transferMs = 0] = await interleaved(
    5,
    move,
    await resumeOn("local"),
    await resumeOn("local+fs"),
    await stage.transfer(size),
  );
  const row = (name: string, resume: string, resumeMs: number) =>
    printRow(
      name,
      `${figure(moveMs)} ms; ${resume} ${figure(resumeMs)}, the transfer ${figure(transferMs)}`,
      against(moveMs / (resumeMs + transferMs), "≤", 1.5),
    );
  row("Moving 20 MB of state", "the bare resume from disk", fromDiskMs);
  row("The same", "the bare resume through `sessionFs` from memory", fromProviderMs);
}

export async function neighbours(stage: Stage): Promise<void> {
  const farhand = await startFarhand(stage);
  const pids = [...farhand.pids, ...(await farhand.addWorker("other"))];
  const large = await largeChat(farhand, 100);
  await large.move();
  await farhand.network(50);
  /** The median first token of a chat on the same worker and link, for as long as `work` runs. */
  const beside = async (work: Promise<unknown>) => {
    const chat = await usedChat(farhand);
    const samples: number[] = [];
    const done = work.then(() => true);
    do samples.push((await timeFirstToken(async () => chat)).ms);
    while (!(await Promise.race([done, setTimeout(50, false)])));
    return median(samples);
  };
  const quietMs = await beside(setTimeout(2000));
  const measure = (work: Promise<unknown>) =>
    Promise.all([beside(work), peakMiB(pids.slice(0, 2), work)]);
  const report = (name: string, rounds: [number, number][]) => {
    const ms = median(rounds.map(([time]) => time));
    const peak = Math.max(...rounds.map(([, size]) => size));
    printRow(
      name,
      `${figure(ms)} ms; alone, ${figure(quietMs)}. Source and worker: ${figure(peak)} MiB`,
      against(ms / quietMs, "≤", 1.5),
    );
  };

  const noisy = await farhand.create();
  const stalled = noisy.chat.events({ after: 2 })[Symbol.asyncIterator]();
  void stalled.next().catch(() => {});
  const streaming = async () => {
    for (let turn = 0; turn < 3; turn++) await noisy.turn("stream 100");
  };
  report("First token beside a stalled reader", [await measure(streaming())]);
  // One move leaves time for only a few turns. Every other move is to the neighbour's worker.
  const moves: [number, number][] = [];
  while (moves.length < 5) {
    if (moves.length > 0) await large.move();
    moves.push(await measure(large.move()));
  }
  report("First token beside a move of 100 MB", moves);
}

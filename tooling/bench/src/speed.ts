import { startBareSdk } from "./bare-sdk.ts";
import { type Contender, timeFirstToken } from "./contender.ts";
import { startFarhand } from "./farhand.ts";
import { against, figure, median, printHead, printRow, timed } from "./report.ts";
import { Stage } from "./stage.ts";

interface Case {
  name: string;
  measure: (contender: Contender, roundTripMs: number) => Promise<{ ms: number; bytes?: number }>;
  /** The round trips that the work cannot do without. Default 1. */
  trips?: number;
  /** At 50 ms: how many times faster than the peer, how many times the floor, and how many times fewer bytes. */
  faster?: number;
  floor?: number;
  fewer?: number;
}

/** What comes before and after the measured part runs with no delay, to save time. */
async function delayed<T extends object>(
  contender: Contender,
  roundTripMs: number,
  work: () => Promise<T>,
) {
  const before = await contender.network(roundTripMs);
  const result = await work();
  return { ...result, bytes: (await contender.network(0)) - before };
}

async function warmChat(contender: Contender) {
  const conversation = await contender.create();
  await conversation.turn("text");
  return conversation;
}

const opening =
  (reopen: boolean): Case["measure"] =>
  async (contender, roundTripMs) => {
    const earlier = reopen ? await warmChat(contender) : undefined;
    await earlier?.close();
    await settle();
    const { ms, conversation } = await delayed(contender, roundTripMs, () =>
      timeFirstToken(() => earlier?.reopen() ?? contender.create()),
    );
    await conversation.close();
    return { ms };
  };

const turn =
  (prompt: string): Case["measure"] =>
  async (contender, roundTripMs) => {
    const conversation = await warmChat(contender);
    await settle();
    const result = await delayed(contender, roundTripMs, async () => ({
      ms: await timed(() => conversation.turn(prompt)),
    }));
    await conversation.close();
    return result;
  };

/** Lets what the last step left running finish, so that it is charged to nobody. */
const settle = () => new Promise((resolve) => setTimeout(resolve, 50));

const cases: Case[] = [
  { name: "New chat to first token", measure: opening(false), faster: 8 },
  { name: "Reopen to first token", measure: opening(true), faster: 8 },
  { name: "Text turn", measure: turn("text"), faster: 3, fewer: 40 },
  { name: "Turn with a source tool", measure: turn("tool"), trips: 2, faster: 2.5 },
  { name: "10 shell calls", measure: turn("shell 10"), floor: 1.2, fewer: 20 },
  { name: "2,000 deltas", measure: turn("deltas 2000"), floor: 1.1, fewer: 100 },
  ...["prose", "code"].flatMap((kind) =>
    [100, 1000, 10_000].map((size) => ({
      name: `${figure(size)} tokens of ${kind}`,
      measure: turn(`${kind} ${size}`),
    })),
  ),
];

export async function speed(options: {
  rounds: number;
  roundTrips: number[];
  only: RegExp;
}): Promise<void> {
  await using stage = await Stage.start();
  const contenders = [
    await startBareSdk(stage, "local"),
    await startBareSdk(stage, "tcp"),
    await startBareSdk(stage, "tcp+fs"),
    await startFarhand(stage),
  ];
  for (const contender of contenders) {
    for (let round = 0; round < 10; round++) await turn("tool")(contender, 0);
  }

  for (const roundTripMs of options.roundTrips) {
    const judged = roundTripMs === 50;
    const ratio = (value: number, relation: "≥" | "≤", target?: number) =>
      judged && target ? against(value, relation, target) : `${figure(value)}x`;
    const traffic: (string | number)[][] = [];
    printHead(
      `Milliseconds at a round trip of ${roundTripMs} ms`,
      "",
      "Local",
      "TCP",
      "TCP+fs",
      "Farhand",
      "Faster than TCP+fs",
      "Of TCP",
      "Of the floor",
    );
    for (const { name, measure, trips = 1, faster = 1, floor, fewer } of cases.filter(({ name }) =>
      options.only.test(name),
    )) {
      const results = contenders.map((): { ms: number; bytes?: number }[] => []);
      for (let round = 0; round <= options.rounds; round++) {
        for (const [index, contender] of contenders.entries())
          results[index]?.push(await measure(contender, roundTripMs));
      }
      const medians = (field: "ms" | "bytes") =>
        results.map((each) => median(each.slice(1).map((result) => result[field] ?? 0)));
      const [local = 0, tcp = 0, peer = 0, ours = 0] = medians("ms");
      const ofFloor = ours / (local + trips * roundTripMs);
      printRow(
        name,
        local,
        tcp,
        peer,
        ours,
        ratio(peer / ours, "≥", faster),
        ratio(ours / tcp, "≤", 1.15),
        ratio(ofFloor, "≤", floor),
      );
      const [, tcpBytes = 0, peerBytes = 0, ourBytes = 0] = medians("bytes");
      if (judged && ourBytes > 0)
        traffic.push([
          name,
          tcpBytes,
          peerBytes,
          ourBytes,
          ratio(peerBytes / ourBytes, "≥", fewer),
        ]);
    }
    if (traffic.length > 0)
      printHead("Bytes on the link", "", "TCP", "TCP+fs", "Farhand", "Fewer than TCP+fs");
    for (const row of traffic) printRow(...row);
  }
}

import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import { text as textOf } from "node:stream/consumers";
import type { FarhandClient } from "@farhand/client";

/** The export of a chat with one real turn, repeated in its log until it has that many. */
export async function longExport(
  client: FarhandClient,
  worker: string,
  { prompt, turns }: { prompt: string; turns: number },
): Promise<Buffer> {
  const { id } = await client.createChat({ worker });
  const turn = await client.send(id, { text: prompt });
  for await (const { type } of await client.follow(id, 0)) if (type === "turn.ended") break;

  const exported = (await textOf(await client.exportChat(id))).trim().split("\n").slice(0, -1);
  await client.removeChat(id);
  const events = exported.filter((line) => line.startsWith('{"event"'));
  const turnEvents = events.filter((line) => /"type":"(turn|message|usage)\./.test(line));
  let seq = events.length;
  const repeated = Array.from({ length: turns - 1 }, () => {
    const turnId = crypto.randomUUID();
    return turnEvents.map((line) =>
      line.replaceAll(turn.id, turnId).replace(/"seq":\d+/, `"seq":${++seq}`),
    );
  });
  const head = 1 + events.length;
  const lines = [...exported.slice(0, head), ...repeated.flat(), ...exported.slice(head)];
  const sha256 = createHash("sha256").update(lines.join("")).digest("hex");
  return Buffer.from(`${[...lines, JSON.stringify({ sha256 })].join("\n")}\n`);
}

export const importChat = (client: FarhandClient, file: Buffer): Promise<string> =>
  client.importChat(Readable.from([file]), { trusted: true });

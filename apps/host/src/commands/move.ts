import { resolve } from "node:path";
import type { FarhandClient } from "@farhand/client";
import { describePlace } from "@farhand/core";
import { connectToReachable, type StoreOption, workerOf } from "../connect.ts";
import { say } from "../terminal/output.ts";

export async function move(
  id: string,
  options: StoreOption & { to: string; cwd?: string; files: boolean },
): Promise<void> {
  const to = options.to === "." ? null : options.to;
  const both = async (client: FarhandClient) => [
    ...(await workerOf(id)(client)),
    ...(to ? [to] : []),
  ];
  await using source = await connectToReachable(options, both);
  const { client } = source;
  const { lastSeq } = await client.getChat(id);
  const cwd = to === null ? resolve(options.cwd ?? ".") : options.cwd;
  const chat = await client.move(id, { to, cwd, files: options.files });
  for await (const event of client.history(id, lastSeq)) {
    if (event.type === "turn.ended" && event.error) say(event.error.message, "yellow");
    if (event.type === "notice" && event.level !== "info" && !event.turnId)
      say(event.text, "yellow");
  }
  say(
    `Chat ${id} is now on ${describePlace(chat.worker)}${chat.cwd ? `, in ${chat.cwd}` : ""}.`,
    "reset",
  );
  const next = source.standalone ? "is paused. Go on" : "goes on there. Follow it";
  if (chat.turn) say(`Its turn ${next} with: farhand attach ${id}`);
}

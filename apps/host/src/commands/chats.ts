import { open } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { type ChatSummary, FarhandError, messageOf, Transcript } from "@farhand/core";
import { connect, connectToReachable, type StoreOption, workerOf } from "../connect.ts";
import { excerpt, jsonLine, minuteOf, print, printLines, say, table } from "../terminal/output.ts";
import { treeLines } from "../terminal/wording.ts";

type Options = StoreOption & { json?: boolean };

export async function list(options: Options): Promise<void> {
  await using source = await connect(options);
  const chats = await Array.fromAsync(source.client.chats());
  if (options.json) await print(jsonLine(chats));
  else if (chats.length === 0) say("No chats yet. Start one with `farhand run PROMPT`.");
  else await print(table([["ID", "STATUS", "WORKER", "UPDATED", "TITLE"], ...chats.map(row)]));
}

function row(chat: ChatSummary): string[] {
  const { id, status, waiting, readOnly, worker, pool, updatedAt, title } = chat;
  return [
    id,
    waiting ? `waiting for ${waiting.reason}` : readOnly ? "read-only" : status,
    worker ?? (pool ? `(pool ${excerpt(pool.name)})` : "."),
    minuteOf(updatedAt),
    excerpt(title, 60),
  ];
}

export async function show(id: string, options: Options): Promise<void> {
  await using source = await connect(options);
  await source.client.getChat(id);
  const events = source.client.history(id);
  if (options.json) return await printLines(events, jsonLine);
  const transcript = new Transcript();
  for await (const event of events) transcript.apply(event);
  await printLines(treeLines(transcript.session), (line) => `${line}\n`);
}

export async function exportChat(id: string, options: Options): Promise<void> {
  await using source = await connect(options);
  const lines = await source.client.exportChat(id);
  await pipeline(lines, process.stdout, { end: false }).catch((cause: unknown) => {
    throw new FarhandError(
      "internal",
      `The export broke off, and is not whole: ${messageOf(cause)}`,
      { cause },
    );
  });
}

export async function importChat(
  path: string,
  options: Options & { trusted?: boolean },
): Promise<void> {
  await using file =
    path === "-"
      ? undefined
      : await open(path).catch((cause: unknown) => {
          throw new FarhandError("invalid_input", `${path} cannot be read: ${messageOf(cause)}`, {
            cause,
          });
        });
  await using source = await connect({ ...options, creating: true });
  const bytes = file?.createReadStream({ autoClose: false }) ?? process.stdin;
  try {
    await print(`${await source.client.importChat(bytes, options)}\n`);
  } finally {
    bytes.destroy();
  }
  if (!options.trusted)
    say("It can only be read. To go on with a chat, import it with --trusted.", "yellow");
}

export async function remove(id: string, options: Options): Promise<void> {
  await using source = await connectToReachable(options, async (client) =>
    (await client.getChat(id)).status === "running" ? workerOf(id)(client) : [],
  );
  const { warning } = await source.client.removeChat(id);
  say(`Chat ${id} is deleted.`);
  if (warning) say(warning, "yellow");
}

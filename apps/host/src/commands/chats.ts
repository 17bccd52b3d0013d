import { open } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { type ChatSummary, Transcript } from "@farhand/core";
import { connect, connectWithWorkers, type StoreOption, workerOf } from "../connect.ts";
import { failWith } from "../failure.ts";
import {
  excerpt,
  jsonLine,
  minuteOf,
  print,
  printLines,
  printList,
  say,
} from "../terminal/output.ts";
import { treeLines } from "../terminal/wording.ts";

type Options = StoreOption & { json?: boolean };

export async function list(options: Options): Promise<void> {
  await using source = await connect(options);
  const chats = await Array.fromAsync(source.client.chats());
  const head = ["ID", "STATUS", "WORKER", "UPDATED", "TITLE"];
  const none = "No chats yet. Start one with `farhand run PROMPT`.";
  await printList(chats, { json: options.json, head, row, none });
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
  await pipeline(lines, process.stdout, { end: false }).catch(
    failWith("internal", "The export broke off, and is not whole"),
  );
}

export async function importChat(
  path: string,
  options: Options & { trusted?: boolean },
): Promise<void> {
  await using file =
    path === "-"
      ? undefined
      : await open(path).catch(failWith("invalid_input", `${path} cannot be read`));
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
  await using source = await connectWithWorkers(options, async (client) =>
    (await client.getChat(id)).status === "running" ? workerOf(id)(client) : [],
  );
  const { warning } = await source.client.removeChat(id);
  say(`Chat ${id} is deleted.`);
  if (warning) say(warning, "yellow");
}

import { open } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { describeCounts, projectName } from "@farhand/client";
import { type ChatSummary, Transcript } from "@farhand/core";
import type { ChangeCounts } from "@farhand/core/api";
import { connect, connectWithWorkers, type StoreOption, workerOf } from "../connect.ts";
import { failWith } from "../failure.ts";
import { countChanges } from "../projects/counts.ts";
import {
  excerpt,
  jsonLine,
  minuteOf,
  print,
  printLines,
  printList,
  say,
} from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";
import { treeLines } from "../terminal/wording.ts";

type Options = StoreOption & { json?: boolean };

export async function list(options: Options): Promise<void> {
  await using source = await connect(options);
  const chats = await Array.fromAsync(source.client.chats());
  const hasProjects = chats.some(({ project }) => project);
  const counted = hasProjects ? chats.filter(({ checkpoints }) => checkpoints) : [];
  const counts = await withProgress("Counting changes", () =>
    countChanges(
      source.client,
      counted.map(({ id }) => id),
    ),
  );
  const projectHead = hasProjects ? ["PROJECT", "BRANCH", "CHANGES"] : [];
  await printList(
    chats.map((chat) => ({ ...chat, changes: counts.get(chat.id) })),
    {
      json: options.json,
      head: ["ID", "STATUS", "WORKER", ...projectHead, "UPDATED", "TITLE"],
      row: (chat) => row(chat, hasProjects ? projectCells(chat, chat.changes) : []),
      none: "No chats yet. Start one with `farhand run PROMPT`.",
    },
  );
}

function projectCells({ project, checkpoints }: ChatSummary, changes?: ChangeCounts): string[] {
  return [
    project ? excerpt(projectName(project), 30) : "-",
    excerpt(project?.branch ?? "-", 30),
    changes ? describeCounts(changes) : checkpoints ? "?" : "-",
  ];
}

function row(chat: ChatSummary, ofProject: string[]): string[] {
  const { id, status, waiting, readOnly, worker, pool, updatedAt, title, attempt } = chat;
  return [
    id,
    waiting ? `waiting for ${waiting.reason}` : readOnly ? "read-only" : status,
    worker ?? (pool ? `(pool ${excerpt(pool.name)})` : "."),
    ...ofProject,
    minuteOf(updatedAt),
    excerpt(attempt ? `[${attempt.number}/${attempt.of}] ${title}` : title, 60),
  ];
}

export async function show(given: string, options: Options): Promise<void> {
  await using source = await connect(options);
  const { id } = await source.client.findChat(given);
  const events = source.client.history(id);
  if (options.json) return await printLines(events, jsonLine);
  const transcript = new Transcript();
  for await (const event of events) transcript.apply(event);
  await printLines(treeLines(transcript.session), (line) => `${line}\n`);
}

export async function exportChat(given: string, options: Options): Promise<void> {
  await using source = await connect(options);
  const lines = await source.client.exportChat(await source.client.fullId(given));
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

export async function remove(given: string, options: Options & { force?: boolean }): Promise<void> {
  const { force } = options;
  await using source = await connectWithWorkers(options, async (client) => {
    const { status, copy } = await client.findChat(given);
    // Only its worker knows whether a copy has changed since its last checkpoint.
    return status === "running" || (copy && !force) ? workerOf(given)(client) : [];
  });
  const id = await source.client.fullId(given);
  const { warning } = await source.client.removeChat(id, { force });
  say(`Chat ${id} is deleted.`);
  if (warning) say(warning, "yellow");
}

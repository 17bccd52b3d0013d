import type { Chats } from "@farhand/agent-chat";
import type { ChatSummary } from "@farhand/core";
import { shorten } from "@farhand/core/support";
import { describeGaps } from "@farhand/core/workdirs";
import type { Member } from "./chat-trees.ts";
import { previewOf } from "./event-previews.ts";
import { toolsetLimits } from "./limits.ts";
import { eventsOf } from "./stored-chats.ts";

export const sessionStatuses = ["running", "idle", "stopped", "error"] as const;

const statusOf: Record<ChatSummary["status"], (typeof sessionStatuses)[number]> = {
  running: "running",
  new: "idle",
  completed: "idle",
  aborted: "stopped",
  failed: "error",
  interrupted: "error",
};

const runningPreviews = 10;
/** How many events are read at a time, going back through a log. */
const stepBack = 16;

/** What the model is told of a chat, without reading its log. */
export function summaryOf(chat: ChatSummary, { state }: Member) {
  const isBusy = chat.status === "running";
  return {
    session_id: chat.id,
    status: state === "disposed" && !isBusy ? "stopped" : statusOf[chat.status],
    is_busy: isBusy,
    waiting_for: chat.waiting ?? null,
    queued: chat.queue.length,
    disposed: state === "disposed",
    title: chat.title,
    definition: chat.agent,
    worker: chat.worker ?? ".",
    ...(chat.copy && { has_copy: true }),
    created_at: new Date(chat.createdAt).toISOString(),
  };
}

/** The summary, with the calls that are running and the way that the last turn ended. */
export async function reportOf(chats: Chats, member: Member, signal: AbortSignal) {
  const chat = await chats.get(member.id);
  const ended = await lastEnd(chats, chat, signal);
  return {
    ...summaryOf(chat, member),
    running: await runningCalls(chats, chat, signal),
    last_turn: ended && {
      status: ended.status,
      text: shorten(ended.text, toolsetLimits.resultLength),
      ...(ended.text.length > toolsetLimits.resultLength && { truncated: true }),
      ...(ended.error && { error: shorten(ended.error.message, toolsetLimits.previewLength) }),
    },
  };
}

/** A file's patch is whole or absent, so that the result can always be applied. */
export async function changesOf(chats: Chats, id: string, paths?: string[]) {
  const changes = await chats.changes(id, { detail: "binary" });
  const asked = changes.files.filter(({ path }) => paths?.includes(path) ?? true);
  const files = [];
  let patch = "";
  for (const file of asked.slice(0, toolsetLimits.changedFiles)) {
    const { path, from, status, additions, deletions, patch: own } = file;
    const fits = own !== undefined && patch.length + own.length <= toolsetLimits.patchLength;
    if (fits) patch += own;
    files.push({ path, ...(from && { from }), status, additions, deletions, in_patch: fits });
  }
  const notes = describeGaps(changes);
  if (files.length < asked.length) notes.push(`${asked.length - files.length} more files changed.`);
  if (files.some((file) => !file.in_patch))
    notes.push("The patch lacks some of the files. Ask for those by their paths.");
  return { session_id: id, files, patch, notes };
}

async function runningCalls(chats: Chats, { id, turn, lastSeq }: ChatSummary, signal: AbortSignal) {
  if (!turn) return [];
  const open = new Map<string, ReturnType<typeof previewOf>>();
  for await (const event of eventsOf(chats, id, { after: turn.seq, last: lastSeq }, signal)) {
    if (event.type === "tool.started") open.set(event.callId, previewOf(event));
    else if (event.type === "tool.ended") open.delete(event.callId);
  }
  return [...open.values()].slice(-runningPreviews);
}

async function lastEnd(chats: Chats, { id, turn, lastSeq }: ChatSummary, signal: AbortSignal) {
  for (let last = turn?.seq ?? lastSeq; last > 0; last -= stepBack) {
    const range = { after: Math.max(0, last - stepBack), last };
    const events = await Array.fromAsync(eventsOf(chats, id, range, signal));
    const found = events
      .filter((event) => event.type === "turn.ended")
      // A prompt that was taken off the queue is no turn. One that could not start has failed.
      .findLast((end) => !end.unstarted || end.status === "failed");
    if (found) return found;
  }
  return null;
}

import { resolve } from "node:path";
import { describeCounts, type FarhandClient } from "@farhand/client";
import type { ChatSummary } from "@farhand/core";
import { describePlace } from "@farhand/core/chat";
import { countsOf } from "@farhand/core/workdirs";
import type { ChatSettings } from "../chat-settings.ts";
import { type Connection, membersOf } from "../connect.ts";
import { repositoryAround } from "./here.ts";

/**
 * What to tell a user whose new chat works in place, and would be better off in a copy. It asks the
 * worker, so no turn should wait for it. Never rejects: the chat itself reports what is wrong.
 */
export function hintForPlace(
  source: Connection,
  settings: ChatSettings,
  chat: ChatSummary | undefined,
  signal: AbortSignal,
): Promise<string | undefined> {
  return findHint(source, settings, chat, signal).catch(() => undefined);
}

async function findHint(
  source: Connection,
  { project, worktree, pool, cwd, sourceCwd = ".", ...settings }: ChatSettings,
  chat: ChatSummary | undefined,
  signal: AbortSignal,
): Promise<string | undefined> {
  const repository = repositoryAround(sourceCwd);
  if (chat?.copy || project !== undefined || worktree || !repository) return undefined;
  // The workers of a pool are alike, so any of them stands for the one that the chat gets.
  const worker = pool ? (await membersOf(source, pool))[0]?.name : (chat ?? settings).worker;
  if (pool && worker === undefined) return undefined;
  const isHere = !worker && !source.remote;
  const path = chat?.cwd ?? (isHere ? resolve(sourceCwd, cwd ?? ".") : cwd);
  const found = await source.client.inspectDirectory({ worker: worker ?? undefined, path }, signal);
  if (found.path === null) return undefined;

  const place = `${found.path} on ${describePlace(worker ?? null)}`;
  const other = found.activeChats.find((id) => id !== chat?.id);
  if (other !== undefined && !pool)
    return `Chat ${other} is at work in ${place} too, and the two may overwrite each other's edits. With --worktree, a chat gets its own copy.`;
  if (found.holds !== "empty" || isHere || cwd !== undefined) return undefined;
  return `${place} is empty. With --project ., a chat gets a copy of ${repository}.`;
}

/** What to tell the user after a turn in a copy, if it changed files. `apply` is the command that they can use. */
export async function hintAfterTurn(
  client: FarhandClient,
  id: string,
  turn: string,
  apply: string,
): Promise<string | undefined> {
  const changes = await client.changes(id, { turn, detail: "counts" }).catch(() => undefined);
  if (changes?.files.length === 0 && !changes.behind) return undefined;
  const what = changes?.files.length
    ? `The turn changed the chat's copy: ${describeCounts(countsOf(changes))}`
    : "The turn may have changed the chat's copy";
  return `${what}. Bring that home with: ${apply}`;
}

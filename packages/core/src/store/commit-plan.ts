import { FarhandError, parseOrThrow } from "../support/error.ts";
import { type FileChange, fileChangeSchema } from "./file-change.ts";
import {
  type FilePlan,
  type FileScope,
  planFiles,
  scopeOf,
  type StoredEntry,
} from "./file-plan.ts";
import { limits } from "../support/limits.ts";
import { type ChatHead, checkEpoch, checkNames, encodeValue } from "./store-rules.ts";
import type { Commit } from "./store.ts";

/** A commit that is valid in itself and encoded for storage. */
export interface PreparedCommit {
  id: string;
  epoch: number;
  events: { seq: number; json: string }[];
  changes: FileChange[];
  /** The entries to load for `planCommit`. */
  scope: FileScope;
  meta: string | undefined;
  active: boolean | undefined;
}

/** What to write beside the commit's own events and meta. */
export interface CommitPlan {
  head: ChatHead;
  files: FilePlan;
}

function parseChange(change: FileChange): FileChange {
  const paths = change.op === "rename" ? [change.path, change.to] : [change.path];
  if (paths.some((path) => typeof path === "string" && path.length > limits.filePathLength)) {
    throw new FarhandError(
      "limit_exceeded",
      `A session file's path may have at most ${limits.filePathLength} characters.`,
    );
  }
  if (change.op === "write" && change.data?.length > limits.fileChangeBytes) {
    throw new FarhandError(
      "limit_exceeded",
      `One write may carry at most ${limits.fileChangeBytes} bytes. Split it into several.`,
    );
  }
  return parseOrThrow(fileChangeSchema, change, "A file change");
}

/** The part of a commit's work that needs no stored state, to be done before taking any lock. */
export function prepareCommit(commit: Commit): PreparedCommit {
  const { id, epoch, events = [], files = [], meta, active } = commit;
  checkNames({ "commit id": id });
  const changes = files.map(parseChange);
  return {
    id,
    epoch,
    events: events.map((event) => ({ seq: event.seq, json: JSON.stringify(event) })),
    changes,
    scope: scopeOf(changes),
    meta: meta === undefined ? undefined : encodeValue(meta),
    active,
  };
}

/**
 * Decides a commit. It throws whatever `Store.commit` may refuse with, so a store that writes only
 * afterwards never has anything to undo. Undefined means that the commit is already stored.
 */
export function planCommit(
  chat: ChatHead,
  commit: PreparedCommit,
  entriesInScope: readonly StoredEntry[],
  now: number,
): CommitPlan | undefined {
  if (commit.id === chat.lastCommitId) return undefined;
  checkEpoch(chat, commit.epoch);

  let lastSeq = chat.lastSeq;
  for (const { seq } of commit.events) {
    if (seq !== lastSeq + 1) {
      throw new FarhandError("conflict", `Event ${seq} cannot follow ${lastSeq} in "${chat.id}".`);
    }
    lastSeq = seq;
  }

  const files = planFiles(chat.files, entriesInScope, commit.changes, now);
  const head: ChatHead = {
    id: chat.id,
    createdAt: chat.createdAt,
    // It never goes back with the clock, or a reader paging through the chats could get this one twice.
    updatedAt: Math.max(chat.updatedAt, now),
    lastSeq,
    lastCommitId: commit.id,
    active: commit.active ?? chat.active,
    lease: chat.lease,
    files: files.tally,
  };
  return { head, files };
}

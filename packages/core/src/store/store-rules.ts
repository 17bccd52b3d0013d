import { FarhandError } from "../support/error.ts";
import type { Json } from "../support/json.ts";
import type { ChatRecord, Lease, VersionedRecord } from "./store.ts";

const nameLength = 512;
const valueBytes = 4 * 1024 * 1024;

/** Kept with the chat, so that no commit has to count its entries. */
export interface FileTally {
  /** Files and directories. */
  count: number;
  nextInode: number;
}

/** A chat without its large `meta`, which a commit does not need to read. */
export interface ChatHead extends Omit<ChatRecord, "meta"> {
  files: FileTally;
}

/** A chat as a store keeps it. */
export interface StoredChat extends ChatHead {
  /** From `encodeValue`. */
  meta: string;
}

export interface StoredRecord extends Omit<VersionedRecord, "value"> {
  /** From `encodeValue`. */
  value: string;
}

/**
 * Guards ids, owners, collections and keys on their way into a query. An object could act as an
 * operator, and UTF-8 would store two names that differ in a lone surrogate as one.
 */
export function checkNames(names: Record<string, string>): void {
  for (const [what, name] of Object.entries(names)) {
    if (typeof name !== "string" || name.length > nameLength || !name.isWellFormed()) {
      throw new FarhandError(
        "invalid_input",
        `The ${what} must be well-formed text of at most ${nameLength} characters.`,
      );
    }
  }
}

/** Guards offsets, epochs, limits and versions on their way into a query. */
export function checkCounts(counts: Record<string, number>, least = 0): void {
  for (const [what, count] of Object.entries(counts)) {
    if (!Number.isSafeInteger(count) || count < least) {
      throw new FarhandError("invalid_input", `The ${what} must be a whole number from ${least}.`);
    }
  }
}

/** Values are kept as JSON text, which escapes everything that a database might alter. */
export function encodeValue(value: Json): string {
  const text = JSON.stringify(value);
  // A UTF-16 code unit takes at most three bytes, so most values need no measuring.
  if (text.length * 3 > valueBytes && new TextEncoder().encode(text).length > valueBytes) {
    throw new FarhandError(
      "limit_exceeded",
      "A chat's meta or a record holds at most 4 MiB of JSON. Put larger data in events or files.",
    );
  }
  return text;
}

export function newChat(id: string, meta: Json, now: number): StoredChat {
  checkNames({ id });
  return {
    id,
    createdAt: now,
    updatedAt: now,
    lastSeq: 0,
    lastCommitId: null,
    active: false,
    meta: encodeValue(meta),
    lease: freeLease(0),
    files: { count: 0, nextInode: 1 },
  };
}

export function toChatRecord(chat: StoredChat): ChatRecord {
  const { id, createdAt, updatedAt, lastSeq, lastCommitId, active } = chat;
  const meta: Json = JSON.parse(chat.meta);
  return {
    id,
    createdAt,
    updatedAt,
    lastSeq,
    lastCommitId,
    active,
    meta,
    lease: { ...chat.lease },
  };
}

export function chatNotFound(id: string): FarhandError {
  return new FarhandError("not_found", `There is no chat "${id}".`);
}

export function chatExists(id: string): FarhandError {
  return new FarhandError("already_exists", `There is already a chat "${id}".`);
}

export function storeClosed(): FarhandError {
  return new FarhandError("closed", "The store is closed.");
}

export function checkEpoch({ id, lease }: ChatHead, epoch: number): void {
  if (epoch === lease.epoch) return;
  throw new FarhandError(
    "fenced",
    `Chat "${id}" is at owner epoch ${lease.epoch}, not ${epoch}. Take its lease to write to it.`,
  );
}

export function freeLease(epoch: number): Lease {
  return { owner: null, epoch, expiresAt: 0 };
}

export function leaseExpiry(now: number, ttlMs: number): number {
  if (Number.isFinite(ttlMs) && ttlMs >= 0) return now + ttlMs;
  throw new FarhandError("invalid_input", "A lease must last a finite time, from 0 ms.");
}

/** The lease that `Store.acquireLease` grants. */
export function grantLease(
  { id, lease }: ChatHead,
  claim: { owner: string; ttlMs: number; replaces: string | undefined },
  now: number,
): Lease {
  const { owner, ttlMs, replaces } = claim;
  checkNames({ owner });
  const isHeld = lease.owner !== null && lease.expiresAt > now;
  if (isHeld && lease.owner !== owner && lease.owner !== replaces) {
    const seconds = Math.ceil((lease.expiresAt - now) / 1000);
    throw new FarhandError(
      "conflict",
      `Chat "${id}" is held by ${lease.owner}, whose lease lapses in ${seconds} s unless renewed.`,
    );
  }
  return { owner, epoch: lease.epoch + 1, expiresAt: leaseExpiry(now, ttlMs) };
}

/** The compare of compare-and-set. `stored` is undefined when the record is absent. */
export function checkVersion(key: string, stored: StoredRecord | undefined, version: number): void {
  const actual = stored?.version ?? 0;
  if (actual === version) return;
  throw new FarhandError(
    "conflict",
    `Record "${key}" is at version ${actual}, not ${version}. Read it again before changing it.`,
  );
}

export function toVersionedRecord({ key, version, value }: StoredRecord): VersionedRecord {
  return { key, version, value: JSON.parse(value) };
}

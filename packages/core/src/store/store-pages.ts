import { z } from "zod";
import type { ChatEvent } from "../chat/chat-event.ts";
import { FarhandError } from "../support/error.ts";
import { parseJson } from "../support/json.ts";
import type { FileEntry } from "./file-change.ts";
import {
  checkCounts,
  type StoredChat,
  type StoredRecord,
  toChatRecord,
  toVersionedRecord,
} from "./store-rules.ts";
import type { ChatQuery, ChatRecord, EventQuery, VersionedRecord } from "./store.ts";

const eventPageLength = 4 * 1024 * 1024;

/** A place in the list of chats, which descends by `updatedAt` and then by `id`. */
export interface ChatPosition {
  updatedAt: number;
  id: string;
}

export interface ChatScan {
  /** Only chats that come after this place in the list. */
  after: ChatPosition;
  active: boolean | undefined;
  /** One more than the page holds, which shows whether another page follows. */
  count: number;
}

const cursorSchema = z.tuple([z.number(), z.string()]);

function parseCursor(cursor: string): ChatPosition {
  const { data } = cursorSchema.safeParse(parseJson(cursor));
  if (data) return { updatedAt: data[0], id: data[1] };
  throw new FarhandError("invalid_input", "The cursor is not the `next` of a page of chats.");
}

/** What a store must fetch to answer `query`. Pass what it finds to `toChatPage`. */
export function toChatScan({ limit, cursor, active }: ChatQuery): ChatScan {
  checkCounts({ limit }, 1);
  return {
    after: cursor === undefined ? { updatedAt: Infinity, id: "" } : parseCursor(cursor),
    active: active === undefined ? undefined : Boolean(active),
    count: limit + 1,
  };
}

export function toChatPage(
  scan: ChatScan,
  found: readonly StoredChat[],
): { chats: ChatRecord[]; next?: string } {
  const chats = found.slice(0, scan.count - 1).map(toChatRecord);
  const last = chats.at(-1);
  if (!last || found.length < scan.count) return { chats };
  return { chats, next: toChatCursor(last) };
}

export function toChatCursor({ updatedAt, id }: ChatPosition): string {
  return JSON.stringify([updatedAt, id]);
}

/** Collects the answer to an `EventQuery`. Add the events above `after` until it is full. */
export class EventPage {
  readonly events: ChatEvent[] = [];
  readonly after: number;
  readonly limit: number;
  #length = 0;

  constructor({ after = 0, limit }: EventQuery) {
    checkCounts({ after });
    checkCounts({ limit }, 1);
    this.after = after;
    this.limit = limit;
  }

  get isFull(): boolean {
    return this.events.length >= this.limit || this.#length >= eventPageLength;
  }

  add(json: string): void {
    this.events.push(JSON.parse(json));
    this.#length += json.length;
  }
}

/** By UTF-16 code unit. Databases order text by UTF-8 byte, which differs beyond U+D7FF. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** A path sorts after each of its prefixes, so a directory comes before what it holds. */
export function toFileList(entries: Iterable<FileEntry>): FileEntry[] {
  return Array.from(entries, ({ path, kind, size, modifiedAt }) => ({
    path,
    kind,
    size,
    modifiedAt,
  })).sort((a, b) => compareText(a.path, b.path));
}

export function toRecordList(records: Iterable<StoredRecord>): VersionedRecord[] {
  return Array.from(records, toVersionedRecord).sort((a, b) => compareText(a.key, b.key));
}

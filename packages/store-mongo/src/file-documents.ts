import {
  type ChunkEdit,
  fileNotFound,
  type FilePlan,
  FileRead,
  type FileScope,
  pathsBelow,
} from "@farhand/core/store";
import { Binary, type Document, type ObjectId } from "mongodb";
import type { Transaction, Write } from "./connection.ts";
import type { ChunkDocument } from "./format.ts";

// The `entries` and `chunks` collections. `chat` is a chat's key.

/** The first batch would otherwise end at 101 documents, and the rest cost a round trip. */
export const batchSize = 100_000;

function bytesOf({ pieces }: ChunkDocument): Uint8Array {
  return Buffer.concat(pieces.map((piece) => piece.value()));
}

/** Stages that repeat a chat's document once for each `entry` in `scope`, and at least once. */
export function joinEntries({ entries }: Transaction, scope: FileScope): Document[] {
  if (scope !== "all" && scope.paths.length === 0) return [];
  const pipeline = scope === "all" ? [] : [{ $match: { $or: toFilters(scope) } }];
  const from = entries.collectionName;
  return [
    { $lookup: { from, localField: "key", foreignField: "chat", pipeline, as: "entry" } },
    // As one array, the entries could outgrow a document.
    { $unwind: { path: "$entry", preserveNullAndEmptyArrays: true } },
  ];
}

export async function readRange(
  { entries, chunks, session, deadline }: Transaction,
  chat: ObjectId,
  range: { path: string; offset: number; length: number },
): Promise<Uint8Array> {
  const file = await entries.findOne({ chat, path: range.path }, { session });
  if (file?.kind !== "file") throw fileNotFound(range.path);
  const read = new FileRead(file, range.offset, range.length);
  deadline.allow(read.bytes.length);
  const filter = { chat, inode: file.inode, index: { $gte: read.first, $lt: read.end } };
  for await (const chunk of chunks.find(filter, { session, batchSize })) {
    read.add(chunk.index, bytesOf(chunk));
  }
  return read.bytes;
}

export async function fileWrites(
  tx: Transaction,
  chat: ObjectId,
  plan: FilePlan,
): Promise<Write[]> {
  const entries = tx.entries.namespace;
  const chunks = tx.chunks.namespace;
  const writes: Write[] = [];
  for (const path of plan.removedPaths) {
    writes.push({ namespace: entries, name: "deleteOne", filter: { chat, path } });
  }
  for (const { path, ...entry } of plan.entries) {
    writes.push(upsert(entries, { chat, path }, { $set: entry }));
  }
  for (const { inode, first, end } of plan.removedChunks) {
    const filter = { chat, inode, index: { $gte: first, $lt: end } };
    writes.push({ namespace: chunks, name: "deleteMany", filter });
  }

  const rewrites: ChunkEdit[] = [];
  for (const edit of plan.chunks) {
    const { inode, index } = edit;
    const added = edit.appended();
    if (!added) rewrites.push(edit);
    else
      writes.push(upsert(chunks, { chat, inode, index }, { $push: { pieces: new Binary(added) } }));
  }
  const stored = await fetchChunks(tx, chat, rewrites);
  for (const edit of rewrites) {
    const { inode, index } = edit;
    const pieces = [new Binary(edit.apply(stored.get(`${inode}:${index}`)))];
    writes.push(upsert(chunks, { chat, inode, index }, { $set: { pieces } }));
  }
  return writes;
}

/** The stored bytes that `edits` build on, by `inode:index`. */
async function fetchChunks(
  { chunks, session }: Transaction,
  chat: ObjectId,
  edits: ChunkEdit[],
): Promise<Map<string, Uint8Array>> {
  const needed = edits.filter((edit) => edit.needsStored);
  if (needed.length === 0) return new Map();
  const $or = [...Map.groupBy(needed, ({ inode }) => inode)].map(([inode, ofFile]) => ({
    chat,
    inode,
    index: { $in: ofFile.map(({ index }) => index) },
  }));
  const found = await chunks.find({ $or }, { session, batchSize }).toArray();
  return new Map(found.map((chunk) => [`${chunk.inode}:${chunk.index}`, bytesOf(chunk)]));
}

function toFilters({ paths, directories }: Exclude<FileScope, "all">): Document[] {
  const below = directories.map(pathsBelow).map(([$gt, $lt]) => ({ path: { $gt, $lt } }));
  return [{ path: { $in: paths } }, ...below];
}

function upsert(namespace: string, filter: Document, update: Document): Write {
  return { namespace, name: "updateOne", filter, update, upsert: true };
}

import { pipeline } from "node:stream/promises";
import { styleText } from "node:util";
import type { FarhandClient } from "@farhand/client";
import type { FileDiff } from "@farhand/core";
import {
  describeGaps,
  describeNoChange,
  describeUncovered,
  fromCheckpointWarning,
} from "@farhand/core/workdirs";
import { connectWithWorkers, type StoreOption, workerOf } from "../connect.ts";
import { failWith } from "../failure.ts";
import { inert, jsonLine, print, say, table } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";
import { describeLive } from "../terminal/wording.ts";

export async function diff(
  given: string,
  options: StoreOption & { turn?: number; stat?: boolean; json?: boolean },
): Promise<void> {
  const turn = options.turn?.toString();
  // Waiting for a worker takes seconds, so the store answers alone if it can.
  const workerIfNeeded = async (client: FarhandClient) => {
    const { id, checkpoints } = await client.findChat(given);
    const isStored = await client.changes(id, { turn, detail: "counts" }).then(
      ({ behind }) => !behind,
      () => !checkpoints,
    );
    return isStored ? [] : workerOf(id)(client);
  };
  await using source = await connectWithWorkers(options, workerIfNeeded);
  const { id } = await source.client.findChat(given);
  const toApply = !options.json && !options.stat && !process.stdout.isTTY;
  const changes = await withProgress("Comparing", () =>
    source.client.changes(id, { turn, detail: toApply ? "binary" : undefined }),
  );
  const { files, truncated, behind, hidden = [] } = changes;
  if (options.json) return print(jsonLine(changes));
  if (files.length === 0) say(describeNoChange(changes));
  else if (options.stat) await print(table(files.map(statRow)));
  else await printPatches(files);
  for (const note of describeLive(changes)) say(note);
  // A table lacks only the files that were left out for their number.
  const listed = new Set(options.stat ? files.map(({ path }) => path) : []);
  const omitted = changes.omitted?.filter((path) => !listed.has(path));
  for (const gap of describeGaps({ ...changes, omitted }, Infinity)) say(gap, "yellow");
  if (!options.stat && (behind || truncated || hidden.some(({ why }) => why === "unreadable")))
    process.exitCode = 1;
}

async function printPatches(files: FileDiff[]): Promise<void> {
  for (const { patch, path, binary, status } of files) {
    // A pipe gets the exact bytes, for `git apply`.
    if (patch !== undefined) await print(process.stdout.isTTY ? coloured(patch) : patch);
    else if (binary) say(`${path}: ${status}, binary`, "yellow");
  }
}

export async function get(given: string, path: string, options: StoreOption): Promise<void> {
  await using source = await connectWithWorkers(options, workerOf(given));
  const { id } = await source.client.findChat(given);
  const { from, bytes } = await source.client.readFile(id, path);
  if (from === "checkpoint") {
    say(fromCheckpointWarning(path), "yellow");
    // A chat that was only checkpointed for a move has no diff.
    const changes = await source.client.changes(id, { detail: "counts" }).catch(() => undefined);
    if (changes?.uncovered) say(describeUncovered(changes.uncovered), "yellow");
  }
  const shown = process.stdout.isTTY ? asInertText(bytes) : bytes;
  await pipeline(shown, process.stdout, { end: false }).catch(
    failWith("link_down", `${path} broke off, and is not whole`),
  );
}

async function* asInertText(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  for await (const piece of bytes) yield inert(decoder.decode(piece, { stream: true }));
  yield decoder.decode();
}

function statRow({ status, path, from, additions, deletions, binary }: FileDiff): string[] {
  const name = inert(from === undefined ? path : `${from} → ${path}`).replaceAll("\n", "\\n");
  return [status, name, binary ? "binary" : `+${additions} -${deletions}`];
}

function coloured(patch: string): string {
  return inert(patch).replace(
    /^(?:(diff |--- |\+\+\+ )|(\+)|(-)|@@).*/gm,
    (line, head, added, removed) =>
      styleText(head ? "bold" : added ? "green" : removed ? "red" : "cyan", line),
  );
}

import { pipeline } from "node:stream/promises";
import { styleText } from "node:util";
import { FarhandError, type FileDiff, messageOf } from "@farhand/core";
import { connect, connectToReachable, type StoreOption, workerOf } from "../connect.ts";
import { inert, jsonLine, print, say, table } from "../terminal/output.ts";

export async function diff(
  id: string,
  options: StoreOption & { turn?: number; stat?: boolean; json?: boolean },
): Promise<void> {
  await using source = await connect(options);
  const changes = await source.client.changes(id, { turn: options.turn?.toString() });
  const { files, truncated, behind } = changes;
  if (options.json) return print(jsonLine(changes));
  if (behind)
    say(
      "This is as of the last checkpoint. It lacks the edits of the tools that have run since.",
      "yellow",
    );
  if (files.length === 0) return say("No file changed.");
  if (options.stat) return print(table(files.map(statRow)));
  for (const file of files) {
    const { patch, path, binary, status } = file;
    if (patch === undefined)
      say(`${path}: ${status}, ${binary ? "binary" : "too large to show"}`, "yellow");
    // A pipe gets the exact bytes, for `git apply`.
    else await print(process.stdout.isTTY ? coloured(patch) : patch);
  }
  if (truncated)
    say("The diff is too large to show in full. `farhand get` fetches whole files.", "yellow");
}

export async function get(id: string, path: string, options: StoreOption): Promise<void> {
  await using source = await connectToReachable(options, workerOf(id));
  const { from, bytes } = await source.client.readFile(id, path);
  if (from === "checkpoint")
    say("The chat's directory is out of reach, so this is from the last checkpoint.", "yellow");
  const shown = process.stdout.isTTY ? asInertText(bytes) : bytes;
  await pipeline(shown, process.stdout, { end: false }).catch((cause: unknown) => {
    throw new FarhandError(
      "link_down",
      `${path} broke off, and is not whole: ${messageOf(cause)}`,
      { cause },
    );
  });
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

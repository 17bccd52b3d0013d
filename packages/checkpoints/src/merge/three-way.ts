import { FarhandError } from "@farhand/core";
import { withResult } from "@farhand/core/support";
import { gitAnswer, gitStream } from "../git/run.ts";
import {
  byPath,
  differences,
  type Entry,
  keyedByPath,
  TreeReader,
  TreeWriter,
} from "../git/trees.ts";
import type { Pace } from "../pace.ts";
import type { CheckpointStorage } from "../storage/storage.ts";
import { scratchRepository } from "./scratch-git.ts";

/** By byte path. */
export type Files = Map<string, Entry>;

export interface Sides {
  base: Files;
  ours: Files;
  theirs: Files;
}

export type Change = Awaited<ReturnType<typeof differences>>[number];

/** What conflict markers call the directory's side, and the incoming one. Each is one plain word. */
export type Labels = [ours: string, theirs: string];

/**
 * Git's own merge. `changes` make the result of `ours`, with markers in the files of `conflicts`.
 * `passedOver` has their side of each conflict that can have no markers, such as a binary file's.
 * The attributes of the files in `root` apply, but only git's built-in merge drivers exist.
 */
export async function mergeFiles(
  storage: CheckpointStorage,
  sides: Sides,
  { root, labels }: { root: string; labels: Labels },
  pace: Pace,
): Promise<{ changes: Change[]; conflicts: string[]; passedOver: Entry[] }> {
  const { objects } = storage;
  const writer = new TreeWriter(objects);
  const commit = async (files: Files, parent?: string) => {
    const tree = await writer.write([...files.values()].sort(byPath), pace);
    const who = "Farhand <farhand@localhost> 0 +0000";
    const text = `tree ${tree}\n${parent ? `parent ${parent}\n` : ""}author ${who}\ncommitter ${who}\n\n`;
    return { tree, id: await objects.write("commit", Buffer.from(text)) };
  };
  // Before git 2.40, `merge-tree` finds the base only as the parent of both sides.
  const base = await commit(sides.base);
  const [ours, theirs] = [await commit(sides.ours, base.id), await commit(sides.theirs, base.id)];
  using repository = scratchRepository(storage, { [labels[0]]: ours.id, [labels[1]]: theirs.id });
  const location = { cwd: root, env: { ...repository.env, GIT_WORK_TREE: root } };
  const args = ["merge-tree", "--write-tree", "-z", ...labels];
  const chunks = withResult(gitStream(location, args, { signal: pace.signal, mayDecline: true }));
  const output = await Array.fromAsync(chunks).catch(async (error: unknown) => {
    await requireMergeTree(storage, pace);
    throw error;
  });
  const isClean = chunks.result;
  const [tree = "", ...fields] = Buffer.concat(output).toString("latin1").split("\0");
  if (!/^[0-9a-f]{40}$/.test(tree))
    throw new FarhandError("runtime_failed", `git merge-tree gave no result for ${root}.`);
  const changes = await differences(objects, ours.tree, tree, pace);
  if (isClean) return { changes, conflicts: [], passedOver: [] };
  const stages = fields.slice(0, fields.indexOf("")).map(stageIn);
  const [mine, trees] = [
    keyedByPath(stages.filter(({ stage }) => stage === 2)),
    new TreeReader(objects),
  ];
  const passedOver: Entry[] = [];
  for (const { stage, ...entry } of stages) {
    const kept = stage === 3 ? mine.get(entry.path)?.id : undefined;
    if (kept && kept !== entry.id && kept === (await trees.find(tree, entry.path))?.id)
      passedOver.push(entry);
  }
  return { changes, conflicts: conflictsIn(fields), passedOver };
}

/** One side of a conflicted file, from `MODE ID STAGE\tPATH`. */
function stageIn(field: string): Entry & { stage: number } {
  const tab = field.indexOf("\t");
  const [mode = "", id = "", stage] = field.slice(0, tab).split(" ");
  return { path: field.slice(tab + 1), mode, id, stage: Number(stage) };
}

/**
 * `fields` has the conflicted files, an empty field, and the messages: each as a count, that many
 * paths, a kind and a text. Only a message tells of some conflicts between directories.
 */
function conflictsIn(fields: string[]): string[] {
  const end = fields.indexOf("");
  const paths = fields.slice(0, end).map((field) => stageIn(field).path);
  for (let at = end + 1; end === 0 && fields[at]; at += Number(fields[at]) + 3) {
    const kind = fields[at + Number(fields[at]) + 1];
    if (kind?.startsWith("CONFLICT")) paths.push(fields[at + 1] ?? ".");
  }
  return paths.length > 0 ? [...new Set(paths)].sort() : ["."];
}

async function requireMergeTree({ location }: CheckpointStorage, { signal }: Pace): Promise<void> {
  const version = (await gitAnswer(location, ["version"], signal)) ?? "";
  const [, major, minor] = /(\d+)\.(\d+)/.exec(version) ?? [];
  if (Number(major) > 2 || Number(minor) >= 38) return;
  const message = `A merge needs git 2.38 or later, and this machine has ${version}. Upgrade git.`;
  throw new FarhandError("unsupported", message);
}

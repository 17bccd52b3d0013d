import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { hasCode } from "@farhand/core";
import { ignoring } from "@farhand/core/support";
import { readJson } from "../disk/files.ts";
import { refused } from "../errors.ts";
import type { Pace } from "../pace.ts";
import type { Snapshotter } from "../snapshot/snapshotter.ts";
import { draftKinds, draftName } from "./job.ts";
import { otherWork } from "./other-work.ts";
import { type Journal, journalSchema, planRestore, type Replaced, type Restored } from "./plan.ts";

export interface RestoreOptions {
  /** Checkpoints whose state may be replaced. */
  over?: string[];
  /** Whether a clean clone may be replaced, if its HEAD is the checkpoint's or an ancestor of it. */
  overClone?: boolean;
  /**
   * For a checkpoint that an earlier restore saved. It replaces any work done since, which is saved
   * in its turn, and gives each file exactly the mode that it had.
   */
  undo?: boolean;
  /**
   * For a directory that is a chat's own copy of a project. All of its refs and carried settings
   * become the checkpoint's, where a user's clone keeps them.
   */
  copy?: boolean;
  /** Awaited before anything is replaced. If it throws, nothing changes. */
  save?: (replaced: Replaced) => Promise<void>;
  signal?: AbortSignal;
}

export async function restore(
  directory: Snapshotter,
  id: string,
  { over = [], overClone = false, undo = false, copy = false, save }: RestoreOptions,
  pace: Pace,
): Promise<Restored> {
  const { storage, root } = directory;
  const tooLarge = (error: unknown): never => {
    throw hasCode(error, "limit_exceeded")
      ? refused(root, "it holds more than a checkpoint can")
      : error;
  };
  const journal = readJson(directory.notePath("restoring"), journalSchema);
  if (journal && !journal.from)
    for (const kind of draftKinds)
      rmSync(join(root, draftName(journal.to, kind)), { recursive: true, force: true });
  if (readdirSync(root).length === 0) {
    const plan = await planRestore(directory, { to: id, undo: undo && !copy, copy }, pace);
    await plan.check();
    return plan.apply();
  }

  const finished = journal && (await finishInterrupted(directory, journal, pace));
  const current = await directory.take(pace).catch(tooLarge);
  if (current.id === id) return finished?.restored ?? { kept: [], unfiltered: [] };
  if (!undo) {
    const known = { over: finished ? [...over, finished.to] : over, overClone };
    const why = await otherWork({ storage, root, undo, pace }, current, id, known);
    if (why) throw refused(root, why);
  }

  let plan = await planRestore(directory, { from: current.id, to: id, undo, copy }, pace);
  const from = await directory.withUnlisted(current, await plan.unlisted(), pace).catch(tooLarge);
  if (from !== current.id) plan = await planRestore(directory, { from, to: id, undo, copy }, pace);
  const replaced = await plan.check();
  if (save && replaced) {
    await save(replaced);
    if ((await directory.take(pace).catch(tooLarge)).id !== current.id)
      throw refused(root, "it changed while it was being saved");
  }
  const restored = await plan.apply();
  // What the user had is what the interrupted restore saved, unless this one replaced later work.
  const first = !(undo && restored.replaced) && finished?.restored.replaced;
  return first ? { ...restored, replaced: joined(first, restored.replaced) } : restored;
}

/** Finishes a restore that was cut off, if nobody has worked there since. */
async function finishInterrupted(directory: Snapshotter, journal: Journal, pace: Pace) {
  const plan = await planRestore(directory, journal, pace, { resumed: true });
  const isClear = await plan.check().then(() => true, ignoring("conflict"));
  if (!isClear) return undefined;
  return { to: journal.to, restored: await plan.apply() };
}

function joined(first: Replaced, second: Replaced | undefined): Replaced {
  const both = (key: "paths" | "removed") =>
    [...new Set([...first[key], ...(second?.[key] ?? [])])].sort();
  return { ...first, paths: both("paths"), removed: both("removed") };
}

import { readdirSync, rmSync } from "node:fs";
import { hasCode } from "@farhand/core";
import { otherWork } from "./other-work.ts";
import type { Pace } from "./pace.ts";
import { replaceFile, textOf } from "./paths.ts";
import { occupied } from "./restore-files.ts";
import {
  type Journal,
  journalSchema,
  type Replaced,
  type Restored,
  RestorePlan,
} from "./restore-plan.ts";
import type { Snapshotter } from "./snapshot.ts";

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
  /** Awaited before anything is replaced. If it throws, nothing changes. */
  save?: (replaced: Replaced) => Promise<void>;
  signal?: AbortSignal;
}

export async function restore(
  directory: Snapshotter,
  id: string,
  { over = [], overClone = false, undo = false, save }: RestoreOptions,
  pace: Pace,
): Promise<Restored> {
  const { root } = directory;
  const tooLarge = (error: unknown): never => {
    throw hasCode(error, "limit_exceeded")
      ? occupied(root, "it holds more than a checkpoint can")
      : error;
  };
  if (readdirSync(root).length === 0) {
    const plan = await RestorePlan.of(directory, { to: id, undo }, pace);
    await plan.check(false, pace);
    return carryOut(directory, plan, pace);
  }

  const finished = await finishInterrupted(directory, pace);
  const current = await directory.take(pace).catch(tooLarge);
  if (current.id === id) return finished?.restored ?? { kept: [], unfiltered: [] };
  if (!undo) {
    const known = { over: finished ? [...over, finished.to] : over, overClone };
    const why = await otherWork(directory, current, id, known, pace);
    if (why) throw occupied(root, why);
  }

  let plan = await RestorePlan.of(directory, { from: current.id, to: id, undo }, pace);
  const from = await directory.widen(current, await plan.unlisted(pace), pace).catch(tooLarge);
  if (from !== current.id) plan = await RestorePlan.of(directory, { from, to: id, undo }, pace);
  await plan.check(false, pace);
  const { replaced } = plan;
  if (save && replaced) {
    await save(replaced);
    if ((await directory.take(pace).catch(tooLarge)).id !== current.id)
      throw occupied(root, "it changed while it was being saved");
  }
  const restored = await carryOut(directory, plan, pace);
  // What the user had is what the interrupted restore saved, unless this one replaced later work.
  const first = !(undo && restored.replaced) && finished?.restored.replaced;
  return first ? { ...restored, replaced: joined(first, restored.replaced) } : restored;
}

/** Finishes a restore that was cut off, if there is one and nobody has worked there since. */
async function finishInterrupted(directory: Snapshotter, pace: Pace) {
  const note = textOf(directory.notePath("restoring"));
  if (!note) return undefined;
  const journal: Journal = journalSchema.parse(JSON.parse(note));
  const plan = await RestorePlan.of(directory, journal, pace);
  try {
    await plan.check(true, pace);
  } catch (error) {
    if (hasCode(error, "conflict")) return undefined;
    throw error;
  }
  return { to: journal.to, restored: await carryOut(directory, plan, pace) };
}

async function carryOut(directory: Snapshotter, plan: RestorePlan, pace: Pace): Promise<Restored> {
  replaceFile(directory.notePath("restoring"), JSON.stringify(plan.journal));
  const restored = await plan.apply(pace);
  rmSync(directory.notePath("restoring"));
  return restored;
}

function joined(first: Replaced, second: Replaced | undefined): Replaced {
  const both = (key: "paths" | "removed") =>
    [...new Set([...first[key], ...(second?.[key] ?? [])])].sort();
  return { ...first, paths: both("paths"), removed: both("removed") };
}

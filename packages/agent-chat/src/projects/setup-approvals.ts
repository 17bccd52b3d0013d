import { hash } from "node:crypto";
import type { ApprovalRequest, Store } from "@farhand/core";
import { ignoring } from "@farhand/core/support";
import { type Project, setupKind, type SetupOrder } from "@farhand/core/workdirs";
import type { ChatState } from "../log/state.ts";

/** A record for each script that the user has approved for a project. */
const collection = "approved-setups";

/** A worker can claim any `id` for its project, but not another's `worker`. */
function keyOf({ worker, id }: Project, script: string): string {
  return hash("sha256", JSON.stringify([worker ?? null, id, script]));
}

/**
 * The set-up that the chat's next turn is to run, unless its copy has had it. A script runs the
 * project's other files, so an earlier yes holds only while no agent has changed them.
 */
export async function setupOrderFor(
  store: Store,
  { project, copy, setup: script, parent, worker, bases, saved }: ChatState,
): Promise<SetupOrder | undefined> {
  if (!project || !copy || script === undefined) return undefined;
  // A child is sent its parent's edits, and nothing of a worker's may run unasked on the source.
  const isUsers = !parent && (worker !== null || project.worker === undefined);
  if (!isUsers || !(await store.getRecord(collection, keyOf(project, script))))
    return { script, approved: false };
  const sent = bases.at(-1)?.id;
  return { script, approved: saved?.last === sent, approvedFor: sent };
}

/** Call it for each request that the user approves. It counts only if it showed the project's own script. */
export async function rememberSetup(
  store: Store,
  { project, setup: script }: ChatState,
  { kind, subject }: ApprovalRequest,
): Promise<void> {
  if (kind !== setupKind || subject !== script || !project) return;
  const record = { project: project.path, script };
  await store.putRecord(collection, keyOf(project, script), record, 0).catch(ignoring("conflict"));
}

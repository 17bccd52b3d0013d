import { isDeepStrictEqual } from "node:util";
import { FarhandError, hasCode, messageOf } from "@farhand/core";
import { describePlace } from "@farhand/core/chat";
import { parseOrThrow } from "@farhand/core/support";
import {
  type Capture,
  checkpointIdSchema,
  fileList,
  listFiles,
  maxBases,
  type Merged,
  mergedSchema,
  type SyncOptions,
  syncOptionsSchema,
} from "@farhand/core/workdirs";
import { connect, mergesOf } from "../connect.ts";
import type { ChatParts } from "../lifecycle/parts.ts";
import type { ChatState } from "../log/state.ts";
import { saveAfterAnyRestart } from "../relocate/after-restart.ts";
import { beginMove } from "../relocate/move.ts";
import { type Notice, tell } from "../relocate/notices.ts";
import { provideCopy } from "../relocate/to-copy.ts";
import { noteSynced } from "./applied-work.ts";
import { checkpointsOf, mergesAt, projectPlace } from "./project-place.ts";
import { secretsSent } from "./secret-notices.ts";
import { supplyOf } from "./supply.ts";

/** The project as it is now, and the checkpoint whose changes both it and the chat have. */
interface Newer {
  capture: Capture;
  base: string;
}

/** As `AgentChat.sync`. */
export async function syncProject(chat: ChatParts, given: SyncOptions): Promise<Merged> {
  const { log, steps } = chat;
  const options = parseOrThrow(syncOptionsSchema, given, "The options to sync");
  // No turn starts until the result is disposed of.
  using _moving = beginMove(chat);
  const state = await steps.run(() => log.state);
  refuseUnfit(log.id, state);
  const gaps: string[] = [];
  const newer = await findNewer(chat, options, (text) => gaps.push(text));
  const { capture, base } = newer;
  const { id, path } = capture.project;
  const hasSameFiles =
    id === state.project?.id && capture.id === base && base === state.bases.at(-1)?.id;
  if (hasSameFiles && (await hasSameExtras(chat, capture))) {
    // Or the store would hold its packs for a new chat, even after this one's removal.
    await chat.host.projects.keep({ packs: capture.packs }, log.id);
    return withoutEdits("unchanged", path);
  }
  const isUntouched = state.cwd === null && state.saved?.last === state.bases.at(-1)?.id;
  const merged = await (isUntouched
    ? startAfresh(chat, newer)
    : mergeIntoCopy(chat, newer, options.markers));
  return { ...merged, gaps };
}

/** Whether the chat has the capture's set-up and included files, which its id does not cover. */
async function hasSameExtras(chat: ChatParts, capture: Capture): Promise<boolean> {
  const { state } = chat.log;
  const [had, has] = await Promise.all([state, capture].map((one) => includedOf(chat, one)));
  return state.setup === capture.setup && isDeepStrictEqual(had, has);
}

async function includedOf({ host, closed }: ChatParts, { sealed }: Pick<Capture, "sealed">) {
  return sealed && host.projects.sealed.open(sealed, closed);
}

function refuseUnfit(id: string, { copy, turn, bases }: ChatState): void {
  if (!copy) {
    const message = `Chat ${id} does not work in a copy of a project, so it has nothing to sync with.`;
    throw new FarhandError("invalid_input", message);
  }
  if (turn) {
    const message = `Chat ${id} is in a turn, whose files must not change under it. Wait for its end, or stop it.`;
    throw new FarhandError("conflict", message);
  }
  if (bases.length >= maxBases) {
    const message = `A chat can be sent its project ${maxBases} times. Apply its work, and start a new chat.`;
    throw new FarhandError("limit_exceeded", message);
  }
}

async function findNewer(
  { host, log, closed }: ChatParts,
  { from, given, acceptedWarning }: SyncOptions,
  onWarning: (text: string) => void,
): Promise<Newer> {
  if (given?.base !== undefined) return { capture: given.capture, base: given.base };
  const place = projectPlace(log.id, log.state, from, "--from");
  const merges = await mergesAt(host, place, closed);
  const capture =
    given?.capture ??
    (await host.projects.capture(place.path, {
      worker: place.worker,
      onWarning,
      acceptedWarning,
      signal: closed,
    }));
  if (from === undefined && capture.project.path !== place.path) {
    const message = `The capture is of ${capture.project.path}, and the chat's project is ${place.path}. Name the directory with --from.`;
    throw new FarhandError("invalid_input", message);
  }
  const { history } = checkpointsOf(log.id, log.state);
  const base = await merges.base(history, capture.project.path, closed);
  return { capture, base: parseOrThrow(checkpointIdSchema, base, "The merge's base", "protocol") };
}

/** A chat whose copy has yet to be made starts from the newer capture, which needs no worker. */
async function startAfresh(chat: ChatParts, newer: Newer): Promise<Merged> {
  const { host, log, steps } = chat;
  const { capture } = newer;
  await host.projects.keep(capture, log.id);
  const saved = {
    type: "checkpoint.saved",
    id: capture.id,
    size: log.state.saved?.size ?? 0,
  } as const;
  await steps.run((step) => step.append([sentEntry(log.state, newer), saved]));
  return withoutEdits("merged", capture.project.path);
}

async function mergeIntoCopy(chat: ChatParts, newer: Newer, markers?: boolean): Promise<Merged> {
  const { host, log, steps, checkpoints, closed } = chat;
  const { capture, base } = newer;
  const { client, info } = await connect(host, log.state.worker, closed);
  await provideCopy(chat, info.boot, () => {}, closed);
  await saveAfterAnyRestart(chat, closed);

  const { cwd, worker, key } = log.state;
  const before = checkpointsOf(log.id, log.state).last;
  const bases = [...log.state.bases, { id: capture.id, packs: capture.packs }];
  const supply = supplyOf(host, {
    state: { ...log.state, bases },
    readFile: (...args) => log.readFile(...args),
  });
  const included = await includedOf(chat, capture);
  const request = { bases, cwd: cwd ?? "", from: base, to: capture.id, markers, included };
  const record = (...notices: Notice[]) =>
    steps.run((step) => {
      const { entries, notes } = tell(log.state, notices);
      return step.append(entries, { state: { notes } });
    });
  try {
    const answer = await mergesOf(client).sync(request, supply, closed);
    const merged = parseOrThrow(mergedSchema, answer, "The result of the merge", "protocol");
    if (merged.outcome === "conflict") return merged;
    if (merged.outcome === "merged") await record(syncedNotice(capture.project.path, merged));
    if (capture.secrets && !isDeepStrictEqual(capture.secrets, log.state.secrets))
      await record(...secretsSent(capture.secrets));
    await host.projects.keep(capture, log.id);
    // With the checkpoint that has them: an apply would otherwise take the user's edits out again.
    if (!(await checkpoints.saveNow(info.boot, closed, sentEntry(log.state, newer))))
      throw new FarhandError("link_down", `${describePlace(worker)} was restarted.`);
    await noteSynced(host.store, key, before, checkpointsOf(log.id, log.state).last);
    return merged;
  } catch (cause) {
    if (!hasCode(cause, "link_down", "runtime_failed")) throw cause;
    const text = `A sync was cut off, so the chat's copy may have only some of the user's edits. ${messageOf(cause)}`;
    await record({ level: "warning", text, forModel: `${text} ${readAgain}` });
    throw new FarhandError(cause.code, `${text} Run \`farhand sync ${log.id}\` again.`, { cause });
  }
}

/** The chat goes on in the subdirectory that it began in. */
function sentEntry({ project }: ChatState, { capture, base }: Newer) {
  const subdirectory = project?.subdirectory ?? "";
  const sent = { ...capture, project: { ...capture.project, subdirectory } };
  return { type: "project.sent", ...sent, base } as const;
}

const readAgain = "Read a file again before you edit it.";

function syncedNotice(path: string, merged: Merged): Notice {
  const listed = (lead: string, files: Merged["added"]) =>
    files.paths.length > 0 ? [`${lead}: ${listFiles(files)}`] : [];
  const lists = [
    ...listed("Added", merged.added),
    ...listed("Changed", merged.changed),
    ...listed("Removed", merged.removed),
    ...listed(
      "In conflict with the chat's work, with markers, or if binary with the chat's version beside it as NAME~chat",
      merged.conflicts,
    ),
  ];
  const lead = `The user has edited the project, and those edits are now in your files, uncommitted. Keep them. ${readAgain} These paths are from ${merged.cwd}:`;
  return {
    level: merged.conflicts.paths.length > 0 ? "warning" : "info",
    text: [`The chat was given the newer edits in ${path}.`, ...lists].join("\n"),
    forModel: [lead, ...lists].join("\n"),
  };
}

function withoutEdits(outcome: Merged["outcome"], cwd: string): Merged {
  const none = fileList([]);
  const lists = { added: none, changed: none, removed: none, conflicts: none, leftOut: none };
  return { outcome, cwd, ...lists, gaps: [] };
}

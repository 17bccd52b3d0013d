import { describePlace } from "@farhand/core/chat";
import {
  describeSave,
  includePath,
  type LeftBehind,
  listFiles,
  type Project,
  type Restored,
  type SecretsReport,
  shellWord,
  type Survey,
} from "@farhand/core/workdirs";
import { type Placed, secretsMissing, secretsSent } from "../projects/secret-notices.ts";
import { clip, type Notice, withNote } from "../turn/model-notes.ts";

/** What the user and the model are told when a chat changes its place, or its worker restarts. */

export type { Notice };

interface Place {
  worker: string | null;
  cwd: string | null;
}

type From = Place & {
  sessionId: string | null;
  project?: Project;
  copy?: true;
  secrets?: SecretsReport;
};

/** How a relocation went. */
export interface Arrival {
  place: Place;
  /** Absent if no files came along. */
  delivery?: Restored & Placed;
  /** Whether their checkpoint was taken for this relocation. */
  fresh: boolean;
  /** A line for each call whose edits they may lack. */
  lost: string[];
  /** What kept the files from coming, if they were meant to. */
  obstacle?: Error;
  /** A directory of the user's that was left alone. */
  passedOver?: string;
}

interface Remarks {
  /** Why the chat has moved, if the user did not ask for it. */
  why?: string;
  /** For the user alone. */
  advice?: string;
}

/** The entries for the user, and the chat's notes for the model with these added. */
export function tell({ notes }: { notes: string[] }, notices: Notice[]) {
  return {
    entries: notices.map(({ level, text }) => ({ type: "notice", level, text }) as const),
    notes: notices
      .flatMap(({ forModel }) => (forModel ? clip(forModel) : []))
      .reduce(withNote, notes),
  };
}

export function tellArrival(from: From, arrival: Arrival, remarks: Remarks): Notice[] {
  const { place, delivery } = arrival;
  if (!delivery) return movedWithoutFiles(from, arrival, remarks);
  const arrived =
    from.project && from.copy && from.cwd === null
      ? [startedIn(from.project, place, delivery), ...secretsSent(from.secrets)]
      : [movedWithFiles(from, arrival, delivery, remarks)];
  return [
    ...arrived,
    ...secretsMissing(delivery, from.secrets),
    ...replacedIn(place.worker, delivery),
  ];
}

/** For a chat's first directory. The model has known no other, so it is told only what is missing. */
function startedIn(project: Project, { worker }: Place, { cwd, leftBehind }: Restored): Notice {
  const original = { worker: project.worker ?? null, cwd: project.path };
  const missing = leftBehindLines(original, leftBehind);
  const text = lines(
    `This chat works in a copy of ${project.path}, in ${cwd} on ${describePlace(worker)}.`,
    ...missing,
  );
  return { level: "info", text, forModel: missing.length > 0 ? text : undefined };
}

function movedWithFiles(
  from: From,
  { place: to, lost, fresh }: Arrival,
  { cwd, leftBehind, unplaced }: Restored,
  { why, advice }: Remarks,
): Notice {
  const moved =
    from.worker !== to.worker || fresh
      ? `${movedFrom(from, to)} Its files are now in ${cwd}.`
      : `This chat's files were put back, in ${cwd}.`;
  const stale =
    !fresh && "They are those of its last checkpoint, and lack what was changed after that.";
  const ignored =
    "Ignored files, such as installed packages, did not come along, nor did running commands.";
  const included =
    unplaced && from.secrets?.included && `Those that ${includePath} names did, as they were sent.`;
  const losses = [...lostEdits(lost), ...leftBehindLines(from, leftBehind)];
  const told = lines(sentences(why, moved, stale, ignored, included), ...losses);
  const renamed =
    from.sessionId !== null &&
    from.cwd !== null &&
    from.cwd !== cwd &&
    `Paths that began with ${from.cwd} now begin with ${cwd}.`;
  return {
    level: why || advice || losses.length > 0 ? "warning" : "info",
    text: lines(told, advice),
    forModel: lines(told, renamed),
  };
}

function movedWithoutFiles(
  from: From,
  { place: to, obstacle }: Arrival,
  { why, advice }: Remarks,
): Notice[] {
  if (from.sessionId === null && obstacle === undefined) return [];
  const told = sentences(
    why,
    movedFrom(from, to),
    `Its history came along, but the files in ${from.cwd ?? "its working directory"} did not, nor did running commands.`,
    to.cwd !== null && to.cwd !== "." && `It now works in ${to.cwd}.`,
  );
  return [{ level: "warning", text: lines(told, obstacle?.message, advice), forModel: told }];
}

/** For a move that has left a directory of the user's alone. */
export function howToName(chatId: string, worker: string | null, passedOver: string): string {
  const command = `farhand move ${chatId} --to ${shellWord(worker ?? ".")} --cwd ${shellWord(passedOver)}`;
  return `${passedOver} has files, and was left alone. If it is a clone that this chat should work in, name it: ${command}`;
}

/** What a move has done to a directory of the user's. */
export function replacedIn(worker: string | null, restored: Restored): Notice[] {
  const { cwd, saves, kept, unfiltered } = restored;
  const stayed =
    kept?.paths.length &&
    `These stay in ${cwd} as they were, since the chat now ignores them or could not read them: ${listFiles(kept)}`;
  const forModel = unfiltered?.paths.length
    ? `These came to ${cwd} in the form that git stores, and a move runs no git filter. Delete each and \`git checkout\` it: ${listFiles(unfiltered)}`
    : undefined;
  const saved = saves.map((save) => describeSave(save, worker));
  const text = lines(...saved, stayed || undefined, forModel);
  return text ? [{ level: "warning", text, forModel }] : [];
}

/** Why the files are put back after a restart. */
export function lostInRestart(worker: string | null, { cwd, holds, origin, lacking }: Survey) {
  const restarted = `Worker ${worker} was restarted`;
  if (holds === "nothing") return `${restarted}, and ${cwd} was empty or gone.`;
  const cause =
    origin === "new"
      ? "The directory or its repository has been made anew"
      : "Whether the worker lost its disk or somebody undid them is not known";
  return `${restarted}, and these files in ${cwd} lack the chat's changes: ${listFiles(lacking)}. ${cause}. It was left as it is.`;
}

/** For a chat that stays in its directory after a restart. Undefined if nothing is amiss. */
export function foundAfterRestart(
  chatId: string,
  worker: string | null,
  { cwd, holds, origin, lacking }: Survey,
  lost: string[],
): Notice | undefined {
  const restarted = `Worker ${worker} was restarted.`;
  if (lacking.paths.length > 0) {
    const told = `${restarted} It still has ${cwd}, but the chat's changes to these files have been undone there, and they stay so: ${listFiles(lacking)}`;
    const advice = `\`farhand diff ${chatId} --turn N\` still shows what each turn changed.`;
    return { level: "warning", text: lines(told, advice), forModel: told };
  }
  if (lost.length === 0 || (holds === "other" && origin === "same")) return undefined;
  return holds === "last"
    ? warning(
        `${restarted} ${cwd} is just as the chat's last checkpoint has it.`,
        ...lostEdits(lost),
      )
    : warning(
        `${restarted} Whether ${cwd} still has the edits of these calls is not known:`,
        ...lost,
      );
}

/** The same for the user and the model. */
export function warning(...parts: string[]): Notice {
  const text = lines(...parts);
  return { level: "warning", text, forModel: text };
}

function movedFrom(from: Place, to: Place): string {
  return from.worker === to.worker
    ? `This chat moved to another directory on ${describePlace(to.worker)}.`
    : `This chat moved from ${describePlace(from.worker)} to ${describePlace(to.worker)}.`;
}

function lostEdits(calls: string[]): string[] {
  if (calls.length === 0) return [];
  return ["Whatever these calls changed since that checkpoint is gone:", ...calls];
}

function leftBehindLines(from: Place, { items, more }: LeftBehind = { items: [], more: 0 }) {
  if (items.length === 0) return [];
  const where = `${from.cwd ?? "its directory"} on ${describePlace(from.worker)}`;
  // A project may have many tags, so those of one repository share a line.
  const groups = Map.groupBy(items, (item) => (item.kind === "tag" ? item.repository : item));
  const merged = [...groups.values()].flatMap(([first, ...rest]) =>
    first ? { ...first, name: [first, ...rest].map(({ name }) => name).join(", ") } : [],
  );
  return [
    `These did not come along from ${where}:`,
    ...merged.map((item) => `- ${nameOf(item)}${item.repository && `, in ${item.repository}`}`),
    ...(more > 0 ? [`- and ${more} more of these kinds`] : []),
  ];
}

const whyFilesOnly = new Map([
  ["subdirectory", "the chat works in a subdirectory of the repository"],
  ["partial", "it is a partial clone"],
  ["secrets", "a commit has one of the project's secrets"],
  ["sha256", "the repository uses SHA-256"],
]);

function nameOf({ kind, name }: LeftBehind["items"][number]): string {
  switch (kind) {
    case "stash":
      return `the stash entry ${name}`;
    case "operation":
      return `the ${name} in progress`;
    case "branch":
      return `the unpushed branch ${name}`;
    case "tag":
      return `the tags ${name} (\`git fetch --tags\` brings those that a remote has)`;
    case "secret-commits":
      return `the commits of ${name}, from the first that has one of the project's secrets`;
    case "unreadable":
      return `${name}, which could not be read`;
    case "git-state":
      return `the commits, the branch and what is staged (${whyFilesOnly.get(name) ?? name})`;
  }
}

type Part = string | false | undefined;

function sentences(...parts: Part[]): string {
  return parts.filter(Boolean).join(" ");
}

function lines(...parts: Part[]): string {
  return parts.filter(Boolean).join("\n");
}

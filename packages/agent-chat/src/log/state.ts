import { type ChatEvent, type ChatSummary, type EventOf, FarhandError } from "@farhand/core";
import { cursorSchema, type StoreKnowledge } from "@farhand/core/backend";
import {
  addUsage,
  approvalModeSchema,
  type Grant,
  grantSchema,
  poolSchema,
  usageSchema,
} from "@farhand/core/chat";
import type { ChatRecord } from "@farhand/core/store";
import { describeIssues } from "@farhand/core/support";
import {
  attemptSchema,
  captureSchema,
  type Pack,
  packedCheckpointSchema,
  packSchema,
  projectSchema,
} from "@farhand/core/workdirs";
import { z } from "zod";
import { advanceCheckpoints, checkpointStateSchema } from "./checkpoint-log.ts";
import { withNote } from "../turn/model-notes.ts";
import { sourceToolKind } from "../turn/rules.ts";

/** A turn, and the event that holds its prompt. */
const turnRef = z.object({ id: z.string(), seq: z.int() });

/** A turn that the source ended or suspended by itself, so that its worker may have gone on with it. */
const leftTurnSchema = z.object({
  turnId: z.string(),
  worker: z.string(),
  cwd: z.string().nullable(),
  /** Its last committed batch. */
  cursor: cursorSchema,
  /** Whether the user was told that the worker may still be acting, and so waits to hear more. */
  warned: z.boolean(),
});
export type LeftTurn = z.infer<typeof leftTurnSchema>;

/** What a source needs in order to go on with a chat without reading its log. It is the store's `meta`. */
const chatStateSchema = z.object({
  // These follow from the log.
  title: z.string(),
  agent: z.string(),
  definitionSeq: z.int(),
  worker: z.string().nullable(),
  /** As it was asked for, and as the chat client then resolved it. */
  askedCwd: z.string().nullable(),
  cwd: z.string().nullable(),
  pool: poolSchema.nullable(),
  checkpoints: z.boolean(),
  ...checkpointStateSchema.shape,
  project: projectSchema.optional(),
  attempt: attemptSchema.optional(),
  /** Each capture of the project that the chat has been sent, the oldest first. */
  bases: z.array(packedCheckpointSchema).default([]),
  /** Those of the latest capture. */
  ...captureSchema.pick({ setup: true, secrets: true, sealed: true }).shape,
  /** Each `sealed` that the chat has had, and keeps in the store. */
  sealedPacks: z.array(packSchema).default([]),
  /** Whether its directory is a copy of that project, which Farhand makes and owns. */
  copy: z.literal(true).optional(),
  /** Its copy was found missing. One that is there now was made by a relocation that did not get to say so. */
  copyWasLost: z.literal(true).optional(),
  sessionId: z.string().nullable(),
  hasHistory: z.boolean(),
  turn: turnRef.nullable(),
  /** Whether the open turn only summarises, so that the model is told nothing in it. */
  compacting: z.boolean(),
  /** Whether the open turn has left its worker, and waits to go on. */
  suspended: z.boolean(),
  queue: z.array(turnRef),
  /** The latest turns, each with its first event, so that a prompt sent twice is stored once. */
  recent: z.array(turnRef),
  /** The latest steering messages, each with the turn that got it, for the same reason. */
  steered: z.array(turnRef.extend({ steerId: z.string() })),
  grants: z.array(grantSchema),
  /** `seq` is that of `chat.adopted`. */
  parent: z.object({ id: z.string(), depth: z.int(), seq: z.int() }).nullable(),
  lastStatus: z.enum(["new", "completed", "aborted", "failed", "interrupted"]),
  /** For a reader of the last events alone: where the plan and the todos are (0: nowhere), and the total. */
  planSeq: z.int(),
  todosSeq: z.int(),
  usage: usageSchema,
  // These do not.
  key: z.string(),
  placement: z.int(),
  /** The last committed batch of the current placement. Null once that has been given up. */
  cursor: cursorSchema.nullable(),
  /** The last committed batch of the placements before the current one. */
  earlierCursor: cursorSchema.nullable().default(null),
  /** Until their workers have stopped them, and said what they did. */
  leftTurns: z.array(leftTurnSchema).default([]),
  /** The boot id that the latest turn was sent to. */
  boot: z.string().nullable(),
  filesAt: cursorSchema.nullable(),
  /** For the model, with each prompt until a turn completes. */
  notes: z.array(z.string()),
  /** Those that came while a turn was running. They join `notes` when it ends. */
  laterNotes: z.array(z.string()).default([]),
  /** The latest `tighten`, and its time. */
  tightened: z.object({ approve: approvalModeSchema, at: z.number() }).optional(),
  /** Whether a program gave the chat tools of its own, so that only that program can resume it. */
  hasOwnTools: z.boolean(),
  /** Whether it came from an export that nobody vouched for. */
  readOnly: z.boolean().optional(),
  /** Never stored: why the stored state cannot be read. The rest then comes from the log alone. */
  damage: z.string().optional(),
});
export type ChatState = z.infer<typeof chatStateSchema>;

const recentTurns = 32;
/** Past these, the oldest grants are forgotten, and asked about again. */
const kept = { grants: 200, subjectLength: 4096 };

export function initialState(chatId: string): ChatState {
  return {
    title: "",
    agent: "",
    definitionSeq: 0,
    worker: null,
    askedCwd: null,
    cwd: null,
    pool: null,
    checkpoints: false,
    saved: null,
    parted: false,
    owed: [],
    visited: [],
    bases: [],
    sealedPacks: [],
    sessionId: null,
    hasHistory: false,
    turn: null,
    compacting: false,
    suspended: false,
    queue: [],
    recent: [],
    steered: [],
    grants: [],
    parent: null,
    lastStatus: "new",
    planSeq: 0,
    todosSeq: 0,
    usage: {},
    key: `${chatId}.${crypto.randomUUID().slice(0, 8)}`,
    placement: 0,
    cursor: null,
    earlierCursor: null,
    leftTurns: [],
    boot: null,
    filesAt: null,
    notes: [],
    laterNotes: [],
    hasOwnTools: false,
  };
}

export function chatIdOfKey(key: string): string {
  return key.slice(0, key.lastIndexOf("."));
}

/** The `meta` of a chat until the last line of its export has been checked. */
export const importing = "importing";

/**
 * Undefined for a record that is not a whole chat: one still being made, or a bare SDK session. A
 * chat whose state cannot be read gets an empty one, with `damage`.
 */
export function stateOf(record: ChatRecord | undefined): ChatState | undefined {
  if (!record) return undefined;
  const { data, error } = chatStateSchema.safeParse(record.meta);
  if (data || record.lastSeq === 0 || record.meta === importing) return data;
  return {
    ...initialState(record.id),
    ...chatStateSchema.pick({ key: true }).safeParse(record.meta).data,
    title: "(Its stored state cannot be read.)",
    lastStatus: "failed",
    readOnly: true,
    damage: describeIssues(`The stored state of chat ${record.id}`, error),
  };
}

/** The last committed batch of any placement. */
export function lastCommitted({ cursor, earlierCursor }: ChatState): ChatState["cursor"] {
  return cursor && cursor.n > 0 ? cursor : earlierCursor;
}

export function knowledgeOf(state: ChatState): StoreKnowledge {
  const { placement, turn, cursor, leftTurns } = state;
  const turns = leftTurns.map((left) => ({ turnId: left.turnId, cursor: left.cursor }));
  if (turn && cursor) turns.push({ turnId: turn.id, cursor });
  return { placement, committed: lastCommitted(state), turns };
}

export function noSuchChat(id: string): FarhandError {
  return new FarhandError("not_found", `There is no chat ${id} in this store.`);
}

/** An export names an endpoint, variables, commands and a directory, and anybody can write one. */
export function refuseReadOnly(id: string, { readOnly, damage }: ChatState): void {
  if (damage !== undefined) {
    const message = `${damage}. If a later release wrote it, upgrade Farhand. Otherwise export the chat, remove it, and import it with --trusted.`;
    throw new FarhandError("internal", message, { reason: "damaged" });
  }
  if (!readOnly) return;
  const message = `Chat ${id} was imported only to be read. If you trust whoever made the export, remove the chat, and import it again with --trusted.`;
  throw new FarhandError("forbidden", message);
}

export function advance(before: ChatState, event: ChatEvent): ChatState {
  const state = { ...before, ...advanceCheckpoints(before, event) };
  const ref = { id: event.turnId ?? "", seq: event.seq };
  const others = (refs: ChatState["queue"]) => refs.filter(({ id }) => id !== ref.id);
  const recent = () =>
    state.recent.some(({ id }) => id === ref.id)
      ? state.recent
      : [...state.recent, ref].slice(-recentTurns);
  switch (event.type) {
    case "chat.defined":
      return { ...state, agent: event.definition.name, definitionSeq: event.seq };
    case "chat.placed":
      return {
        ...state,
        worker: event.worker,
        askedCwd: event.cwd,
        cwd: event.cwd,
        ...event.carried,
        copy: event.copy,
        copyWasLost: undefined,
        grants: grantsAfter(before, event),
      };
    case "project.sent": {
      const { project, id, packs, attempt = state.attempt, setup, secrets, sealed } = event;
      return {
        ...state,
        project,
        attempt,
        bases: [...state.bases, { id, packs }],
        setup,
        secrets,
        sealed,
        sealedPacks: sealed ? [...state.sealedPacks, sealed] : state.sealedPacks,
      };
    }
    case "chat.configured":
      return { ...state, pool: event.pool, checkpoints: event.checkpoints };
    case "turn.suspended":
    case "turn.continued":
      return { ...state, suspended: event.type === "turn.suspended" };
    case "session.opened":
      return { ...state, sessionId: event.sessionId, cwd: event.cwd };
    case "plan.changed":
      return { ...state, planSeq: event.seq };
    case "todos.changed":
      return { ...state, todosSeq: event.seq };
    case "usage.reported": {
      const usage = { ...state.usage };
      addUsage(usage, event.usage);
      return { ...state, usage };
    }
    case "turn.steered": {
      const steer = { ...(state.turn ?? ref), steerId: event.steerId };
      return { ...state, steered: [...state.steered, steer].slice(-recentTurns) };
    }
    case "chat.adopted":
      return { ...state, parent: { id: event.parentId, depth: event.depth, seq: event.seq } };
    case "approval.answered":
      if (!event.grant || event.grant.subject.length > kept.subjectLength) return state;
      return { ...state, grants: [...state.grants, event.grant].slice(-kept.grants) };
    case "turn.queued": {
      const place = event.first ? 0 : state.queue.findIndex(({ id }) => id === ref.id);
      const queue = others(state.queue);
      return {
        ...state,
        queue: queue.toSpliced(place === -1 ? queue.length : place, 0, ref),
        recent: recent(),
      };
    }
    case "turn.started": {
      const started = { turn: ref, compacting: event.compact === true, recent: recent() };
      return {
        ...state,
        ...started,
        title: state.title || titleOf(event.text),
        queue: others(state.queue),
      };
    }
    case "turn.ended": {
      if (event.unstarted) return { ...state, queue: others(state.queue) };
      const told = event.status === "completed" && !state.compacting;
      return {
        ...state,
        turn: null,
        suspended: false,
        lastStatus: event.status,
        hasHistory: state.hasHistory || told,
        notes: state.laterNotes.reduce(withNote, told ? [] : state.notes),
        laterNotes: [],
      };
    }
    default:
      return state;
  }
}

/**
 * "Always" was said of a command or a path in one project. It holds where that project's files go,
 * except on the source, where it would let a worker's request run on the user's own machine.
 */
function grantsAfter({ grants, worker, cwd }: ChatState, to: EventOf<"chat.placed">): Grant[] {
  const stays = to.worker === worker && to.cwd === cwd;
  if (stays || (to.carried && to.worker !== null)) return grants;
  return grants.filter(({ kind }) => kind === sourceToolKind);
}

/** All that the chat's checkpoints build on, each once. */
export function packsOf({ bases }: ChatState): Pack[] {
  return [...new Map(bases.flatMap(({ packs }) => packs).map((pack) => [pack.id, pack])).values()];
}

export function isActive({ turn, queue }: ChatState): boolean {
  return turn !== null || queue.length > 0;
}

/** The turn with that id, if it is one of the latest, or has not ended. */
export function findAccepted({ recent, turn, queue }: ChatState, id: string | undefined) {
  return [...recent, ...(turn ? [turn] : []), ...queue].find((ref) => ref.id === id);
}

export function summarize(record: ChatRecord, state: ChatState): Omit<ChatSummary, "needsTools"> {
  const { id, lastSeq, createdAt, updatedAt } = record;
  const { title, agent, worker, cwd, pool, checkpoints, turn, queue, parent } = state;
  const status = isActive(state) ? "running" : state.lastStatus;
  return {
    id,
    title,
    agent,
    parentId: parent?.id ?? null,
    depth: parent?.depth ?? 0,
    worker,
    cwd,
    pool,
    checkpoints,
    ...(state.project && { project: state.project, copy: state.copy }),
    ...(state.attempt && { attempt: state.attempt }),
    status,
    turn,
    queue: queue.map((queued) => queued.id),
    ...(state.readOnly && { readOnly: true }),
    lastSeq,
    createdAt,
    updatedAt,
  };
}

function titleOf(prompt: string): string {
  return prompt.trimStart().slice(0, 80).replace(/\s+/g, " ").trimEnd().toWellFormed();
}

import { z } from "zod";
import { subjectLength } from "../support/limits.ts";
import { agentDefinitionSchema } from "../definition/agent-definition.ts";
import { errorInfoSchema } from "../support/error.ts";
import { jsonSchema } from "../support/json.ts";
import { poolSchema } from "./pool.ts";
import { grantSchema, promptSchema } from "./prompt.ts";
import { trustPolicySchema } from "../definition/trust-profile.ts";
import { attemptSchema, captureSchema } from "../workdirs/project.ts";
import { checkpointIdSchema, momentSchema } from "../workdirs/workdirs.ts";

const id = z.string().min(1).max(512);
const count = z.int().nonnegative();
const event = <const T extends string, S extends z.ZodRawShape>(type: T, shape: S) =>
  z.object({ type: z.literal(type), ...shape });

/** Set on a sub-agent's events: the tool call that started the sub-agent. */
const nested = { parentCallId: id.optional() };

export const toolResultSchema = z.object({
  /** `interrupted`: the call was cut off, and nobody knows how much of it took effect. */
  status: z.enum(["succeeded", "failed", "denied", "interrupted"]),
  output: z.string(),
  /** For the model to look at. `data` is base64. */
  images: z.array(z.object({ mimeType: z.string(), data: z.string() })).optional(),
  /** With `denied`: the turn ends, and the model sees `output` only in the next one. */
  endsTurn: z.boolean().optional(),
  /** From a terminal tool: empties the model's context, which starts again from this prompt. */
  clearContext: z.string().optional(),
});
export type ToolResult = z.infer<typeof toolResultSchema>;

/** What came of a call, as the log has it. */
export const callResultSchema = toolResultSchema.extend({
  /** Of a command that ran to its end. With any but 0 the status is `failed`. */
  exitCode: z.int().optional(),
  /**
   * With `interrupted`, if more is known. `stopped`: the command was ended on purpose. `detached`: it
   * was left to outlive the turn. `unreported`: the back end never said how it ended.
   */
  cause: z.enum(["stopped", "detached", "unreported"]).optional(),
});
export type CallResult = z.infer<typeof callResultSchema>;

/** `check` and `stop` are done to work that an earlier call started. */
const callActionSchema = z.enum([
  "run",
  "check",
  "stop",
  "read",
  "search",
  "create",
  "edit",
  "fetch",
  "plan",
  "delegate",
  "ask",
  "other",
]);
export type CallAction = z.infer<typeof callActionSchema>;

/** The `output` of an interrupted call, for the model and the user alike. */
export const interruptedOutput =
  "This call was interrupted before it reported a result. Its outcome is unknown: it may have taken effect in whole, in part or not at all. Check before repeating it.";

/** A count that the model did not report is absent, not zero. */
export const usageSchema = z.object({
  inputTokens: count.optional(),
  outputTokens: count.optional(),
  cacheReadTokens: count.optional(),
  cacheWriteTokens: count.optional(),
  reasoningTokens: count.optional(),
});
export type Usage = z.infer<typeof usageSchema>;

export const approvalAnswerSchema = z.object({
  approved: z.boolean(),
  /** With an approval: do not ask again in this chat about the same kind and subject. */
  always: z.boolean().optional(),
  /** With a denial: what the model is told. */
  feedback: z.string().max(65_536).optional(),
});
export type ApprovalAnswer = z.infer<typeof approvalAnswerSchema>;

const approvalRequestSchema = z.object({
  requestId: id,
  callId: id.optional(),
  /** `shell`, `write`, `read`, `url`, `tool`, or the back end's own word. */
  kind: z.string(),
  /** The command, path, URL or tool name. */
  subject: z.string(),
  /** The diff of a write, or a tool's input. */
  detail: z.string().optional(),
});
export type ApprovalRequest = z.infer<typeof approvalRequestSchema>;

const questionSchema = z.object({
  callId: id,
  question: z.string(),
  choices: z.array(z.string()),
  /** Whether a reply that is not one of the choices will do. */
  allowFreeform: z.boolean(),
});
export type Question = z.infer<typeof questionSchema>;

export const todoSchema = z.object({ id: z.string(), title: z.string(), status: z.string() });
export type Todo = z.infer<typeof todoSchema>;

export const turnStatusSchema = z.enum(["completed", "aborted", "failed", "interrupted"]);
export type TurnStatus = z.infer<typeof turnStatusSchema>;

export const waitSchema = z.object({
  /** `copy`: the chat's copy is being made, and `detail` says how far that has come. */
  reason: z.enum([
    "worker",
    "copy",
    "approval",
    "question",
    "secret",
    "retry",
    "store",
    "background",
  ]),
  detail: z.string(),
  /** Of the answer that a `retry` follows, if the back end tells it. */
  httpStatus: z.int().optional(),
});

const textKind = z.enum(["text", "reasoning"]);

/** Shown as they happen, and never stored. */
const liveBodies = [
  /** `offset` is the length of the message before `text`. */
  event("message.delta", {
    messageId: id,
    kind: textKind,
    offset: count,
    text: z.string(),
    ...nested,
  }),
  /** The model's request is being retried, and the text streamed so far is void. */
  event("message.discarded", { messageId: id }),
  /** `whole`: all so far, for a reader who joins late. Only a stream's first for a call has it. */
  event("tool.output", { callId: id, text: z.string(), whole: z.literal(true).optional() }),
  event("turn.waiting", waitSchema.shape),
  event("turn.resumed", {}),
] as const;

/** Reported by the chat client, and stored as they are. */
const reportedBodies = [
  event("session.opened", { sessionId: id, resumed: z.boolean(), cwd: z.string().max(4096) }),
  /** `partial`: an abort or a crash cut the text off. */
  event("message.completed", {
    messageId: id,
    kind: textKind,
    text: z.string(),
    partial: z.literal(true).optional(),
    ...nested,
  }),
  /** The client needs the source to run a call that has started. */
  event("tool.requested", { callId: id }),
  /** The model goes on while the call does. `output` is what it has printed so far. `tool.ended` follows. */
  event("tool.backgrounded", { callId: id, output: z.string() }),
  event("tool.ended", { callId: id, ...callResultSchema.shape }),
  event("approval.requested", approvalRequestSchema.shape),
  /** The model has been given the message of a `turn.steered`. */
  event("steer.taken", { steerId: id }),
  /** Null when the plan has been deleted. */
  event("plan.changed", { text: z.string().nullable() }),
  event("todos.changed", { todos: z.array(todoSchema) }),
  event("subagent.started", { callId: id, name: z.string() }),
  event("subagent.ended", { callId: id, error: z.string().optional() }),
  /** One request to the model. `model` is the one that answered. */
  event("usage.reported", { model: z.string(), usage: usageSchema, ...nested }),
  event("notice", { level: z.enum(["info", "warning", "error"]), text: z.string(), ...nested }),
  /** A back end's event of a kind that this release does not know. */
  event("unknown", { kind: z.string(), data: jsonSchema, ...nested }),
] as const;

/** `callId` is unique within its turn, or since its last `turn.suspended`. */
const toolStarted = event("tool.started", {
  callId: id,
  name: z.string(),
  input: jsonSchema,
  /** What sort of call it is. Older logs lack this and `subject`; `callFacts` gives both for any call. */
  action: callActionSchema.optional(),
  /** The command, path, pattern or URL that it is about. */
  subject: z.string().max(subjectLength).optional(),
  ...nested,
});
const turnEnded = event("turn.ended", {
  status: turnStatusSchema,
  error: errorInfoSchema.optional(),
});

/** All that a chat client may say. A worker cannot forge the events that only a source writes. */
export const clientEventSchema = z.discriminatedUnion("type", [
  ...liveBodies,
  ...reportedBodies,
  toolStarted,
  turnEnded.extend({ turnId: id }),
]);
export type ClientEvent = z.infer<typeof clientEventSchema>;

const eventBodySchema = z.discriminatedUnion("type", [
  ...reportedBodies,
  /** `origin` says where the definition was read from, such as the path of an agent file. */
  event("chat.defined", { definition: agentDefinitionSchema, origin: z.string().optional() }),
  /** A null `worker` is the source itself; a null `cwd` is the worker's first root. */
  event("chat.placed", {
    worker: z.string().nullable(),
    cwd: z.string().nullable(),
    /** Set if the files came along. `cwd` is where they went, and this what the user has asked for. */
    carried: z.object({ askedCwd: z.string().nullable() }).optional(),
    /** The chat works in a copy of its project. `cwd` is null until that has been made. */
    copy: z.literal(true).optional(),
  }),
  /** The chat's project, as it was captured. The chat's checkpoints build on its packs. */
  event("project.sent", {
    ...captureSchema.shape,
    attempt: attemptSchema.optional(),
    /** For a sync: what changed from this checkpoint to the capture is in the chat's next checkpoint. */
    base: checkpointIdSchema.optional(),
  }),
  /** While a chat has a `pool`, a null `worker` means that it has none yet. */
  event("chat.configured", { pool: poolSchema.nullable(), checkpoints: z.boolean() }),
  /** `size` is that of the chat's checkpoint log with it. One with no `moment` was taken for a move. */
  event("checkpoint.saved", {
    id: checkpointIdSchema,
    size: count,
    moment: momentSchema.optional(),
    /** With no `moment`: the last event whose effects it is sure to show. */
    asOf: count.optional(),
  }),
  /** The chat is another's child, and has at most `trust`. */
  event("chat.adopted", { parentId: id, depth: count, trust: trustPolicySchema.optional() }),
  /** Repeated for a turn that is queued already, it edits the prompt. `first` jumps the queue. */
  event("turn.queued", { ...promptSchema.shape, first: z.literal(true).optional() }),
  event("turn.started", promptSchema.shape),
  /** If the turn completes before the model has taken it, it is queued, with `steerId` as its turn's id. */
  event("turn.steered", { steerId: id, text: z.string(), automatic: promptSchema.shape.automatic }),
  /** From here on, the turn approves no more than this. */
  event("turn.tightened", { approve: promptSchema.shape.approve }),
  event("turn.aborting", {}),
  /** The turn has left its worker, with every call closed, and goes on when it has another. `planned`: by a move or a drain. */
  event("turn.suspended", { reason: z.string(), planned: z.literal(true).optional() }),
  event("turn.continued", {}),
  /** `text` is the turn's last assistant message. */
  turnEnded.extend({
    text: z.string(),
    /** `text` as JSON, checked against the prompt's `outputSchema`. */
    output: jsonSchema.optional(),
    /** The turn was taken off the queue. Another may be running. */
    unstarted: z.literal(true).optional(),
  }),
  toolStarted.extend({
    kind: z.enum(["source", "function", "mcp", "builtin"]),
    /** The worker that runs it; null for the source. */
    worker: z.string().nullable(),
  }),
  /** A source tool's handler is about to start, and will never be started again. */
  event("tool.dispatched", { callId: id }),
  /** `grant` is what an `always` answer covers from now on. */
  event("approval.answered", {
    requestId: id,
    ...approvalAnswerSchema.shape,
    grant: grantSchema.optional(),
  }),
  /** The model asks the user. The reply is the result of the call. */
  event("question.asked", questionSchema.shape),
]);
export type EventBody = z.infer<typeof eventBodySchema>;
export type LiveBody = z.infer<(typeof liveBodies)[number]>;

const envelopeSchema = z.object({
  chatId: id,
  /** The event's place in its chat's log, from 1. */
  seq: z.int().positive(),
  at: z.number(),
  turnId: id.optional(),
});

export const chatEventSchema = z.intersection(eventBodySchema, envelopeSchema);

export const liveEventSchema = z.intersection(
  z.discriminatedUnion("type", liveBodies),
  z.object({ chatId: id, turnId: z.string() }),
);

/** An entry of a chat's log. */
export type ChatEvent = EventBody & z.infer<typeof envelopeSchema>;
export type LiveEvent = LiveBody & { chatId: string; turnId: string };
/** What a reader of a running chat gets. */
export type StreamEvent = ChatEvent | LiveEvent;
export type EventOf<T extends StreamEvent["type"]> = Extract<StreamEvent, { type: T }>;

const liveTypes = new Set<string>(liveBodies.map((body) => body.shape.type.value));

const knownTypes = new Set<string>([
  ...liveTypes,
  ...eventBodySchema.options.map((body) => body.shape.type.value),
]);

/** False for a kind of event that only a later release has. */
export function isKnownEventType(type: string): boolean {
  return knownTypes.has(type);
}

export function isLive<E extends { type: string }>(
  candidate: E,
): candidate is Extract<E, { type: LiveBody["type"] }> {
  return liveTypes.has(candidate.type);
}

export function describePlace(worker: string | null): string {
  return worker === null ? "the source" : `worker ${worker}`;
}

import { z } from "zod";
import { agentDefinitionSchema } from "../definition/agent-definition.ts";
import {
  chatEventSchema,
  liveEventSchema,
  todoSchema,
  turnStatusSchema,
  usageSchema,
  waitSchema,
} from "../chat/chat-event.ts";
import { errorInfoSchema } from "../support/error.ts";
import { maxListedChats } from "../support/limits.ts";
import { poolSchema, workerLoadSchema } from "../chat/pool.ts";
import { approvalModeSchema, promptSchema } from "../chat/prompt.ts";
import { attemptSchema, captureSchema, projectSchema } from "../workdirs/project.ts";
import { checkpointIdSchema } from "../workdirs/workdirs.ts";
import { entitySchema, layoutSchema } from "./workspace.ts";

/** The HTTP API's requests and answers, shared by its server and its client. */

/** A query's values are text, so these coerce. */
export const byteCount = z.coerce.number().int().nonnegative();
export const eventNumber = z.coerce.number().int().nonnegative();
export const pageSize = z.coerce.number().int().min(1).max(1000).default(100);

/** Without a worker, the source. */
export const machineSchema = z.strictObject({ worker: z.string().optional() });

/** False if it had been answered already, or is no longer open. */
export const countedSchema = z.object({ counted: z.boolean() });

/** What goes with an agent, or brings a chat's agent up to date. */
export const chatSettingsSchema = z.strictObject({
  /** An `AgentDefinition`, or the name of a registered one. For a new chat, none is the default agent. */
  agent: z.unknown().optional(),
  /** Where the agent was read from, so that a key written in it can be read again. Local callers only. */
  origin: z.string().max(4096).optional(),
  /** Values for the agent's `${NAME}` references. They stay in the source's memory. */
  variables: z.record(z.string(), z.string()).optional(),
  /** Changes the id of the agent's model. */
  model: z.string().optional(),
  /** Null for the source itself. On an existing chat, another value moves the chat. */
  worker: z.string().nullable().optional(),
  /** In place of `worker`: any worker of a pool, and another if that is lost. */
  pool: poolSchema.optional(),
  /** Whether to keep the working directory's state after each turn. Default: in a pool. */
  checkpoints: z.boolean().optional(),
  cwd: z.string().max(4096).optional(),
  /** If the chat runs on the source: its default directory, and where a relative `cwd` starts. Local callers only. */
  sourceCwd: z.string().max(4096).optional(),
});
export type ChatSettingsRequest = z.infer<typeof chatSettingsSchema>;

export const newChatSchema = chatSettingsSchema.extend({
  /** The chat works in its own copy of this: a capture, or for local callers a directory of the source's. */
  project: z.union([z.string().min(1).max(4096), captureSchema]).optional(),
  /** The chat works in its own copy of `cwd`, which is on its worker. */
  worktree: z.boolean().optional(),
  /** Marks it as one of several chats that try the same task, each in its own copy. */
  attempt: attemptSchema.optional(),
});
export type NewChatRequest = z.infer<typeof newChatSchema>;

export const captureProjectSchema = z.strictObject({
  /** Whose disk is read: null for the source's own, which is not the caller's if that is elsewhere. */
  worker: z.string().nullable(),
  /** It is found as a chat's `cwd` is: null for the first root. */
  path: z.string().max(4096).nullable(),
  /** If given, even empty, any other warning stores nothing, and is thrown as `conflict` with the reason `secrets`. */
  acceptedWarning: z.string().optional(),
});
export type CaptureProject = z.infer<typeof captureProjectSchema>;

/** `captured` is the stream's last event. */
export const captureEventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("progress"), detail: z.string() }),
  z.object({ type: z.literal("warning"), text: z.string() }),
  z.object({ type: z.literal("captured"), capture: captureSchema }),
]);
export type CaptureEvent = z.infer<typeof captureEventSchema>;

export const changeCountsSchema = z.object({
  files: z.int(),
  additions: z.int(),
  deletions: z.int(),
  /** There may be more: a turn is running, its checkpoint has not arrived, or the files are too many. */
  partial: z.literal(true).optional(),
});
export type ChangeCounts = z.infer<typeof changeCountsSchema>;

export const moveRequestSchema = z.strictObject({
  /** Null for the source itself. */
  to: z.string().nullable(),
  /** Where the files go, such as a clean clone. Default: an empty directory, or a new one. */
  cwd: z.string().max(4096).optional(),
  /** False leaves the files behind. */
  files: z.boolean().optional(),
});
export type MoveRequest = z.infer<typeof moveRequestSchema>;

/** One turn's changes, by its number from 1 or its id; or those between two checkpoints; or all. */
export const changesQuerySchema = z.object({
  turn: z.string().min(1).optional(),
  from: checkpointIdSchema.optional(),
  to: checkpointIdSchema.optional(),
  /** `counts` leaves out the patches, which can be most of the answer. `binary` gives binary files one too. */
  detail: z.enum(["patches", "counts", "binary"]).optional(),
});
export type ChangesQuery = z.infer<typeof changesQuerySchema>;

export const promptRequestSchema = z.strictObject({
  text: z.string(),
  /** Default `none`. With `ask`, each question waits for an answer, however long that takes. */
  approve: approvalModeSchema.optional(),
  ...promptSchema.pick({
    questions: true,
    outputSchema: true,
    plan: true,
    compact: true,
    loan: true,
  }).shape,
  attachments: z
    .array(z.strictObject({ name: z.string(), mimeType: z.string(), data: z.base64() }))
    .optional(),
  /** Gives the text to the running turn, if there is one, instead of queueing it. */
  steer: z.boolean().optional(),
  /** The turn's id. A prompt that is sent again with the same one is stored once. */
  id: z.string().optional(),
});
export type PromptRequest = z.infer<typeof promptRequestSchema>;

export const queueEditSchema = z.strictObject({
  text: z.string().optional(),
  first: z.boolean().optional(),
});
export type QueueEdit = z.infer<typeof queueEditSchema>;

export const queuedPromptSchema = z.object({ id: z.string(), text: z.string() });
export type QueuedPrompt = z.infer<typeof queuedPromptSchema>;

const pairing = { pool: z.boolean().optional(), shareLogin: z.boolean().optional() };
export const pairRequestSchema = z.union([
  z.strictObject({ dial: z.string(), ...pairing }),
  z.strictObject({ url: z.string().optional(), ...pairing }),
]);
export type PairRequest = z.infer<typeof pairRequestSchema>;

const chatStatusSchema = z.enum(["new", "running", ...turnStatusSchema.options]);

export const chatSummarySchema = z.object({
  id: z.string(),
  /** The start of its first prompt. */
  title: z.string(),
  agent: z.string(),
  /** The chat that started this one, and how many such steps lead to it. */
  parentId: z.string().nullable(),
  depth: z.int(),
  /** Null for the source itself; or, in a pool, until it has been given a worker. */
  worker: z.string().nullable(),
  cwd: z.string().nullable(),
  pool: poolSchema.nullable(),
  checkpoints: z.boolean(),
  /** The project that its files came from, and whether it works in a copy of that. */
  project: projectSchema.optional(),
  copy: z.literal(true).optional(),
  attempt: attemptSchema.optional(),
  /** `running` while a turn is open; otherwise how the last one ended. */
  status: chatStatusSchema,
  /** What a running turn waits for, if this source knows. */
  waiting: waitSchema.optional(),
  /** The open turn, and the number of its first event. */
  turn: z.object({ id: z.string(), seq: z.int() }).nullable(),
  /** The ids of the turns that wait. */
  queue: z.array(z.string()),
  /** A program gave it tools of its own, and it should not run until opened with them. */
  needsTools: z.boolean(),
  /** It was imported without `trusted`, and takes no command. */
  readOnly: z.boolean().optional(),
  lastSeq: z.int(),
  createdAt: z.number(),
  updatedAt: z.number(),
});
export type ChatSummary = z.infer<typeof chatSummarySchema>;

/** `definition` is as it is stored, with no secret in it. */
export const chatDetailSchema = chatSummarySchema.extend({ definition: agentDefinitionSchema });
export type ChatDetail = z.infer<typeof chatDetailSchema>;

export const chatFilterSchema = z.object({
  /** Words that must all occur in the title, agent, worker, directory, project, branch, group or id, in any case. */
  search: z.string().max(200).optional(),
  /** `waiting`: running, and in need of an approval or a reply. */
  status: z.enum([...chatStatusSchema.options, "waiting"]).optional(),
});
export type ChatFilter = z.infer<typeof chatFilterSchema>;

/** A page may be short; `next` says whether there are more. */
export const chatPageSchema = z.object({
  chats: z.array(chatSummarySchema),
  next: z.string().optional(),
});
export type ChatPage = z.infer<typeof chatPageSchema>;

/** How a chat stands at `chat.lastSeq`, which its last events alone may not show. */
const overviewSchema = z.object({
  chat: chatDetailSchema,
  plan: z.string().optional(),
  todos: z.array(todoSchema).optional(),
  usage: usageSchema,
  queue: z.array(queuedPromptSchema),
});
export type ChatOverview = z.infer<typeof overviewSchema>;

export const historyPageSchema = z.object({
  /** Oldest first. They start with a turn or with the chat, unless that turn is too long for a page. */
  events: z.array(chatEventSchema),
  /** The `before` of the page before. Absent on the chat's first. */
  before: z.int().optional(),
  /** With the last page alone. */
  overview: overviewSchema.optional(),
});
export type HistoryPage = z.infer<typeof historyPageSchema>;

/** A change to the list of chats. After `list.stale`, some were missed: list the chats again. */
export const listEventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("chat.changed"), chat: chatSummarySchema }),
  z.object({ type: z.literal("chat.deleted"), id: z.string() }),
  z.object({ type: z.literal("list.stale") }),
]);
export type ListEvent = z.infer<typeof listEventSchema>;

/** It has a load while it is online. */
export const workerStatusSchema = workerLoadSchema.partial().extend({
  name: z.string(),
  online: z.boolean(),
  /** False until its join code has been used. */
  joined: z.boolean(),
  /** The pool whose code it joined with. */
  pool: z.string().optional(),
  /** Whether its chats may be given the source's GitHub sign-in. */
  sharesLogin: z.boolean().optional(),
  /** The hubs that it dials, if it was paired through them. */
  hubs: z.array(z.string()).optional(),
  /** The address that it dials, or `dial`, the address at which the source dials it. */
  url: z.string().optional(),
  dial: z.string().optional(),
  /** Set if it last called with another version of the protocol. It says which side to upgrade. */
  mismatch: z.string().optional(),
  /** The round trip of the last heartbeat. */
  latencyMs: z.number().optional(),
});
export type WorkerStatus = z.infer<typeof workerStatusSchema>;

export const agentSummarySchema = z.object({
  name: z.string(),
  description: z.string().optional(),
  model: z.string().optional(),
  isDefault: z.boolean(),
  /** Why it cannot be used, such as a fault in its file. */
  error: z.string().optional(),
});
export type AgentSummary = z.infer<typeof agentSummarySchema>;

/** `full` is as good as a shell on the source. `read` sees every chat, and changes nothing. */
export const scopeSchema = z.enum(["full", "read"]);
export type Scope = z.infer<typeof scopeSchema>;

export const tokenNameSchema = z
  .string()
  .regex(/^\w[\w-]{0,63}$/, "expected up to 64 letters, digits, _ and -");

export const tokenInfoSchema = z.object({
  name: z.string(),
  scope: scopeSchema,
  createdAt: z.number(),
});
export type TokenInfo = z.infer<typeof tokenInfoSchema>;

export const identitySchema = z.object({
  /** The token's. */
  name: z.string(),
  scope: scopeSchema,
  /** The address in join codes, if the source listens for workers. */
  workerUrl: z.string().optional(),
  /** For a full token: the program, and its flags, by which a shell on the source's machine reaches it. */
  commandLine: z.object({ program: z.string(), flags: z.string() }).optional(),
});
export type Identity = z.infer<typeof identitySchema>;

export const streamEventSchema = z.union([chatEventSchema, liveEventSchema]);

/** Something to follow. */
export const feedSchema = z.discriminatedUnion("kind", [
  /** Starts with `history`, the last page; or with `after`, with `resumed`. */
  z.strictObject({
    kind: z.literal("chat"),
    id: z.string(),
    after: z.int().nonnegative().optional(),
  }),
  /** Starts with `chats`, which may come again. The changes between are those of all chats. */
  chatFilterSchema.extend({
    kind: z.literal("chats"),
    limit: z.int().min(1).max(maxListedChats).optional(),
  }),
  /** Each event has the whole value. */
  z.strictObject({ kind: z.enum(["workers", "layout", "entities"]) }),
]);
export type Feed = z.infer<typeof feedSchema>;

const feedEventSchema = z.union([
  historyPageSchema.extend({ type: z.literal("history") }),
  z.object({ type: z.literal("resumed") }),
  streamEventSchema,
  chatPageSchema.extend({ type: z.literal("chats") }),
  listEventSchema,
  z.object({ type: z.literal("workers"), workers: z.array(workerStatusSchema) }),
  z.object({ type: z.literal("layout"), layout: layoutSchema }),
  z.object({ type: z.literal("entities"), entities: z.array(entitySchema) }),
]);
export type FeedEvent = z.infer<typeof feedEventSchema>;

/** `feed` is the feed's place in the request, from 0. An error is that feed's last message. */
export const feedMessageSchema = z.union([
  z.object({ feed: z.int(), event: feedEventSchema }),
  z.object({ feed: z.int(), error: errorInfoSchema }),
]);
export type FeedMessage = z.infer<typeof feedMessageSchema>;

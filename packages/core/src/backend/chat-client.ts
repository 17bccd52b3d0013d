import { z } from "zod";
import { acpAgentNameSchema, agentDefinitionSchema } from "../definition/agent-definition.ts";
import { providerNameSchema } from "../definition/providers.ts";
import { approvalAnswerSchema, type ClientEvent, toolResultSchema } from "../chat/chat-event.ts";
import { type Cursor, cursorSchema } from "./cursor.ts";
import type { FileChange } from "../store/file-change.ts";
import { githubCredentialSchema } from "./github-credential.ts";
import { type StoreKnowledge, storeKnowledgeSchema, type TurnReport } from "./left-turns.ts";
import { approvalModeSchema, attachmentSchema, grantSchema, promptSchema } from "../chat/prompt.ts";
import { trustPolicySchema } from "../definition/trust-profile.ts";
import { toolSpecSchema } from "../chat/tool.ts";
import type { Merges } from "../workdirs/merge.ts";
import type { Copies } from "../workdirs/project.ts";
import { type CopySetup, setupOrderSchema } from "../workdirs/project-setup.ts";
import { sessionKeySchema, type Workdirs } from "../workdirs/workdirs.ts";

export interface Batch {
  events: ClientEvent[];
  /** Committed together with `events`. */
  files: FileChange[];
  cursor: Cursor;
}

/** A command keeps its `id` however often it is sent, and is applied once. */
const addressed = { id: z.string().max(1200), turnId: z.string().max(512) };

export const commandSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("prompt"),
    ...addressed,
    ...promptSchema.shape,
    /** `data` is base64. */
    attachments: z.array(attachmentSchema.extend({ data: z.string() })).optional(),
    /** What needs no question, whatever `approve` says. */
    grants: z.array(grantSchema).optional(),
    /** What the model must know and its history does not say, such as a move or a crash. */
    notes: z.array(z.string()),
    /** Runs before the model is asked, unless the chat's copy has had it. */
    setup: setupOrderSchema.optional(),
  }),
  z.object({ type: z.literal("steer"), ...addressed, steerId: z.string(), text: z.string() }),
  z.object({ type: z.literal("abort"), ...addressed }),
  /** From now on the running turn approves no more than `approve` does. It never loosens a turn. */
  z.object({ type: z.literal("tighten"), ...addressed, approve: approvalModeSchema }),
  z.object({
    type: z.literal("tool.result"),
    ...addressed,
    callId: z.string(),
    result: toolResultSchema,
  }),
  z.object({
    type: z.literal("approval.answer"),
    ...addressed,
    requestId: z.string(),
    answer: approvalAnswerSchema,
  }),
]);
export type Command = z.infer<typeof commandSchema>;

export const sessionRequestSchema = z.object({
  chatId: z.string().max(512),
  /** Names all that the client keeps for this chat. An imported copy of a chat has its own. */
  key: sessionKeySchema,
  /** The owner epoch of the source that asks. */
  epoch: z.int().nonnegative(),
  /** The last batch that the caller has. The session yields those after it. */
  cursor: cursorSchema,
  setup: z.object({
    /** With its variables filled in, so it holds secrets: keep it in memory. */
    definition: agentDefinitionSchema,
    /** The source's sign-in, to be used for this chat in place of the machine's own. */
    github: githubCredentialSchema.optional(),
    /** The tools that run on the source. */
    sourceTools: z.array(toolSpecSchema),
    /** The client must refuse every call that this denies. */
    trust: trustPolicySchema.optional(),
    cwd: z.string().nullable(),
    /** Whether to snapshot the directory as each turn starts and ends. */
    checkpoints: z.boolean().optional(),
    /** The chat may fail over, so a worker starts its tools only under a timed lease. */
    leased: z.boolean().optional(),
  }),
  stored: z.object({
    /** The back end's id for the session, once it has reported one. */
    sessionId: z.string().max(512).nullable(),
    /** The last committed batch that changed the files: a cache from that batch is current. */
    filesAt: cursorSchema.nullable(),
    /** Whether a turn has completed, so that files with no history in them are damaged. */
    hasHistory: z.boolean(),
  }),
  /** With it, a worker refuses to replace a turn that the store does not know. */
  known: storeKnowledgeSchema.optional(),
});
export type SessionRequest = z.infer<typeof sessionRequestSchema>;

/** A request to the model, for the source to make. The source chooses the host and adds the key. */
export interface ModelCall {
  /** The path and query, such as `/v1/chat/completions`. */
  path: string;
  headers: Record<string, string>;
  body: string;
}

export interface OpenRequest extends SessionRequest {
  /** Given when the connection says `credentials: source`. Its definition then holds no key. */
  callModel?: (call: ModelCall, signal: AbortSignal) => Promise<Response>;
  /** The client must await this before it starts any tool, and start none if it rejects. */
  beforeTool?: () => Promise<void>;
  /** Set by the machine that runs the chat, if that works in a copy. */
  copySetup?: CopySetup;
  /** Set by the machine that runs the chat: where its copies lie. A chat may work in one, whatever the roots. */
  copiesDirectory?: string;
  /** On a worker: resolves while no source is connected, so that nothing can be committed. */
  whenSourceAway?: (signal: AbortSignal) => Promise<void>;
  /** With `leased`: for how long the worker may start tools, counted from its asking. 0 refuses. */
  grantLease?: () => number;
  /** The session's committed files. A client calls it only when it has no current cache. */
  readFiles: (signal: AbortSignal) => AsyncIterable<FileChange>;
}

/**
 * One chat on one chat client. Iterate it once. Each prompt leads to exactly one `turn.ended`,
 * which follows all of the turn's events and file changes; send the next prompt only after it.
 *
 * The iterator throws when the stream cannot go on: `session_lost` if the client has forgotten
 * it, `fenced` if a later owner or placement has taken over. After `close`, it ends.
 */
export interface ChatSession extends AsyncIterable<Batch>, AsyncDisposable {
  /** Never throws. A command for a turn that has ended is ignored. */
  send(command: Command): void;
  /** Says that every batch up to `cursor` is committed. */
  ack(cursor: Cursor): void;
  /** Stops a running turn, unless the client can `reattach`. */
  close(): Promise<void>;
}

export interface ClientInfo {
  /** Changes whenever the client has forgotten its running turns. */
  boot: string;
  /** Whether a turn outlives its `ChatSession`, so that a later one can take it up. */
  reattach: boolean;
  /** Its back ends, each with every `Capability` that it has. A source asks for no more than that. */
  backends?: Record<string, readonly string[]>;
  /** A worker that has no root, so that chats can work there only in copies. */
  rootless?: boolean;
}

/** Whose models: those of the sign-in that a back end, or one ACP agent, has on its machine. */
export const modelQuerySchema = z.object({
  backend: providerNameSchema,
  agent: acpAgentNameSchema.optional(),
  /** The source's sign-in, in place of the machine's. */
  github: githubCredentialSchema.optional(),
  /** Tries each model, where a listing does not show what the account may use. It spends quota. */
  verify: z.boolean().optional(),
});
export type ModelQuery = z.infer<typeof modelQuerySchema>;

export const modelInfoSchema = z.object({
  id: z.string(),
  name: z.string().optional(),
  verdict: z.enum(["usable", "refused", "unknown"]).optional(),
});
export type ModelInfo = z.infer<typeof modelInfoSchema>;

/** As the `placement` of `forget`: the chat is gone for good. */
export const everyPlacement = Number.MAX_SAFE_INTEGER;

export const heldChatSchema = z.object({
  key: sessionKeySchema,
  /** Set while the client has a session open, and not just a cache. */
  placement: z.int().optional(),
});
export type HeldChat = z.infer<typeof heldChatSchema>;

/** Runs chats: a back end, or a worker's back ends at the far end of a link. */
export interface ChatClient {
  /** Of a back end: the directories that its chats may work in. The first is the default. */
  readonly roots?: string[];
  /** Absent if the client's machine does not share its files. */
  readonly workdirs?: Workdirs;
  /** Absent if that machine neither sends projects nor keeps copies of them. */
  readonly copies?: Copies;
  /** Absent if that machine merges nothing into its projects and copies. */
  readonly merges?: Merges;
  /** Resolves once the client can be reached. Until then, `onWait` is told what is known of why not. */
  info(signal?: AbortSignal, onWait?: (detail: string) => void): Promise<ClientInfo>;
  /** Returns at once, so that the first prompt can travel with the request. */
  open(request: OpenRequest): ChatSession;
  /** The chats that the client has a session or a cache for. */
  held(signal?: AbortSignal): Promise<HeldChat[]>;
  /**
   * Stops a chat's session and drops its cache, unless it has reached `placement`. Given `known`, a
   * client whose turns outlive their source reports what those turns did unheard. It throws
   * `conflict`, and keeps all, if it has a turn of the chat that the store does not know.
   */
  forget(
    key: string,
    placement: number,
    signal?: AbortSignal,
    known?: StoreKnowledge,
  ): Promise<TurnReport[] | void>;
  /** The models that an agent may ask for. Undefined means unknown, not none. */
  models?(query: ModelQuery, signal?: AbortSignal): Promise<ModelInfo[] | undefined>;
  /** Starts the program that all of a back end's chats need, and names it. Undefined if there is none. */
  runtime?(backend: string, signal?: AbortSignal): Promise<string | undefined>;
}

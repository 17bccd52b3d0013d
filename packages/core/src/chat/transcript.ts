import { type CallFacts, callFacts } from "./call-facts.ts";
import { callResult } from "./call-outcome.ts";
import type {
  ApprovalAnswer,
  ApprovalRequest,
  CallResult,
  EventOf,
  StreamEvent,
  Todo,
  TurnStatus,
  Usage,
} from "./chat-event.ts";
import type { ErrorInfo } from "../support/error.ts";
import type { Json } from "../support/json.ts";
import type { Attachment } from "./prompt.ts";

interface Placed {
  /** Unique in its chat, and the same for every reader, from a message's first delta on. */
  key: string;
  turnId?: string;
}

export interface MessageNode extends Placed {
  type: "message";
  role: "user" | "assistant" | "reasoning";
  text: string;
  /** A user's message is `partial` if it steered a turn that was stopped or lost before the model had it. */
  state: "streaming" | "complete" | "partial";
  attachments?: Attachment[];
}

export interface ToolNode extends Placed, CallFacts {
  type: "tool";
  callId: string;
  name: string;
  input: Json;
  kind: EventOf<"tool.started">["kind"];
  /** The worker that ran it; null for the source. */
  worker: string | null;
  approvals: (ApprovalRequest & { answer?: ApprovalAnswer })[];
  /** What the tool has printed so far. Gone once there is a result. */
  liveOutput?: string;
  /** The model went on without waiting for it. It runs until there is a result. */
  background?: true;
  result?: CallResult;
  subagent?: { name: string; error?: string };
  /** The work of the sub-agent that this call started. */
  children: TranscriptNode[];
}

export interface NoticeNode extends Placed {
  type: "notice";
  level: EventOf<"notice">["level"];
  text: string;
}

export interface UnknownNode extends Placed {
  type: "unknown";
  kind: string;
  data: Json;
}

export interface TurnEndNode extends Placed {
  type: "turn-end";
  status: TurnStatus;
  error?: ErrorInfo;
  usage: Usage;
  /** The model that gave the turn's last answer, by its own account. */
  model?: string;
}

export type TranscriptNode = MessageNode | ToolNode | NoticeNode | UnknownNode | TurnEndNode;

export interface SessionNode {
  type: "session";
  sessionId?: string;
  /** Where the chat runs now; null for the source. */
  worker: string | null;
  cwd: string | null;
  usage: Usage;
  plan?: string;
  todos?: Todo[];
  children: TranscriptNode[];
}

/**
 * Folds a chat's events into a tree, in constant time for each. The tree depends on the events
 * alone, and once a turn has ended it is the same with or without that turn's live events.
 */
export class Transcript {
  readonly session: SessionNode = {
    type: "session",
    worker: null,
    cwd: null,
    usage: {},
    children: [],
  };
  readonly #calls = new Map<string, ToolNode>();
  readonly #starts = new Map<string, EventOf<"tool.started">>();
  readonly #approvals = new Map<
    string,
    { approval: ToolNode["approvals"][number]; call?: ToolNode }
  >();
  readonly #streaming = new Map<string, MessageNode>();
  readonly #steers = new Map<string, string>();
  readonly #completedIds = new Set<string>();
  readonly #parents = new WeakMap<TranscriptNode, ToolNode>();
  readonly #onChange?: (node: TranscriptNode) => void;
  #turnUsage: Usage = {};
  #turnModel?: string;

  /** `onChange` is told of each node that is changed in place, and of the calls above it. */
  constructor(onChange?: (node: TranscriptNode) => void) {
    this.#onChange = onChange;
  }

  /** The steering messages that the model has not been given, by id. */
  get steers(): ReadonlyMap<string, string> {
    return this.#steers;
  }

  /** The ids of the messages that are streaming. */
  get streaming(): string[] {
    return [...this.#streaming.keys()];
  }

  apply(event: StreamEvent): void {
    const place = { key: "seq" in event ? String(event.seq) : "", turnId: event.turnId };
    const add = (node: TranscriptNode) => this.#add(node, event);
    const call = "callId" in event ? this.#calls.get(event.callId ?? "") : undefined;
    this.#markChanged(call);
    switch (event.type) {
      case "chat.placed":
        Object.assign(this.session, { worker: event.worker, cwd: event.cwd });
        break;
      case "session.opened":
        Object.assign(this.session, { sessionId: event.sessionId, cwd: event.cwd });
        break;
      case "turn.started":
        if (!event.compact) add(userNode(place, event, "complete"));
        break;
      case "turn.steered":
        this.#steers.set(event.steerId, event.text);
        break;
      case "steer.taken":
        add(userNode(place, { text: this.#steers.get(event.steerId) ?? "" }, "complete"));
        this.#steers.delete(event.steerId);
        break;
      case "turn.queued":
        this.#steers.delete(event.turnId ?? "");
        break;
      case "plan.changed":
        this.session.plan = event.text ?? undefined;
        break;
      case "todos.changed":
        this.session.todos = event.todos;
        break;
      case "message.delta":
        this.#stream(event);
        break;
      case "message.discarded":
        this.#dropStreaming(event.messageId);
        break;
      case "message.completed":
        this.#dropStreaming(event.messageId);
        add(this.#messageNode(event, event.partial ? "partial" : "complete"));
        this.#completedIds.add(event.messageId);
        break;
      case "tool.started": {
        const { callId, name, input, kind, worker } = event;
        const started = { ...place, callId, name, input, kind, worker, ...callFacts(event) };
        const node: ToolNode = { type: "tool", ...started, approvals: [], children: [] };
        add(node);
        this.#calls.set(callId, node);
        this.#starts.set(callId, event);
        break;
      }
      case "tool.output":
        if (call && !call.result)
          call.liveOutput = (event.whole ? "" : (call.liveOutput ?? "")) + event.text;
        break;
      case "tool.backgrounded":
        if (!call || call.result) break;
        call.background = true;
        if (event.output) call.liveOutput ??= event.output;
        break;
      case "tool.ended":
        if (!call) break;
        call.result = callResult(this.#starts.get(event.callId) ?? call, event);
        delete call.liveOutput;
        break;
      case "approval.requested": {
        const { requestId, kind, subject, detail } = event;
        const approval = { requestId, kind, subject, detail };
        this.#approvals.set(requestId, { approval, call });
        call?.approvals.push(approval);
        break;
      }
      case "approval.answered": {
        const { approval, call: guarded } = this.#approvals.get(event.requestId) ?? {};
        this.#markChanged(guarded);
        if (approval) approval.answer = { approved: event.approved, feedback: event.feedback };
        break;
      }
      case "subagent.started":
        if (call) call.subagent = { name: event.name };
        break;
      case "subagent.ended":
        if (call?.subagent) call.subagent.error = event.error;
        break;
      case "usage.reported":
        addUsage(this.#turnUsage, event.usage);
        addUsage(this.session.usage, event.usage);
        if (event.parentCallId === undefined) this.#turnModel = event.model;
        break;
      case "notice":
        add({ type: "notice", ...place, level: event.level, text: event.text });
        break;
      case "unknown":
        add({ type: "unknown", ...place, kind: event.kind, data: event.data });
        break;
      case "turn.ended":
        if (!event.unstarted) this.#endTurn(place, event);
        break;
      case "turn.suspended":
        for (const messageId of this.#streaming.keys()) this.#dropStreaming(messageId);
        add({ type: "notice", ...place, level: "warning", text: event.reason });
        break;
      case "chat.defined":
      case "chat.configured":
      case "project.sent":
      case "checkpoint.saved":
      case "turn.continued":
      case "chat.adopted":
      case "question.asked":
      case "turn.tightened":
      case "turn.aborting":
      case "turn.waiting":
      case "turn.resumed":
      case "tool.requested":
      case "tool.dispatched":
        break;
    }
  }

  #add(node: TranscriptNode, event: StreamEvent): void {
    const parent = this.#calls.get(("parentCallId" in event && event.parentCallId) || "");
    (parent ?? this.session).children.push(node);
    if (parent) this.#parents.set(node, parent);
    this.#markChanged(parent);
  }

  #markChanged(node: TranscriptNode | undefined): void {
    for (; node && this.#onChange; node = this.#parents.get(node)) this.#onChange(node);
  }

  #messageNode(
    event: EventOf<"message.delta" | "message.completed">,
    state: MessageNode["state"],
  ): MessageNode {
    const { turnId, messageId, kind, text } = event;
    // A back end may use a message's id again.
    const again = this.#completedIds.has(messageId) ? `/${"seq" in event ? event.seq : ""}` : "";
    const role = kind === "text" ? "assistant" : "reasoning";
    return { type: "message", key: `${turnId}/${messageId}${again}`, turnId, role, text, state };
  }

  #stream(delta: EventOf<"message.delta">): void {
    const node = this.#streaming.get(delta.messageId);
    if (node) {
      node.text += unseenText(delta, node.text.length);
      this.#markChanged(node);
    } else if (delta.offset === 0) {
      const started = this.#messageNode(delta, "streaming");
      this.#streaming.set(delta.messageId, started);
      this.#add(started, delta);
    }
  }

  #dropStreaming(messageId: string): void {
    const node = this.#streaming.get(messageId);
    if (!node) return;
    const { children } = this.#parents.get(node) ?? this.session;
    children.splice(children.lastIndexOf(node), 1);
    this.#streaming.delete(messageId);
    this.#markChanged(node);
  }

  #endTurn(place: Placed, { status, error }: EventOf<"turn.ended">): void {
    for (const messageId of this.#streaming.keys()) this.#dropStreaming(messageId);
    const { children } = this.session;
    for (const [id, text] of this.#steers)
      children.push(userNode({ ...place, key: `${place.key}/${id}` }, { text }, "partial"));
    children.push({
      type: "turn-end",
      ...place,
      status,
      error,
      usage: this.#turnUsage,
      model: this.#turnModel,
    });
    this.#turnUsage = {};
    this.#turnModel = undefined;
    this.#steers.clear();
    this.#completedIds.clear();
    this.#calls.clear();
    this.#starts.clear();
    this.#approvals.clear();
  }
}

export function foldTranscript(events: Iterable<StreamEvent>): SessionNode {
  const transcript = new Transcript();
  for (const event of events) transcript.apply(event);
  return transcript.session;
}

/** What a delta adds to a message of which `seen` characters are known. Nothing, after a gap. */
export function unseenText(delta: { offset: number; text: string }, seen: number): string {
  return delta.offset > seen ? "" : delta.text.slice(seen - delta.offset);
}

function userNode(
  place: Placed,
  { text, attachments }: Pick<MessageNode, "text" | "attachments">,
  state: MessageNode["state"],
): MessageNode {
  return {
    type: "message",
    ...place,
    role: "user",
    text,
    state,
    ...(attachments && { attachments }),
  };
}

/** The total stays one that `usageSchema` takes, or the chat that holds it could not be read. */
export function addUsage(total: Usage, usage: Usage): void {
  for (const key of Object.keys(usage) as (keyof Usage)[]) {
    const count = usage[key];
    if (count !== undefined)
      total[key] = Math.min((total[key] ?? 0) + count, Number.MAX_SAFE_INTEGER);
  }
}

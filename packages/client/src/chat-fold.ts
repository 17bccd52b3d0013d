import {
  type ApprovalRequest,
  type ChatDetail,
  type ChatEvent,
  type ChatSummary,
  foldTranscript,
  type Question,
  type StreamEvent,
  type Todo,
  type ToolNode,
  Transcript,
  type TranscriptNode,
  type Usage,
} from "@farhand/core";
import type { HistoryPage, QueuedPrompt } from "@farhand/core/api";
import { type Ask, openAsks } from "@farhand/core/chat";

export interface ChatState {
  /** As it was when the view loaded, but for its `definition`, `pool` and `checkpoints`. */
  chat?: ChatDetail;
  /** A node that has changed is a new object, as are the calls above it. The others are the same. */
  nodes: readonly TranscriptNode[];
  hasEarlier: boolean;
  lastSeq: number;
  worker: string | null;
  cwd: string | null;
  plan?: string;
  todos?: Todo[];
  usage: Usage;
  turn: { id: string; stopping: boolean } | null;
  waiting?: ChatSummary["waiting"];
  /** What waits for the user's answer, oldest first. `approvals` and `questions` are its two kinds. */
  asks: readonly Ask[];
  approvals: readonly ApprovalRequest[];
  questions: readonly Question[];
  queue: readonly QueuedPrompt[];
  /** Sent to the running turn, and not yet given to the model. */
  steers: readonly QueuedPrompt[];
  /** By turn, oldest first. With both, they are the query for that turn's changes. */
  checkpoints: Readonly<Record<string, { from?: string; to?: string }>>;
}

/** A chat from some turn on. An event costs the same however long the chat is. */
export class ChatFold {
  /** Unchanging copies of the transcript's nodes, which it changes in place. */
  readonly #copies = new WeakMap<TranscriptNode, TranscriptNode>();
  readonly #transcript = new Transcript((node) => this.#copies.delete(node));
  /** The nodes of the turns that have ended. They have left the transcript. */
  #settled: TranscriptNode[] = [];
  /** What there is of a turn whose start is on an earlier page, and how many nodes it made. */
  #cut: { events: ChatEvent[]; nodes: number } = { events: [], nodes: 0 };
  #state: Omit<ChatState, "nodes" | "hasEarlier" | "worker" | "cwd" | "usage"> = {
    lastSeq: 0,
    turn: null,
    asks: [],
    approvals: [],
    questions: [],
    queue: [],
    steers: [],
    checkpoints: {},
  };
  /** The cursor of the page before the earliest that is loaded. */
  before?: number;

  get lastSeq(): number {
    return this.#state.lastSeq;
  }

  /** The messages that are streaming, by id. */
  get streaming(): string[] {
    return this.#transcript.streaming;
  }

  /** Starts from the chat's last page. */
  load({ events, before, overview }: HistoryPage): void {
    const open = overview?.chat.turn?.seq ?? Infinity;
    this.prepend({ events: events.filter(({ seq }) => seq < open), before });
    for (const event of events) if (event.seq >= open) this.apply(event);
    if (!overview) return;
    const { chat, queue, plan, todos, usage } = overview;
    Object.assign(this.#state, { chat, queue, lastSeq: chat.lastSeq });
    const { worker, cwd } = chat;
    Object.assign(this.#transcript.session, { worker, cwd, plan, todos, usage: { ...usage } });
  }

  prepend({ events: page, before }: HistoryPage): void {
    const events = [...page, ...this.#cut.events];
    const start = events.findIndex(({ type }) => type === "turn.started");
    const cut = start === -1 ? events : events.slice(0, start);
    const head = foldTranscript(cut).children;
    const rest = foldTranscript(events.slice(cut.length)).children;
    this.#settled = head.concat(rest, this.#settled.slice(this.#cut.nodes));
    this.#cut = { events: cut, nodes: head.length };
    this.before = before;
    const later = this.#state.checkpoints;
    this.#state.checkpoints = {};
    this.#noteCheckpoints(page);
    const { checkpoints } = this.#state;
    const merged = Object.entries(later).map(([id, range]) => [
      id,
      { ...checkpoints[id], ...range },
    ]);
    this.#state.checkpoints = { ...checkpoints, ...Object.fromEntries(merged) };
  }

  apply(event: StreamEvent): void {
    this.#transcript.apply(event);
    const state = this.#state;
    const turnId = event.turnId ?? "";
    const others = () => state.queue.filter(({ id }) => id !== turnId);
    if ("seq" in event) state.lastSeq = event.seq;
    switch (event.type) {
      case "chat.defined":
        state.chat &&= {
          ...state.chat,
          definition: event.definition,
          agent: event.definition.name,
        };
        break;
      case "chat.configured":
        state.chat &&= { ...state.chat, pool: event.pool, checkpoints: event.checkpoints };
        break;
      case "turn.queued": {
        const place = event.first ? 0 : state.queue.findIndex(({ id }) => id === turnId);
        const prompt = { id: turnId, text: event.text };
        state.queue = others().toSpliced(place === -1 ? Infinity : place, 0, prompt);
        break;
      }
      case "turn.started":
        state.queue = others();
        state.turn = { id: turnId, stopping: false };
        break;
      case "turn.aborting":
        state.turn = { id: turnId, stopping: true };
        break;
      case "turn.waiting":
        state.waiting = { reason: event.reason, detail: event.detail };
        break;
      case "turn.resumed":
        state.waiting = undefined;
        break;
      case "turn.ended":
        state.queue = others();
        if (event.unstarted) break;
        Object.assign(state, { turn: null, waiting: undefined });
        for (const node of this.#transcript.session.children.splice(0))
          this.#settled.push(this.#copyOf(node));
        break;
      case "checkpoint.saved":
        this.#noteCheckpoints([event]);
        break;
      default:
    }
    const asks = openAsks(state.asks, event);
    if (asks !== state.asks) {
      state.asks = asks;
      state.approvals = asks.filter((ask) => ask.type === "approval.requested");
      state.questions = asks.filter((ask) => ask.type === "question.asked");
    }
    const { steers } = this.#transcript;
    if (steers.size !== state.steers.length)
      state.steers = Array.from(steers, ([id, text]) => ({ id, text }));
  }

  read(): ChatState {
    const { children, worker, cwd, plan, todos, usage } = this.#transcript.session;
    return {
      ...this.#state,
      nodes: this.#settled.concat(children.map((node) => this.#copyOf(node))),
      hasEarlier: this.before !== undefined,
      worker,
      cwd,
      plan,
      todos,
      usage: { ...usage },
    };
  }

  #copyOf(node: TranscriptNode): TranscriptNode {
    let copy = this.#copies.get(node);
    if (copy) return copy;
    copy = { ...node };
    if (copy.type === "tool") {
      copy.approvals = copy.approvals.map((approval) => ({ ...approval }));
      copy.children = copy.children.map((child) => this.#copyOf(child));
      if (copy.subagent) copy.subagent = { ...copy.subagent };
    }
    this.#copies.set(node, copy);
    return copy;
  }

  #noteCheckpoints(events: ChatEvent[]): void {
    const checkpoints = { ...this.#state.checkpoints };
    for (const event of events) {
      if (event.type !== "checkpoint.saved" || !event.moment || event.moment.at === "cut") continue;
      const { turnId, at } = event.moment;
      checkpoints[turnId] = { ...checkpoints[turnId], [at === "start" ? "from" : "to"]: event.id };
    }
    this.#state.checkpoints = checkpoints;
  }
}

/** The worker on which the call that needs an approval would run; null for the source. */
export function workerOfAsk({ nodes, worker }: ChatState, { callId }: Ask): string | null {
  const findIn = (level: readonly TranscriptNode[]): ToolNode | undefined => {
    for (const node of level.toReversed()) {
      if (node.type === "turn-end") break;
      const found = node.type === "tool" && (node.callId === callId ? node : findIn(node.children));
      if (found) return found;
    }
    return undefined;
  };
  return (findIn(nodes) ?? { worker }).worker;
}

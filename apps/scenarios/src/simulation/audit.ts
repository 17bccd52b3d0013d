import type { ChatEvent, EventOf } from "@farhand/core";
import { isFreer } from "@farhand/core/chat";
import type { Process } from "./timeline.ts";
import type { Trace } from "./trace.ts";

/** A turn, and the session in which a back end has it. */
interface Place {
  chatId: string;
  turnId: string;
  worker: string | null;
  process: Process;
  placement: number;
}

interface TurnRecord {
  started?: EventOf<"turn.started">;
  ended?: EventOf<"turn.ended">;
  /** The latest session that was given its prompt. */
  placement?: number;
}

/** What the audit knows of one chat. */
class ChatRecord {
  readonly log: ChatEvent[] = [];
  readonly turns = new Map<string, TurnRecord>();
  /** The source that took its lease last. */
  owner?: Process;
  worker: string | null = null;
  isPooled = false;
  /** The turn that has started and not ended. */
  open?: string;
  /** The edits that really ran. Each made a file that is named after its call. */
  readonly edits = new Map<string, Place>();
  /** The files that the user has given up, or has been told are gone. */
  readonly forgone = new Set<string>();
  /** How many operations are under way that ask for it to leave its files behind. */
  leavingFiles = 0;

  turn(id: string): TurnRecord {
    const turn = this.turns.get(id) ?? {};
    this.turns.set(id, turn);
    return turn;
  }

  has<T extends ChatEvent["type"]>(type: T, matches: (event: EventOf<T>) => boolean): boolean {
    return this.log.some((event) => event.type === type && matches(event as EventOf<T>));
  }
}

/**
 * Checks the guarantees of docs/guarantees.md, by their numbers there. It compares what the store
 * was given with what the back ends, the tools and the user really saw and did.
 */
export class Audit {
  readonly #trace: Trace;
  readonly #chats = new Map<string, ChatRecord>();
  readonly #calls = new Set<string>();
  /** The places whose files may have been out of reach at some time. */
  readonly disturbed = new Set<string | null>();
  /** The first check that failed. */
  failure?: string;

  constructor(trace: Trace) {
    this.#trace = trace;
  }

  chat(id: string): ChatRecord {
    const chat = this.#chats.get(id) ?? new ChatRecord();
    this.#chats.set(id, chat);
    return chat;
  }

  check(holds: unknown, otherwise: string): void {
    if (holds) return;
    this.failure ??= otherwise;
    this.#trace.add(`FAILED ${otherwise}`);
  }

  leased(chatId: string, source: Process): void {
    this.chat(chatId).owner = source;
    this.#trace.add(`${chatId} is leased to ${source.name}`);
  }

  committed(chatId: string, source: Process, events: readonly ChatEvent[]): void {
    const chat = this.chat(chatId);
    const isOwner = (chat.owner ?? source) === source;
    this.check(isOwner, `5: ${source.name} wrote to ${chatId} after it had lost the lease.`);
    // A commit whose answer was lost is made again.
    for (const event of events) if (event.seq > chat.log.length) this.#append(chat, event);
  }

  /** `send` or `steer` has resolved. */
  accepted(chatId: string, id: string): void {
    const chat = this.chat(chatId);
    const isStored = chat.turns.has(id) || chat.has("turn.steered", (e) => e.steerId === id);
    this.check(isStored, `1: ${id} was accepted, and is not stored.`);
  }

  /** A reader has been shown a turn's end. */
  shown({ chatId, turnId = "", status }: EventOf<"turn.ended">): void {
    const stored = this.chat(chatId).turn(turnId).ended?.status;
    this.check(stored === status, `1: ${turnId} was shown as ${status}, and stored as ${stored}.`);
  }

  /** A model has been given a prompt, with this history and these notes, among these files. */
  prompted(given: Place & { history: string[]; notes: string[]; files: Set<string> }): void {
    const { chatId, turnId, placement, history, files } = given;
    const chat = this.chat(chatId);
    const turn = chat.turn(turnId);
    this.#trace.add(`${given.process.name} begins ${turnId} with [${[...files].join(" ")}]`);
    this.check(turn.started, `1: ${turnId} reached the model before its start was stored.`);
    // A prompt can arrive after the source has given up on its session.
    if (turn.ended || placement < (turn.placement ?? 0)) return;
    turn.placement = placement;
    for (const [id, { ended }] of chat.turns) {
      const isForgotten = ended?.status === "completed" && !history.includes(id);
      this.check(!isForgotten, `4: In ${turnId}, the model has forgotten ${id}.`);
    }
    for (const event of chat.log) {
      if (event.type !== "tool.ended" || event.status !== "succeeded") continue;
      const { callId } = event;
      const isLost = chat.edits.has(callId) && !files.has(callId) && !chat.forgone.has(callId);
      if (isLost) this.check(false, `Files: ${turnId} lacks the file of ${callId}.`);
    }
  }

  edited(call: Place & { callId: string }): void {
    const { chatId, turnId, callId, placement, process } = call;
    const chat = this.chat(chatId);
    const turn = chat.turn(turnId);
    this.#ran(callId, process);
    chat.edits.set(callId, call);
    const isLeft = placement < (turn.placement ?? 0);
    this.check(!isLeft, `5: ${process.name} ran ${callId} after its turn had gone on elsewhere.`);
    if (turn.ended) this.#trace.reach("a worker acts on a turn that has ended");
  }

  sourceToolRan(source: Process, name: string, call: Record<"chatId" | "callId", string>): void {
    const { chatId, callId } = call;
    const chat = this.chat(chatId);
    this.#ran(callId, source);
    this.check(chat.owner === source, `5: ${source.name} ran ${callId} without the lease.`);
    const isStored = chat.has("tool.dispatched", (event) => event.callId === callId);
    this.check(isStored, `3: ${callId} ran before that was stored.`);
    this.#trace.reach(`the source runs ${name}`);
  }

  /** A disk is gone. Only a pool chat is promised its files back. */
  wiped(files: string[], isMoving: (chatId: string) => boolean): void {
    for (const [id, chat] of this.#chats)
      if (!chat.isPooled || isMoving(id)) for (const file of files) chat.forgone.add(file);
  }

  /** The turns that have not ended, as `chat/turn`. */
  get unended(): string[] {
    return [...this.#chats].flatMap(([chatId, { turns }]) =>
      [...turns].flatMap(([id, { ended }]) => (ended ? [] : `${chatId}/${id}`)),
    );
  }

  /** The edits that the log does not show yet, though their worker is alive to tell of them. */
  get unreported(): string[] {
    return [...this.#chats.values()].flatMap((chat) =>
      [...chat.edits].flatMap(([callId, { worker, process }]) =>
        worker === null ||
        process.state === "dead" ||
        chat.has("tool.started", (event) => event.callId === callId) ||
        chat.has("notice", ({ text }) => callsIn(text).includes(callId))
          ? []
          : callId,
      ),
    );
  }

  #ran(callId: string, process: Process): void {
    this.#trace.add(`${process.name} runs ${callId}`);
    this.check(!this.#calls.has(callId), `3: ${callId} ran twice.`);
    this.#calls.add(callId);
  }

  #append(chat: ChatRecord, event: ChatEvent): void {
    this.#trace.add(describe(event));
    if (event.turnId !== undefined) this.#followTurn(chat, event.turnId, event);
    this.#followFiles(chat, event);
    chat.log.push(event);
    const state = stateOf(event, chat);
    if (state) this.#trace.reach(state);
  }

  #followTurn(chat: ChatRecord, id: string, event: ChatEvent): void {
    const turn = chat.turn(id);
    this.check(!turn.ended, `2: ${id} has a ${event.type} after its end.`);
    if (event.type === "turn.started") {
      this.check(!turn.started, `2: ${id} started twice.`);
      this.check(!chat.open, `2: ${id} started while ${chat.open} was open.`);
      turn.started = event;
      chat.open = id;
    } else if (event.type === "turn.ended") {
      turn.ended = event;
      if (chat.open === id) chat.open = undefined;
      for (const call of chat.log) {
        if (call.type !== "tool.started" || call.turnId !== id) continue;
        const hasResult = chat.has("tool.ended", ({ callId }) => callId === call.callId);
        this.check(hasResult, `3: ${id} ended with no result for ${call.callId}.`);
      }
    } else if (event.type === "tool.ended" && event.status === "succeeded") {
      const isQuestion = chat.has("question.asked", ({ callId }) => callId === event.callId);
      this.check(isQuestion || this.#calls.has(event.callId), `3: ${event.callId} never ran.`);
    } else if (event.type === "tool.dispatched") this.#checkApproval(chat, turn, event);
  }

  #checkApproval(chat: ChatRecord, turn: TurnRecord, call: EventOf<"tool.dispatched">): void {
    const { callId, turnId } = call;
    if (!chat.has("tool.started", (e) => e.callId === callId && e.name === "deploy")) return;
    const previous = chat.log.at(-1);
    const isAnswered = previous?.type === "approval.answered" && previous.approved;
    const isFree =
      turn.started?.approve === "all" &&
      !chat.has("turn.tightened", (e) => e.turnId === turnId && isFreer("all", e.approve));
    this.check(isAnswered || isFree, `Approvals: ${callId} was started with no approval.`);
  }

  #followFiles(chat: ChatRecord, event: ChatEvent): void {
    if (event.type === "chat.configured") chat.isPooled = event.pool !== null;
    else if (event.type === "notice" && !event.text.includes("has been reached"))
      for (const callId of callsIn(event.text)) chat.forgone.add(callId);
    else if (event.type === "chat.placed") {
      if (!event.carried && (chat.leavingFiles > 0 || this.disturbed.has(chat.worker)))
        for (const callId of chat.edits.keys()) chat.forgone.add(callId);
      chat.worker = event.worker;
    }
  }
}

function callsIn(text: string): string[] {
  return text.match(/\bp\d+(\+\d+)?-\d+\b/g) ?? [];
}

/** The interesting state that an event shows, if any. */
function stateOf(event: ChatEvent, chat: ChatRecord): string | undefined {
  switch (event.type) {
    case "turn.ended":
      return `a turn ends as ${event.status}${event.unstarted ? ", unstarted" : ""}`;
    case "turn.suspended":
      return event.planned ? "a turn is paused for a move or a drain" : "a turn loses its worker";
    case "turn.continued":
      return "a turn goes on in a new session";
    case "turn.tightened":
      return "a running turn is tightened";
    case "steer.taken":
      return "a turn is steered";
    case "approval.answered":
      return "an approval is answered";
    case "tool.ended":
      return event.status === "interrupted" ? "a call is interrupted" : undefined;
    case "chat.placed":
      if (chat.edits.size === 0) return undefined;
      return `a chat moves ${event.carried ? "with" : "without"} its files`;
    case "notice":
      return event.text.includes("lacks these calls")
        ? "a worker reports unheard calls"
        : undefined;
    default:
      return undefined;
  }
}

function describe(event: ChatEvent): string {
  const { chatId, seq, at: _, type, turnId = "", ...rest } = event;
  const details = type === "chat.defined" ? "" : JSON.stringify(rest);
  return `${chatId} #${seq} ${type} ${turnId} ${details}`;
}

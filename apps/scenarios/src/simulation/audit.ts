import type { ApprovalMode, ChatEvent, EventOf, TurnStatus } from "@farhand/core";
import { isFreer } from "@farhand/core/chat";
import type { Commit } from "@farhand/core/store";
import { ChatHistory, type Place } from "./chat-history.ts";
import { isOfProject } from "./disk.ts";
import type { Process } from "./timeline.ts";
import type { Trace } from "./trace.ts";

/** What a model has to go on as a turn begins. */
interface Context {
  /** The ids of the turns that it remembers. */
  history: string[];
  notes: string[];
  files: Set<string>;
}

/**
 * Compares what the store was given with what the models, the tools and the user really saw and
 * did. A failure that begins with a number breaks that guarantee of docs/guarantees.md.
 */
export class Audit {
  readonly #trace: Trace;
  readonly #chats = new Map<string, ChatHistory>();
  readonly #calls = new Set<string>();
  /** The ways for a turn to end that the operations so far have given cause for. */
  readonly endings = new Set<TurnStatus>(["completed"]);
  /** The workers whose files may have been out of reach at some time. */
  readonly disturbed = new Set<string | null>();
  /** The files of each capture, by its id. */
  readonly captures = new Map<string, string[]>();
  /** By id: how much of each pack the store has. */
  readonly packs = new Map<string, number>();
  /** The first check that failed. */
  failure?: string;

  constructor(trace: Trace) {
    this.#trace = trace;
  }

  /** Those that have been made, and not deleted. */
  get chats(): ChatHistory[] {
    return [...this.#chats.values()].filter(({ log, isDeleted }) => log.length > 0 && !isDeleted);
  }

  chat(id: string): ChatHistory {
    const chat = this.#chats.get(id) ?? new ChatHistory(id);
    this.#chats.set(id, chat);
    return chat;
  }

  check(holds: unknown, otherwise: string): void {
    if (holds) return;
    this.failure ??= otherwise;
    this.#trace.add(`FAILED ${otherwise}`);
  }

  reach(state: string): void {
    this.#trace.reach(state);
  }

  // What the store sees

  packDeleted(id: string): void {
    this.packs.delete(id);
    this.#trace.reach("a pack is deleted");
    for (const chat of this.chats)
      this.check(!chat.project?.packs.includes(id), `Packs: ${chat.id} needs the deleted ${id}.`);
  }

  leased(chatId: string, source: Process): void {
    const chat = this.chat(chatId);
    if (chat.open && chat.owner !== source) this.#trace.reach("a source takes up an open turn");
    chat.owner = source;
    this.#trace.add(`${chatId} is leased to ${source.name}`);
  }

  committed(chatId: string, source: Process, { id, events = [] }: Commit): void {
    const chat = this.chat(chatId);
    if (id === chat.lastCommit)
      return this.#trace.reach("a commit whose answer was lost is made again");
    chat.lastCommit = id;
    const isOwner = (chat.owner ?? source) === source;
    this.check(isOwner, `5: ${source.name} wrote to ${chatId} after it had lost the lease.`);
    for (const event of events) {
      this.#trace.event(event, chat);
      if (event.turnId !== undefined) this.#checkTurn(chat, event.turnId, event);
      this.#followFiles(chat, event);
      chat.append(event);
    }
  }

  fenced(chatId: string, source: Process): void {
    this.#trace.add(`${source.name} may no longer write to ${chatId}`);
    this.#trace.reach("a source that has lost its lease tries to write");
  }

  #checkTurn(chat: ChatHistory, id: string, event: ChatEvent): void {
    const turn = chat.turn(id);
    this.check(!turn.ended, `2: ${id} has a ${event.type} after its end.`);
    if (event.type === "turn.started") {
      this.check(!turn.started, `2: ${id} started twice.`);
      this.check(!chat.open, `2: ${id} started while ${chat.open} was open.`);
    } else if (event.type === "turn.ended") {
      // A chat with no worker runs in its source's process, and its turn ends when the chat closes.
      const isLocal = chat.worker === null && event.status === "interrupted";
      const hasCause = this.endings.has(event.status) || isLocal;
      this.check(hasCause, `2: ${id} ended as ${event.status} for no reason.`);
      for (const { turnId, callId } of chat.all("tool.started"))
        this.check(turnId !== id || chat.has("tool.ended", callId), `3: ${callId} has no result.`);
    } else if (event.type === "tool.ended" && event.status === "succeeded") {
      const { callId } = event;
      const hasRun = this.#calls.has(callId) || chat.has("question.asked", callId);
      this.check(hasRun, `3: ${callId} succeeded, and never ran.`);
    } else if (event.type === "tool.dispatched") {
      const { callId } = event;
      const isFree = chat.all("tool.started").some((e) => e.callId === callId && e.name === "note");
      const mayRun = isFree || turn.approve === "all" || chat.isApproved(callId);
      this.check(mayRun, `Approvals: ${callId} was started with none.`);
    }
  }

  #followFiles(chat: ChatHistory, event: ChatEvent): void {
    // The report of a worker that was away names calls, but does not say that their files are gone.
    if (event.type === "notice" && !event.text.includes("has been reached"))
      for (const callId of callsIn(event.text)) chat.forgone.add(callId);
    const mayLeave = !chat.isInCopy && (chat.leavingFiles > 0 || this.disturbed.has(chat.worker));
    if (event.type === "chat.placed" && !event.carried && mayLeave)
      for (const file of [...chat.edits.keys(), ...(chat.project?.files ?? [])])
        chat.forgone.add(file);
    if (event.type !== "project.sent") return;
    const files = this.captures.get(event.id) ?? [];
    if (chat.project) this.#trace.reach("a copy is given newer edits");
    chat.project = {
      files,
      packs: [...(chat.project?.packs ?? []), ...event.packs.map(({ id }) => id)],
    };
    for (const { id, size } of event.packs)
      this.check(this.packs.get(id) === size, `Packs: ${chat.id} was made without all of ${id}.`);
  }

  // What the user sees

  accepted(chatId: string, id: string): void {
    const chat = this.chat(chatId);
    const isStored = chat.turns.has(id) || chat.all("turn.steered").some((e) => e.steerId === id);
    this.check(isStored, `1: ${id} was accepted, and is not stored.`);
  }

  numbered(chatId: string, { id, seq }: { id: string; seq: number }): void {
    const first = this.chat(chatId).log.find(({ turnId }) => turnId === id)?.seq;
    this.check(first === seq, `1: ${id} was accepted as event ${seq}, and stored as ${first}.`);
  }

  shown({ chatId, turnId = "", status }: EventOf<"turn.ended">): void {
    const stored = this.chat(chatId).turn(turnId).ended?.status;
    this.check(stored === status, `1: ${turnId} was shown as ${status}, and stored as ${stored}.`);
  }

  /** `turnIds` were stored before the request, which has now succeeded. */
  tightened(chatId: string, turnIds: string[], to: ApprovalMode): void {
    const chat = this.chat(chatId);
    for (const id of turnIds) {
      const { ended, approve = to } = chat.turn(id);
      const isOver = ended ?? chat.all("turn.aborting").some(({ turnId }) => turnId === id);
      this.check(isOver || !isFreer(approve, to), `Approvals: ${id} was not tightened.`);
    }
  }

  // What the models and the tools see and do

  prompted(
    { chatId, turnId, placement, process }: Place,
    { history, notes, files }: Context,
  ): void {
    const chat = this.chat(chatId);
    const turn = chat.turn(turnId);
    this.#trace.add(`${process.name} begins ${turnId} with the files [${[...files].join(" ")}]`);
    this.check(turn.started, `1: ${turnId} reached the model before its start was stored.`);
    // A prompt can arrive after the source has given up on its session.
    if (turn.ended || placement < (turn.placement ?? 0)) return;
    const isFirstSession = turn.placement === undefined;
    turn.placement = placement;
    turn.isOnItsWay = false;
    for (const [id, { ended }] of chat.turns) {
      const isForgotten = ended?.status === "completed" && !history.includes(id);
      this.check(!isForgotten, `4: In ${turnId}, the model has forgotten ${id}.`);
    }
    if (isFirstSession && chat.previous?.ended?.status === "interrupted") {
      const isTold = notes.some((note) => note.includes(`"${chat.previous?.started?.text}"`));
      this.check(isTold, `4: In ${turnId}, the model is not told of the turn that was cut off.`);
    }
    for (const { callId, status } of chat.all("tool.ended")) {
      const isOwed = status === "succeeded" && chat.edits.has(callId) && !chat.forgone.has(callId);
      this.check(!isOwed || files.has(callId), `Files: ${turnId} lacks the file of ${callId}.`);
    }
    const sent = chat.project?.files ?? [];
    for (const file of sent) {
      const isOwed = chat.isInCopy || !chat.forgone.has(file);
      this.check(!isOwed || files.has(file), `Files: ${turnId} lacks ${file}.`);
    }
    for (const file of chat.isInCopy ? files : []) {
      const isSynced = chat.mayBeSynced && isOfProject(file);
      const isOwn = sent.includes(file) || chat.edits.has(file) || isSynced;
      this.check(isOwn, `Files: The copy of ${turnId} has ${file}, which is not its own.`);
    }
  }

  edited(place: Place, callId: string): void {
    const { chatId, turnId, placement, process } = place;
    const chat = this.chat(chatId);
    const turn = chat.turn(turnId);
    this.#ran(callId, process);
    chat.edits.set(callId, place);
    const isLeft = placement < (turn.placement ?? 0);
    this.check(!isLeft, `5: ${process.name} ran ${callId} after its turn had gone on elsewhere.`);
    const mayRun = turn.approveSent === "all" || chat.isApproved(callId);
    this.check(mayRun, `Approvals: ${callId} ran with none.`);
    if (turn.ended) this.#trace.reach("a worker acts on a turn that has ended");
  }

  sourceToolRan(source: Process, { chatId, callId }: { chatId: string; callId: string }): void {
    const chat = this.chat(chatId);
    this.#ran(callId, source);
    this.check(chat.owner === source, `5: ${source.name} ran ${callId} without the lease.`);
    this.check(chat.has("tool.dispatched", callId), `3: ${callId} ran before that was stored.`);
    this.#trace.reach("a source tool runs");
  }

  #ran(callId: string, process: Process): void {
    this.#trace.add(`${process.name} runs ${callId}`);
    this.check(!this.#calls.has(callId), `3: ${callId} ran twice.`);
    this.#calls.add(callId);
  }

  // What must be settled once no fault is left

  get unended(): string[] {
    const turns = this.chats.flatMap((chat) => [...chat.turns]);
    return turns.flatMap(([id, { ended }]) => (ended ? [] : id));
  }

  /** The edits that no event tells of, though the worker process that ran them is still alive. */
  get unreported(): string[] {
    return this.chats.flatMap((chat) => {
      const named = chat.all("notice").flatMap(({ text }) => callsIn(text));
      return [...chat.edits]
        .filter(([, { worker, process }]) => worker !== null && process.state !== "dead")
        .flatMap(([id]) => (chat.has("tool.started", id) || named.includes(id) ? [] : id));
    });
  }
}

function callsIn(text: string): string[] {
  return text.match(/\bp\d+(\+\d+)?-\d+\b/g) ?? [];
}

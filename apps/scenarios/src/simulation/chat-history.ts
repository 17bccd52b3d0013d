import type { ApprovalMode, ChatEvent, EventOf } from "@farhand/core";
import type { Process } from "./timeline.ts";

/** A turn, and the session in which a back end has it. */
export interface Place {
  chatId: string;
  turnId: string;
  /** Null for the source. */
  worker: string | null;
  process: Process;
  placement: number;
}

interface TurnHistory {
  started?: EventOf<"turn.started">;
  ended?: EventOf<"turn.ended">;
  /** Its approval mode now, and when its prompt was last sent to a back end. */
  approve?: ApprovalMode;
  approveSent?: ApprovalMode;
  /** The latest session that was given its prompt. */
  placement?: number;
  /** Whether its prompt has been sent, and has not arrived. */
  isOnItsWay?: boolean;
}

/** What has been stored of one chat, and what has really happened to it. */
export class ChatHistory {
  readonly id: string;
  readonly log: ChatEvent[] = [];
  readonly turns = new Map<string, TurnHistory>();
  /** The turn that has started and not ended. */
  open?: string;
  /** The latest turn that started and ended. */
  previous?: TurnHistory;
  worker: string | null = null;
  isPooled = false;
  isInCopy = false;
  /** The files of its project as that was last sent, and the ids of all its packs. */
  project?: { files: string[]; packs: string[] };
  /** Whether the user has asked to give it the project's newer edits. */
  mayBeSynced = false;
  isDeleted = false;
  lastCommit?: string;

  /** The source that took its lease last. */
  owner?: Process;
  /** The edits that ran. Each made a file that is named after its call. */
  readonly edits = new Map<string, Place>();
  /** The files that the user has given up, or has been told are gone. */
  readonly forgone = new Set<string>();
  /** How many requests are under way that ask it to leave its files behind. */
  leavingFiles = 0;

  constructor(id: string) {
    this.id = id;
  }

  turn(id: string): TurnHistory {
    const turn = this.turns.get(id) ?? {};
    this.turns.set(id, turn);
    return turn;
  }

  all<T extends ChatEvent["type"]>(type: T): EventOf<T>[] {
    return this.log.filter((event) => event.type === type) as EventOf<T>[];
  }

  /** Whether the log has such an event for that call. */
  has(type: Extract<ChatEvent, { callId: string }>["type"], callId: string): boolean {
    return this.all(type).some((event) => event.callId === callId);
  }

  /** Whether the user said yes to that call. */
  isApproved(callId: string): boolean {
    const asked = this.all("approval.requested").find((event) => event.callId === callId);
    return this.all("approval.answered").some(
      (e) => e.requestId === asked?.requestId && e.approved,
    );
  }

  append(event: ChatEvent): void {
    this.log.push(event);
    if (event.type === "chat.placed") {
      this.worker = event.worker;
      this.isInCopy = event.copy === true;
    }
    if (event.type === "chat.configured") this.isPooled = event.pool !== null;
    if (event.turnId === undefined) return;
    const turn = this.turn(event.turnId);
    if ("approve" in event) turn.approve = event.approve;
    if (event.type === "turn.started") {
      turn.started = event;
      this.open = event.turnId;
    }
    if (event.type === "turn.started" || event.type === "turn.continued") {
      turn.approveSent = turn.approve;
      turn.isOnItsWay = true;
    }
    if (event.type !== "turn.ended") return;
    turn.ended = event;
    if (!turn.started) return;
    this.open = undefined;
    this.previous = turn;
  }
}

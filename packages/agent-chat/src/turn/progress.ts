import type { ApprovalAnswer, ApprovalRequest, CallResult, Question } from "@farhand/core";
import {
  callResultSchema,
  type EventBody,
  type Grant,
  type Prompt,
  promptSchema,
} from "@farhand/core/chat";

export interface Call {
  started: Extract<EventBody, { type: "tool.started" }>;
  /** Whether the chat client waits for the source to run it. */
  requested?: boolean;
  dispatched?: boolean;
  result?: CallResult;
}

export interface Approval {
  request: ApprovalRequest;
  /** The source tool's call that it guards. Otherwise it is the chat client that asks. */
  guards?: Call;
  answer?: ApprovalAnswer;
}

/** How far one turn has come. It is a fold of that turn's events, so a restart can rebuild it. */
export class TurnProgress {
  readonly id: string;
  readonly calls = new Map<string, Call>();
  readonly approvals = new Map<string, Approval>();
  readonly unanswered = new Map<string, ApprovalRequest>();
  /** The model's open questions, by call. */
  readonly questions = new Map<string, Question>();
  /** The steering messages that the model has not been given, by id. */
  readonly steers = new Map<string, Pick<Prompt, "text" | "automatic">>();
  /** The latest of those that it has been given. */
  steered: string[] = [];
  grants: Grant[];
  prompt: Prompt = { text: "", approve: "none" };
  /** Whether `prompt` approves less than it did when the turn started. */
  tightened = false;
  aborting = false;
  /** How often it has left a worker. */
  suspensions = 0;
  /** How many of those times were not planned. */
  losses = 0;
  /** Whether the latest was not planned. */
  lostWorker = false;
  lastText = "";

  constructor(id: string, grants: readonly Grant[] = []) {
    this.id = id;
    this.grants = [...grants];
  }

  apply(event: EventBody): void {
    const call = "callId" in event ? this.calls.get(event.callId ?? "") : undefined;
    switch (event.type) {
      case "turn.started":
        this.prompt = promptSchema.parse(event);
        break;
      case "turn.steered":
        this.steers.set(event.steerId, { text: event.text, automatic: event.automatic });
        break;
      case "steer.taken": {
        const text = this.steers.get(event.steerId)?.text;
        if (text !== undefined) this.steered = [...this.steered.slice(-19), text];
        this.steers.delete(event.steerId);
        break;
      }
      case "question.asked": {
        const { callId, question, choices, allowFreeform } = event;
        this.questions.set(callId, { callId, question, choices, allowFreeform });
        break;
      }
      case "turn.suspended":
        this.suspensions++;
        this.lostWorker = !event.planned;
        if (this.lostWorker) this.losses++;
        for (const ofOldSession of [this.calls, this.approvals, this.unanswered])
          ofOldSession.clear();
        break;
      case "turn.tightened":
        this.prompt = { ...this.prompt, approve: event.approve };
        this.tightened = true;
        break;
      case "turn.aborting":
        this.aborting = true;
        break;
      case "message.completed":
        if (event.kind === "text" && event.parentCallId === undefined) this.lastText = event.text;
        break;
      case "tool.started":
        this.calls.set(event.callId, { started: event });
        break;
      case "tool.requested":
        if (call) call.requested = true;
        break;
      case "tool.dispatched":
        if (call) call.dispatched = true;
        break;
      case "tool.ended":
        if (call) call.result = callResultSchema.parse(event);
        this.questions.delete(event.callId);
        for (const [id, { callId }] of this.unanswered) {
          if (callId === event.callId) this.unanswered.delete(id);
        }
        break;
      case "approval.requested": {
        const { requestId, callId, kind, subject, detail } = event;
        const request = { requestId, callId, kind, subject, detail };
        const guards = call?.started.kind === "source" ? call : undefined;
        this.approvals.set(requestId, { request, guards });
        this.unanswered.set(requestId, request);
        break;
      }
      case "approval.answered": {
        const approval = this.approvals.get(event.requestId);
        const { approved, always, feedback, grant } = event;
        if (approval) approval.answer = { approved, always, feedback };
        if (grant) this.grants.push(grant);
        this.unanswered.delete(event.requestId);
        break;
      }
      default:
    }
  }
}

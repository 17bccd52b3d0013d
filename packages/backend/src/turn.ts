import type {
  ApprovalAnswer,
  ApprovalMode,
  ErrorInfo,
  ToolResult,
  TurnStatus,
} from "@farhand/core";
import type { ApprovalQuestion, Command } from "@farhand/core/backend";
import { type ClientEvent, type Grant, isFreer } from "@farhand/core/chat";
import { abortable } from "@farhand/core/support";

export type PromptCommand = Extract<Command, { type: "prompt" }>;
export type Steer = Extract<Command, { type: "steer" }>;

interface OpenQuestion {
  group?: string;
  resolve: (answer: ApprovalAnswer) => void;
}

/** One turn as its source sees it: the prompt, what the source has said since, and the way to answer. */
export class Turn {
  readonly id: string;
  /** What needs no approval: the chat's grants, and those of this turn's "always" answers. */
  readonly grants: Grant[];
  /** Steering messages. Take one out and emit `steer.taken`, or the source queues it as a prompt. */
  readonly steers: Steer[] = [];
  /** Called when `steers` has grown. */
  onSteer?: () => void;
  readonly #emit: (event: ClientEvent) => void;
  readonly #stopped = new AbortController();
  readonly #results = new Map<string, (result: ToolResult) => void>();
  readonly #questions = new Map<string, OpenQuestion>();
  #approve: ApprovalMode;
  #prompt: PromptCommand;
  #status?: TurnStatus;

  constructor(prompt: PromptCommand, emit: (event: ClientEvent) => void) {
    this.id = prompt.turnId;
    this.#prompt = prompt;
    this.grants = [...(prompt.grants ?? [])];
    this.#emit = emit;
    this.#approve = prompt.approve;
  }

  get prompt(): PromptCommand {
    return this.#prompt;
  }

  /** How it ended. Undefined until then. */
  get status(): TurnStatus | undefined {
    return this.#status;
  }

  /** Aborts when the turn is to stop, or has ended. */
  get signal(): AbortSignal {
    return this.#stopped.signal;
  }

  /** The prompt's mode, or the strictest that the turn has been given since. */
  get approve(): ApprovalMode {
    return this.#approve;
  }

  /** Does nothing once the turn has ended. */
  readonly emit = (event: ClientEvent): void => {
    if (this.#status) return;
    if (event.type === "turn.ended") this.#status = event.status;
    this.#emit(event);
    if (this.#status) this.stop();
  };

  /** Adds to what the model is told with the prompt. Call it before the back end has the turn. */
  addNote(note: string): void {
    this.#prompt = { ...this.#prompt, notes: [...this.#prompt.notes, note] };
  }

  end(status: TurnStatus, error?: ErrorInfo): void {
    this.emit({ type: "turn.ended", turnId: this.id, status, ...(error && { error }) });
  }

  stop(): void {
    this.#stopped.abort();
  }

  /** Takes one of the source's commands for this turn. */
  receive(command: Exclude<Command, PromptCommand>): void {
    switch (command.type) {
      case "abort":
        return this.stop();
      case "steer":
        this.steers.push(command);
        return this.onSteer?.();
      case "tighten":
        if (isFreer(this.#approve, command.approve)) this.#approve = command.approve;
        return;
      case "tool.result":
        return this.#results.get(command.callId)?.(command.result);
      case "approval.answer":
        return this.#answer(command.requestId, command.answer);
    }
  }

  /** For `ToolGate`: has the source run a call that has started. */
  callSource(callId: string, signal: AbortSignal): Promise<ToolResult> {
    const result = new Promise<ToolResult>((resolve) => this.#results.set(callId, resolve));
    this.emit({ type: "tool.requested", callId });
    return abortable(result, signal).finally(() => this.#results.delete(callId));
  }

  /** For `ToolGate`: puts a question to the user, whatever the mode. */
  askUser(
    { callId, group }: { callId?: string; group?: string },
    question: ApprovalQuestion,
    signal: AbortSignal,
  ) {
    const requestId = crypto.randomUUID();
    const answer = new Promise<ApprovalAnswer>((resolve) =>
      this.#questions.set(requestId, { group, resolve }),
    );
    this.emit({ type: "approval.requested", requestId, callId, ...question });
    return abortable(answer, signal).finally(() => this.#questions.delete(requestId));
  }

  #answer(requestId: string, answer: ApprovalAnswer): void {
    const asked = this.#questions.get(requestId);
    asked?.resolve(answer);
    if (answer.approved || asked?.group === undefined) return;
    const feedback = answer.feedback && `Of a parallel call, they said: ${answer.feedback}`;
    for (const { group, resolve } of this.#questions.values())
      if (group === asked.group) resolve({ approved: false, feedback });
  }
}

import { createInterface } from "node:readline/promises";
import { type ApprovalAnswer, type ApprovalRequest, Serial, type StreamEvent } from "@farhand/core";
import { printError, say } from "./output.ts";

export type Answerer = (
  request: ApprovalRequest,
  signal: AbortSignal,
) => Promise<ApprovalAnswer | undefined>;

export const canAsk = process.stdin.isTTY && process.stderr.isTTY;

/** Shows all of what is to be approved, however long: nobody can approve what they cannot see. */
export const askOnTerminal: Answerer = async ({ kind, subject, detail }, signal) => {
  say(`Approve this ${kind === "shell" ? "command" : kind}?`, "bold");
  say([subject, detail ?? ""].join("\n").trimEnd().replace(/^/gm, "  │ "), "reset");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  terminal.on("SIGINT", () => process.emit("SIGINT"));
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  try {
    const question = terminal.question("y, n, or what to do instead: ", { signal }).catch(() => "");
    const reply = (await Promise.race([question, closed])).trim();
    if (/^y(es)?$/i.test(reply)) return { approved: true };
    return { approved: false, feedback: /^(no?)?$/i.test(reply) ? undefined : reply };
  } finally {
    terminal.close();
  }
};

/** Puts a chat's open questions to an `Answerer`, one at a time, and withdraws those settled elsewhere. */
export class OpenQuestions implements Disposable {
  readonly #open = new Map<
    string,
    { request: ApprovalRequest; settled: AbortController; put?: true }
  >();
  readonly #inTurn = new Serial();
  readonly #answerer: Answerer;
  readonly #submit: (requestId: string, answer: ApprovalAnswer) => Promise<unknown>;

  constructor(
    answerer: Answerer,
    submit: (requestId: string, answer: ApprovalAnswer) => Promise<unknown>,
  ) {
    this.#answerer = answerer;
    this.#submit = submit;
  }

  follow(event: StreamEvent): void {
    if (event.type === "approval.requested") {
      this.#open.set(event.requestId, { request: event, settled: new AbortController() });
    } else if (event.type === "approval.answered") {
      this.#settle(({ requestId }) => requestId === event.requestId);
    } else if (event.type === "tool.ended") {
      this.#settle(({ callId }) => callId === event.callId);
    } else if (event.type === "turn.aborting" || event.type === "turn.ended") {
      this.#settle(() => true);
    }
  }

  /** Call it only when up to date with the chat, since older events hold questions long answered. */
  ask(): void {
    for (const [id, question] of this.#open) {
      if (question.put) continue;
      question.put = true;
      const { signal } = question.settled;
      this.#inTurn
        .run(async () => {
          const answer = signal.aborted
            ? undefined
            : await this.#answerer(question.request, signal);
          if (answer && !signal.aborted) await this.#submit(id, answer);
        })
        .catch(printError);
    }
  }

  [Symbol.dispose](): void {
    this.#settle(() => true);
  }

  #settle(matches: (request: ApprovalRequest) => boolean): void {
    for (const [id, { request, settled }] of this.#open) {
      if (matches(request) && this.#open.delete(id)) settled.abort();
    }
  }
}

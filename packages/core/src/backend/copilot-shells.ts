import { argumentOf, builtinFacts, type CallFacts, factsOf } from "../chat/call-facts.ts";
import { exitResult } from "../chat/call-outcome.ts";
import type { CallResult, ClientEvent, ToolResult } from "../chat/chat-event.ts";
import type { Json } from "../support/json.ts";

export type CallEvent = Extract<ClientEvent, { type: "tool.backgrounded" | "tool.ended" }>;

/** What the runtime says of a call's shell, apart from the output, which the command itself writes. */
export interface ShellReport {
  shellId?: string;
  exitCode?: number;
}

interface Call {
  callId: string;
  name: string;
  input: Json;
}

interface Command {
  callId: string;
  subject: string;
  detached: boolean;
  /** What it had printed when it went to the background. */
  output: string;
}

/**
 * One turn's commands on the Copilot runtime, be it reached through its SDK or over ACP. The runtime
 * calls a command a success once it has started. Here its call ends when the command does.
 */
export class CopilotShells {
  /** The commands that run in the background, by the id of their shell. */
  readonly #running = new Map<string, Command>();
  /** The latest command of each shell that has had one in the background. */
  readonly #subjects = new Map<string, string>();

  /** A call that reads or stops a shell is about that shell's command. */
  factsOf(name: string, input: Json): CallFacts {
    const facts = builtinFacts({ name, input });
    const command = this.#subjects.get(argumentOf(input, "shellId") ?? "");
    if (command && facts.action === "check") return factsOf("check", `the output of ${command}`);
    return command && facts.action === "stop" ? factsOf("stop", command) : facts;
  }

  /** The events for the result that the model was given: of this call, and of a command that it saw end. */
  answered(call: Call, result: ToolResult, { shellId, exitCode }: ShellReport): CallEvent[] {
    const { callId, input } = call;
    const { action, subject } = builtinFacts(call);
    const ended = (how: CallResult): CallEvent => ({ type: "tool.ended", callId, ...how });
    if (result.status !== "succeeded" || shellId === undefined) return [ended(result)];
    if (action === "stop") return [...this.#end(shellId, "stopped"), ended(result)];
    const output = withoutNote(result.output, shellId, exitCode);
    if (action !== "run") {
      if (exitCode === undefined || !this.#subjects.has(shellId)) return [ended(result)];
      return [...this.exited(shellId, exitCode), ended({ ...result, output })];
    }
    // The runtime gives a shell a new command only once its last has ended.
    const earlier = this.#end(shellId, "unreported");
    if (exitCode !== undefined) return [...earlier, ended(exitResult(exitCode, output))];
    const detached = (input as { detach?: unknown } | null)?.detach === true;
    this.#running.set(shellId, { callId, subject, detached, output });
    this.#subjects.set(shellId, subject);
    return [...earlier, { type: "tool.backgrounded", callId, output }];
  }

  /** The ids of the shells whose commands run in the background. */
  get running(): string[] {
    return [...this.#running.keys()];
  }

  exited(shellId: string, exitCode: number | undefined): CallEvent[] {
    return this.#end(shellId, exitCode ?? "unreported");
  }

  /** Ends the calls of the commands whose end has not been heard. A detached one outlives any stop. */
  endAll(cause: "stopped" | "unreported"): CallEvent[] {
    return [...this.#running].flatMap(([shellId, { detached }]) =>
      this.#end(shellId, detached ? "detached" : cause),
    );
  }

  #end(shellId: string, how: number | NonNullable<CallResult["cause"]>): CallEvent[] {
    const command = this.#running.get(shellId);
    if (!command) return [];
    this.#running.delete(shellId);
    const { callId, output } = command;
    const result: CallResult =
      typeof how === "number"
        ? exitResult(how, output)
        : { status: "interrupted", output, cause: how };
    return [{ type: "tool.ended", callId, ...result }];
  }
}

/** Leaves out the runtime's last line to the model, which says what the event's fields do. */
function withoutNote(text: string, shellId: string, exitCode: number | undefined): string {
  const notes =
    exitCode === undefined
      ? ["<command started in ", `<command with shellId: ${shellId} `]
      : [
          `<shellId: ${shellId} completed `,
          `<detached command with shellId: ${shellId} completed `,
        ];
  const start = Math.max(...notes.map((note) => text.lastIndexOf(note)));
  const isLast = start !== -1 && text.endsWith(">") && !text.includes("\n", start);
  return isLast ? text.slice(0, start).replace(/^\n$/, "") : text;
}

import type { CallFacts, CallResult, Json, ToolResult } from "@farhand/core";
import { type CallEvent, CopilotShells, type ShellReport } from "@farhand/core/backend";
import { argumentOf, type ClientEvent } from "@farhand/core/chat";

/** How much of one call's output is shown while it runs. Its result is not affected. */
const liveOutputLength = 256 * 1024;

/** How the SDK's events name a call. Some models reuse an id, even within one reply. */
export interface CallAddress {
  toolCallId: string;
  agentId?: string | undefined;
}

interface OpenCall extends CallAddress {
  name: string;
  input: Json;
  printed: number;
  claimed: boolean;
  /** The model has had its answer, and the work goes on. */
  background?: boolean;
  /** Of a sub-agent that ended before its call was answered. */
  agentResult?: CallResult;
}

/** One turn's tool calls that have no result yet, each under an id that is unique in the turn. */
export class OpenCalls {
  readonly #open = new Map<string, OpenCall>();
  readonly #used = new Set<string>();
  readonly #latest = new Map<string, string>();
  readonly #shells = new CopilotShells();

  factsOf(name: string, input: Json): CallFacts {
    return this.#shells.factsOf(name, input);
  }

  start(address: CallAddress, name: string, input: Json): string {
    const { toolCallId, agentId } = address;
    let callId = toolCallId.slice(0, 256);
    while (callId === "" || this.#used.has(callId)) callId += `#${this.#used.size}`;
    this.#used.add(callId);
    this.#latest.set(toolCallId, callId);
    this.#open.set(callId, { toolCallId, agentId, name, input, printed: 0, claimed: false });
    return callId;
  }

  /** The agent's oldest open call with that id, or else anybody's latest. */
  idOf(address: CallAddress): string {
    const { toolCallId } = address;
    return this.#matching(address)[0]?.[0] ?? this.#latest.get(toolCallId) ?? toolCallId;
  }

  /** The call that a request to run a tool belongs to. Each call is given out once. */
  claim(address: CallAddress, name: string, input: Json): string {
    const free = this.#matching(address).filter(([, call]) => !call.claimed && call.name === name);
    const sameInput = ([, call]: [string, OpenCall]) =>
      JSON.stringify(call.input) === JSON.stringify(input);
    const found = free.find(sameInput) ?? free[0];
    if (!found) return this.idOf(address);
    found[1].claimed = true;
    return found[0];
  }

  output(callId: string, text: string): ClientEvent[] {
    const call = this.#open.get(callId);
    if (!call || call.printed > liveOutputLength) return [];
    const room = liveOutputLength - call.printed;
    call.printed += text.length;
    const shown =
      text.length > room ? `${text.slice(0, room)}\n[more output is not shown]\n` : text;
    return [{ type: "tool.output", callId, text: shown }];
  }

  /** The model has been given `result`. That ends the call, unless its work goes on in the background. */
  answered(callId: string, result: ToolResult, shell: ShellReport): ClientEvent[] {
    const call = this.#open.get(callId);
    if (!call || call.background) return [];
    const startsAgent = call.name === "task" && argumentOf(call.input, "mode") === "background";
    if (!startsAgent || result.status !== "succeeded")
      return this.#track(this.#shells.answered({ ...call, callId }, result, shell));
    return [
      ...this.#track([{ type: "tool.backgrounded", callId, output: "" }]),
      ...(call.agentResult ? this.#end(callId, call.agentResult) : []),
    ];
  }

  get backgroundShells(): string[] {
    return this.#shells.running;
  }

  shellEnded(shellId: string, exitCode: number | undefined): ClientEvent[] {
    return this.#track(this.#shells.exited(shellId, exitCode));
  }

  agentEnded(callId: string, result: CallResult): ClientEvent[] {
    const call = this.#open.get(callId);
    if (call) call.agentResult = result;
    return call?.background ? this.#end(callId, result) : [];
  }

  /** Ends the calls in the background, of which no more will be heard. */
  endBackground(cause: "stopped" | "unreported"): ClientEvent[] {
    const commands = this.#track(this.#shells.endAll(cause));
    const agents = [...this.#open]
      .filter(([, call]) => call.background)
      .flatMap(([callId]) => this.#end(callId, { status: "interrupted", output: "", cause }));
    return [...commands, ...agents];
  }

  interrupt(except: ReadonlySet<string>, output: string): ClientEvent[] {
    const background = this.endBackground("unreported");
    const others = [...this.#open.keys()]
      .filter((callId) => !except.has(callId))
      .flatMap((callId) => this.#end(callId, { status: "interrupted", output }));
    return [...background, ...others];
  }

  #end(callId: string, result: CallResult): ClientEvent[] {
    return this.#track([{ type: "tool.ended", callId, ...result }]);
  }

  #track(events: CallEvent[]): CallEvent[] {
    for (const { type, callId } of events) {
      const call = this.#open.get(callId);
      if (type === "tool.ended") this.#open.delete(callId);
      else if (call) call.background = true;
    }
    return events;
  }

  #matching({ toolCallId, agentId }: CallAddress): [string, OpenCall][] {
    return [...this.#open].filter(
      ([, call]) => !call.background && call.toolCallId === toolCallId && call.agentId === agentId,
    );
  }
}

import type { ClientEvent, Json, ToolResult } from "@farhand/core";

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
}

/** One turn's tool calls that have no result yet, each under an id that is unique in the turn. */
export class OpenCalls {
  readonly #open = new Map<string, OpenCall>();
  readonly #used = new Set<string>();
  readonly #latest = new Map<string, string>();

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

  end(callId: string, result: ToolResult): ClientEvent[] {
    return this.#open.delete(callId) ? [{ type: "tool.ended", callId, ...result }] : [];
  }

  get ids(): string[] {
    return [...this.#open.keys()];
  }

  #matching({ toolCallId, agentId }: CallAddress): [string, OpenCall][] {
    return [...this.#open].filter(
      ([, call]) => call.toolCallId === toolCallId && call.agentId === agentId,
    );
  }
}

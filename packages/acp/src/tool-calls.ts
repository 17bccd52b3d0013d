import { isDeepStrictEqual } from "node:util";
import { sharedIdDenial } from "@farhand/backend";
import type { CallFacts, CallResult, Json, ToolResult } from "@farhand/core";
import { type CallEvent, CopilotShells } from "@farhand/core/backend";
import { argumentOf, type ClientEvent, interruptedOutput, limitResult } from "@farhand/core/chat";
import { bridgedName } from "./bridge-names.ts";
import {
  agentFacts,
  agentResult,
  copilotShellReport,
  copilotTool,
  goesToBackground,
  hasInput,
} from "./call-reports.ts";
import type { ToolCallFields } from "./wire.ts";

export interface Call {
  /** Farhand's own, since a model may use an id twice. */
  readonly callId: string;
  /** All that the agent has said of it so far. */
  fields: ToolCallFields;
  /** Set if it is to one of Farhand's tools, which reports it by itself. */
  bridged?: string;
  /** It was announced while another call of the same agent with its id was open. */
  twin: boolean;
  /** Whether a hook or the bridge has taken it up. */
  claimed?: boolean;
  /** Its command has been approved, so later questions about the same call are not put again. */
  approved?: boolean;
  started?: { name: string; input: Json };
  isSubagent?: boolean;
  printed: string;
  ended?: boolean;
  /** The agent has reported it as over, but its work goes on. */
  background?: boolean;
}

/** The tool calls of one turn: what the agent announces, and the events that report them. */
export class ToolCalls {
  readonly #emit: (event: ClientEvent) => void;
  readonly #bridged: ReadonlyMap<string, unknown>;
  /** Copilot announces each call once, and its hook then names it. */
  readonly #hooked: boolean;
  /** Those that the agent has not reported as over. */
  readonly #open = new Set<Call>();
  /** Every call that has been reported as started, and not yet as ended. */
  readonly #running = new Set<Call>();
  /** Those that were claimed while a twin was open. */
  readonly #claimed: Call[] = [];
  readonly #shells = new CopilotShells();
  count = 0;

  constructor(
    emit: (event: ClientEvent) => void,
    bridged: ReadonlyMap<string, unknown>,
    hooked: boolean,
  ) {
    this.#emit = emit;
    this.#bridged = bridged;
    this.#hooked = hooked;
  }

  get anyOpen(): boolean {
    return this.#open.size > 0;
  }

  get subagent(): string | undefined {
    return [...this.#running].findLast(({ isSubagent }) => isSubagent)?.callId;
  }

  /** Takes a `tool_call`, or with `isNew` false a `tool_call_update`. */
  update(fields: ToolCallFields, isNew: boolean): void {
    const { status } = fields;
    const [known] = this.#openWithId(fields);
    const output = outputOf(fields);
    if (!known && !isNew) return;
    const call = known && !(isNew && this.#hooked) ? known : this.#add(fields, known !== undefined);
    call.fields = { ...call.fields, ...withoutGaps(fields) };
    if (!call.started) call.bridged = bridgedName(call.fields, this.#bridged);
    const over = status === "completed" || status === "failed";
    if (over) this.#open.delete(call);
    if (call.bridged) return;
    // The input may still be on its way.
    const described = !this.#hooked && hasInput(call.fields);
    // opencode's first title names the tool, and its later ones are the command.
    if (!described && !this.#hooked && argumentOf(fields.rawInput, "cwd"))
      call.fields.name ??= fields.title;
    if (over || described || status === "in_progress") this.start(call);
    if (over) {
      this.#answered(call, {
        status: status === "failed" ? "failed" : "succeeded",
        output: output || outputOf(call.fields),
      });
    } else if (this.#running.has(call) && output !== "" && !isNew) {
      // Each update holds all of the output so far.
      const text = output.startsWith(call.printed) ? output.slice(call.printed.length) : output;
      call.printed = output;
      this.#emit({ type: "tool.output", callId: call.callId, text });
    }
  }

  /** The call that a question is about. An agent may ask without announcing it. */
  find(fields: ToolCallFields): Call {
    // A question does not say which agent asks, and two agents may use one id.
    const open = [...this.#open].filter(
      (one) => one.fields.toolCallId === fields.toolCallId && !one.ended,
    );
    const alike = open.filter((one) => one.fields.kind === fields.kind);
    const command = argumentOf(fields.rawInput, "command");
    const call = alike.find((one) => argumentOf(one.fields.rawInput, "command") === command);
    return call ?? alike.at(-1) ?? open.at(-1) ?? this.#add(fields, false);
  }

  /** Copilot titles a call by its input's `description`, so only its hook may tell that it is the bridge's. */
  identify(name: string, input: Json): void {
    const bridged = bridgedName({ name }, this.#bridged);
    if (bridged === undefined) return;
    const unnamed = [...this.#open].filter(
      ({ fields, claimed }) =>
        !claimed && !fields.name && isDeepStrictEqual(fields.rawInput, input),
    );
    const call =
      unnamed.find((one) => one.bridged === bridged) ?? unnamed.find((one) => !one.bridged);
    if (call) Object.assign(call, { bridged, fields: { ...call.fields, name } });
  }

  /**
   * Given calls with one id in one answer, Copilot would run the first once for each of them, and
   * shows its hook only that one. True if the hook is being asked about such a call: they have then
   * all been reported as denied, as a denial covers them all. The bridge can tell calls to one tool apart.
   */
  refuseTwins(name: string, input: Json, agentId: string | undefined): boolean {
    const own = [...this.#open].filter(({ fields }) => agentOf(fields) === agentId);
    const fitting = own.filter(({ fields }) => isDeepStrictEqual(fields.rawInput, input));
    const twins = (fitting.length > 0 ? fitting : own.filter(({ claimed }) => !claimed))
      .map(({ fields }) => this.#openWithId(fields))
      .find((calls) => calls.length > 1);
    const [first] = twins ?? [];
    if (!twins || !first) return false;
    if (first.bridged && twins.every(({ bridged }) => bridged === first.bridged)) return false;
    for (const call of twins) {
      const { kind, rawInput = {} } = call.fields;
      const known =
        call.bridged ??
        (call === first || (kind === "execute" && kind === first.fields.kind) ? name : undefined);
      call.claimed = true;
      this.start(call, known === undefined ? undefined : { name: known, input: rawInput });
      this.end(call, { status: "denied", output: sharedIdDenial });
    }
    return true;
  }

  /**
   * The announced call that a hook or the bridge is being asked about. Given two calls with one id,
   * Copilot asks the bridge for the first twice: the second time, this finds the twin.
   */
  claim(input: Json, bridged?: string): Call | undefined {
    const open = [...this.#open];
    const fits = (call: Call) =>
      call.bridged === bridged && isDeepStrictEqual(call.fields.rawInput ?? input, input);
    const ids = new Set(this.#claimed.filter(fits).map(({ fields }) => fields.toolCallId));
    const call =
      open.find((one) => !one.claimed && fits(one)) ??
      open.find((one) => !one.claimed && one.twin && ids.has(one.fields.toolCallId));
    if (!call) return undefined;
    call.claimed = true;
    if (open.some(({ twin }) => twin)) this.#claimed.push(call);
    return call;
  }

  /** A call of the bridge's, which has its own start and end whatever the agent announces. */
  startOwn(name: string, input: Json): Call {
    const call = this.#make({ toolCallId: "" }, false);
    this.start(call, { name, input });
    return call;
  }

  start(call: Call, named?: Call["started"]): void {
    if (call.started) return;
    const { callId, fields } = call;
    call.started = named ?? {
      name: fields.name ?? fields.title ?? fields.kind ?? "tool",
      input: fields.rawInput ?? {},
    };
    // Tasks that start together are siblings.
    call.isSubagent =
      this.#hooked && named?.name === "task" && argumentOf(named.input, "mode") !== "background";
    const parentCallId = call.isSubagent ? undefined : this.subagent;
    this.#running.add(call);
    this.#emit({
      type: "tool.started",
      callId,
      ...call.started,
      ...this.#factsOf(call),
      parentCallId,
    });
    if (call.isSubagent)
      this.#emit({
        type: "subagent.started",
        callId,
        name: argumentOf(named?.input, "agent_type") ?? "task",
      });
  }

  end(call: Call, result: CallResult): void {
    if (!this.#running.delete(call)) return;
    call.ended = true;
    const { callId } = call;
    if (call.isSubagent) this.#emit({ type: "subagent.ended", callId });
    this.#emit({ type: "tool.ended", callId, ...limitResult(call.started?.name ?? "", result) });
  }

  /** Ends the calls that have no result, and returns their names. */
  interrupt(): string[] {
    // With no hook to pass, an announced call may have started.
    if (!this.#hooked) for (const call of this.#open) if (!call.bridged) this.start(call);
    this.#open.clear();
    this.#report(this.#shells.endAll("unreported"));
    for (const call of this.#running)
      if (call.background)
        this.end(call, { status: "interrupted", output: call.printed, cause: "unreported" });
    return [...this.#running].map((call) => {
      this.end(call, { status: "interrupted", output: interruptedOutput });
      return call.started?.name ?? "";
    });
  }

  #factsOf({ started, fields }: Call): CallFacts {
    if (!this.#hooked || !started) return agentFacts(fields);
    const { name, input } = copilotTool(fields, started);
    const known = this.#shells.factsOf(name, input);
    return known.action === "other" ? agentFacts(fields) : known;
  }

  /** The model has been given `result`. That ends the call, unless its work goes on in the background. */
  #answered(call: Call, result: ToolResult): void {
    const { callId, started, fields } = call;
    if (!started || !this.#running.has(call)) return;
    if (result.status === "succeeded" && goesToBackground(fields, this.#hooked))
      return this.#report([{ type: "tool.backgrounded", callId, output: result.output }]);
    if (!this.#hooked) return this.end(call, agentResult(fields, result));
    const shell = copilotShellReport(fields, result.output);
    this.#report(this.#shells.answered({ callId, ...copilotTool(fields, started) }, result, shell));
  }

  #report(events: CallEvent[]): void {
    for (const event of events) {
      const call = this.#running.values().find(({ callId }) => callId === event.callId);
      if (!call) continue;
      if (event.type === "tool.ended") {
        this.end(call, event);
        continue;
      }
      const { output } = limitResult(call.started?.name ?? "", { ...event, status: "succeeded" });
      Object.assign(call, { background: true, printed: output });
      this.#emit({ ...event, output });
    }
  }

  #openWithId(fields: ToolCallFields): Call[] {
    return [...this.#open].filter(
      (call) =>
        call.fields.toolCallId === fields.toolCallId && agentOf(call.fields) === agentOf(fields),
    );
  }

  #make(fields: ToolCallFields, twin: boolean): Call {
    return { callId: `call-${++this.count}`, fields, twin, printed: "" };
  }

  #add(fields: ToolCallFields, twin: boolean): Call {
    const call = { ...this.#make(fields, twin), bridged: bridgedName(fields, this.#bridged) };
    this.#open.add(call);
    return call;
  }
}

export function withoutGaps<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}

/** The sub-agent of Copilot's that made a call. */
function agentOf({ _meta }: ToolCallFields): string | undefined {
  return _meta?.["github.com/copilot"]?.agentId;
}

function outputOf({ content = [], rawOutput }: ToolCallFields): string {
  const text = content.flatMap((part) => part.content?.text ?? []).join("\n");
  if (text !== "" || rawOutput === undefined) return text;
  if (typeof rawOutput === "string") return rawOutput;
  return (
    argumentOf(rawOutput, "content") ??
    argumentOf(rawOutput, "message") ??
    JSON.stringify(rawOutput)
  );
}

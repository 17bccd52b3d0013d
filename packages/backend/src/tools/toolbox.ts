import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Json, ToolResult } from "@farhand/core";
import { builtinFacts, type ToolSpec } from "@farhand/core/chat";
import { builtinToolsOf } from "@farhand/core/definition";
import { jsonSchema, parseJson, Serial } from "@farhand/core/support";
import { WorkspaceVolume } from "@farhand/session-fs";
import type { Chat } from "../chat.ts";
import { type StepResult, ToolGate } from "../tool-gate.ts";
import type { Turn } from "../turn.ts";
import { type Builtin, excerpt, outputLength, type Place } from "./builtin.ts";
import { fileTools } from "./files.ts";
import { searchTools } from "./search.ts";
import { shellTool } from "./shell.ts";

export interface ToolCall {
  /** No other call of the turn may have it. A model's own ids can repeat. */
  callId: string;
  name: string;
  /** Undefined if the model's arguments could not be read. The call then fails. */
  input: Json | undefined;
}

const unreadable: ToolResult = {
  status: "failed",
  output: "The call's arguments were cut off, or are not a JSON object. It did not run.",
};

/** A call's `input`, from the text of its arguments. */
export function parseInput(text: string): Json | undefined {
  const json = jsonSchema.safeParse(parseJson(text.trim() || "{}")).data;
  return json && typeof json === "object" && !Array.isArray(json) ? json : undefined;
}

/** For a back end with a tool loop of its own: a shell, file tools and the chat's tools, behind the gate. */
export class Toolbox {
  /** What to offer the model. */
  readonly specs: ToolSpec[];
  readonly #chat: Chat;
  readonly #place: Place;
  readonly #builtins: Map<string, Builtin>;

  constructor(chat: Chat) {
    const { paths, env, clock, tools } = chat;
    const lists = builtinToolsOf(chat.definition);
    const builtins = [shellTool, ...fileTools, ...searchTools].filter(
      ({ name }) =>
        (lists?.["available-tools"]?.includes(name) ?? true) &&
        !lists?.["excluded-tools"]?.includes(name) &&
        !tools.has(name),
    );
    this.specs = [...builtins, ...tools.values()];
    this.#chat = chat;
    this.#place = { ...paths, env, clock, disk: new WorkspaceVolume(paths.roots) };
    this.#builtins = new Map(builtins.map((tool) => [tool.name, tool]));
  }

  /**
   * Runs and reports the calls of one answer, which must be in the history already. Built-in tools
   * run one at a time, in order, and all others at once. Every call gets a result, even if the turn
   * is stopped, and `record` is to add it to the history. Rejects only if that does.
   *
   * With `endsTurn`, the model is not to be asked again. `clearContext` is a tool's wish to start again from that prompt.
   */
  async run(
    turn: Turn,
    calls: ToolCall[],
    record: (callId: string, result: ToolResult) => Promise<void>,
  ): Promise<Pick<ToolResult, "endsTurn" | "clearContext">> {
    for (const { callId, name, input = {} } of calls)
      turn.emit({ type: "tool.started", callId, name, input, ...builtinFacts({ name, input }) });
    const runOne = this.#runnerFor(turn);
    const results = calls.map(async (call) => {
      const { callId, name } = call;
      const { recorded, ...result } = await runOne(call);
      await record(callId, await this.#fit(result));
      // Of a call that the source has taken up, the source's own record stands.
      turn.emit({ type: "tool.ended", callId, ...(recorded ?? result) });
      const isLast = result.status === "succeeded" && this.#chat.tools.get(name)?.terminal;
      return isLast ? { ...result, endsTurn: true } : result;
    });
    await Promise.allSettled(results);
    const all = await Promise.all(results);
    return {
      endsTurn: all.some(({ endsTurn }) => endsTurn),
      clearContext: all.find(({ clearContext }) => clearContext !== undefined)?.clearContext,
    };
  }

  #runnerFor(turn: Turn): (call: ToolCall) => Promise<StepResult> {
    const gate = new ToolGate(this.#chat, turn);
    const inOrder = new Serial();
    let committed: Promise<void> | undefined;
    const whenCommitted = () => (committed ??= this.#committed(turn.signal));
    const run = async ({ callId, name, input }: ToolCall): Promise<StepResult> => {
      if (input === undefined) return unreadable;
      const builtin = this.#builtins.get(name);
      // The source has committed a call by the time that it is asked to run it.
      const runsHere = builtin || "call" in (this.#chat.tools.get(name) ?? {});
      const call = { callId, name, input, stored: runsHere ? whenCommitted : undefined };
      const result = await gate.run(call, builtin && (() => builtin.plan(input, this.#place)));
      if (result.endsTurn) gate.halt();
      return result;
    };
    return (call) => (this.#builtins.has(call.name) ? inOrder.run(() => run(call)) : run(call));
  }

  /** Resolves once the history so far is committed, or the source is known to be away. */
  async #committed(signal: AbortSignal): Promise<void> {
    const { request, output } = this.#chat;
    const over = new AbortController();
    const either = AbortSignal.any([signal, over.signal]);
    const away = request.whenSourceAway?.(either);
    await Promise.race([output.filesCommitted(either), ...(away ? [away] : [])]).finally(() =>
      over.abort(),
    );
  }

  /** A long result goes to a file, if the model has the means to read one. */
  async #fit(result: ToolResult): Promise<ToolResult> {
    const canRead = this.#builtins.has("view") && this.#builtins.has("grep");
    if (result.output.length <= outputLength * 2 || !canRead) return result;
    const path = join(this.#place.spill, `${crypto.randomUUID()}.txt`);
    return writeFile(path, result.output).then(
      () => ({ ...result, output: excerpt(result.output, result.output, path) }),
      () => result,
    );
  }
}

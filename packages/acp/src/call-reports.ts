import type { CallAction, CallFacts, CallResult, Json, ToolResult } from "@farhand/core";
import type { ShellReport } from "@farhand/core/backend";
import { argumentOf, exitResult, factsOf } from "@farhand/core/chat";
import { z } from "zod";
import type { ToolCallFields } from "./wire.ts";

/** What agents say of a call. The protocol has no field for an exit code, so each has its own. */

/** `think` is left out, since Claude gives it to a sub-agent that may do anything. */
const actions = new Map<string | undefined, CallAction>([
  ["execute", "run"],
  ["read", "read"],
  ["search", "search"],
  ["edit", "edit"],
  ["delete", "edit"],
  ["move", "edit"],
  ["fetch", "fetch"],
]);

export function agentFacts({ kind, rawInput, locations, title }: ToolCallFields): CallFacts {
  const given = ["command", "pattern", "url"].map((name) => argumentOf(rawInput, name));
  // A command's location is only where it runs.
  const path = kind === "execute" ? undefined : locations?.[0]?.path;
  return factsOf(actions.get(kind) ?? "other", given.find(Boolean) ?? path ?? title);
}

/** opencode first gives only a command's directory, and the command in a later update. */
export function hasInput({ rawInput }: ToolCallFields): boolean {
  return Object.keys(rawInput ?? {}).some((name) => name !== "cwd");
}

const codexExit = z.object({ exit_code: z.int() }).transform((exit) => exit.exit_code);
const exitCodeSchema = z.union([
  z
    .object({ _meta: z.object({ terminal_exit: codexExit }) })
    .transform((call) => call._meta.terminal_exit),
  z.object({ rawOutput: codexExit }).transform((call) => call.rawOutput),
  // opencode
  z
    .object({ rawOutput: z.object({ metadata: z.object({ exit: z.int() }) }) })
    .transform((call) => call.rawOutput.metadata.exit),
]);

/** The result of a call of any agent but Copilot, with the exit code if it gives one. */
export function agentResult(fields: ToolCallFields, result: ToolResult): CallResult {
  const exitCode = fields.kind === "execute" ? exitCodeSchema.safeParse(fields).data : undefined;
  if (exitCode === undefined) return result;
  return exitCode === 0 ? { ...result, exitCode } : exitResult(exitCode, result.output);
}

const copilotAgentSchema = z.object({ agent_type: z.string(), mode: z.literal("background") });
const claudeBackgroundSchema = z.object({ run_in_background: z.literal(true) });

/** Whether the call only starts work, of whose end the agent says nothing that can be relied on. */
export function goesToBackground({ rawInput }: ToolCallFields, isCopilot: boolean): boolean {
  return (isCopilot ? copilotAgentSchema : claudeBackgroundSchema).safeParse(rawInput).success;
}

/** Only Copilot's hook names a tool. Where hooks are off, a command is known by its kind. */
export function copilotTool({ kind }: ToolCallFields, call: { name: string; input: Json }) {
  const isCommand = kind === "execute" && argumentOf(call.input, "command") !== undefined;
  return isCommand ? { ...call, name: "bash" } : call;
}

const shellExitSchema = z.object({
  type: z.literal("shell_exit"),
  shellId: z.string(),
  exitCode: z.int(),
});
const contentsSchema = z.object({ contents: z.array(z.unknown()) });

/**
 * Copilot names the shell of a command that still runs only in its note to the model. That comes
 * after all that the command has printed, so the last such note is Copilot's own.
 */
export function copilotShellReport(
  { rawInput, rawOutput }: ToolCallFields,
  output: string,
): ShellReport {
  const contents = contentsSchema.safeParse(rawOutput).data?.contents ?? [];
  const [exit] = contents.flatMap((part) => shellExitSchema.safeParse(part).data ?? []);
  if (exit) return exit;
  const note = output.slice(Math.max(0, output.lastIndexOf("<command ")));
  const named = /^<command [a-z ]*with shellId: (\d+)\b/.exec(note)?.[1];
  return { shellId: argumentOf(rawInput, "shellId") ?? named };
}

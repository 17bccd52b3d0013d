import { callOutcome, type CallResult } from "@farhand/core";
import { factsOf } from "@farhand/core/chat";
import {
  type CopySetup,
  fileList,
  listFiles,
  setupKind,
  setupLimits,
  type SetupOrder,
  setupPath,
} from "@farhand/core/workdirs";
import type { Chat, TurnRunner } from "./chat.ts";
import { type Step, ToolGate } from "./tool-gate.ts";
import { runCommand, shellTool } from "./tools/shell.ts";
import type { Turn } from "./turn.ts";

const title = `The project's set-up (${setupPath})`;
const detail = `This is the project's ${setupPath}. After a yes, it runs in each new copy of the project. It asks again if it is changed, or if the copy has edits by an agent, since it may run those.`;
const unapproved =
  "It needs approval, and there was nobody to ask. Send a prompt with --approve ask, and say yes.";
const quotedOutput = 4000;
/** As a CI step does, the script ends at the first line that fails. */
const prelude =
  process.platform === "win32" ? "$ErrorActionPreference = 'Stop'; " : "set -eo pipefail; ";

/**
 * Has `run` wait for the project's set-up, if that is due in the chat's copy. What became of the
 * set-up goes to the model with each prompt, until a turn completes.
 */
export function withProjectSetup(chat: Chat, run: TurnRunner): TurnRunner {
  const { copySetup: copy } = chat.request;
  return async (turn) => {
    const { setup: order, compact } = turn.prompt;
    if (!copy || !order || compact) return run(turn);
    await setUpIfDue(chat, turn, copy, order);
    turn.signal.throwIfAborted();
    const record = copy.read();
    if (!record?.untold) return run(turn);
    turn.addNote(record.untold);
    await run(turn);
    if ((turn.status ?? "completed") === "completed") copy.write({ ...record, untold: undefined });
  };
}

async function setUpIfDue(chat: Chat, turn: Turn, copy: CopySetup, order: SetupOrder) {
  const { script, approvedFor } = order;
  const earlier = copy.read();
  if (earlier?.script === script && earlier.obstacle === undefined) return;
  const approved =
    order.approved ||
    (approvedFor !== undefined && (await copy.hasFilesOf(approvedFor, turn.signal)));
  turn.signal.throwIfAborted();
  const input = { command: script, description: `Set up the project (${setupPath})` };
  const call = { callId: `setup-${crypto.randomUUID()}`, name: shellTool.name, input };
  const obstacle =
    chat.denialOf({ toolName: call.name, input }) ??
    (!approved && turn.approve === "none" ? unapproved : undefined);
  if (earlier?.script === script && earlier.obstacle === obstacle) return;

  const tell = (text: string) => `${text}\nIts script is: ${quote(script)}`;
  const warn = (text: string) => turn.emit({ type: "notice", level: "warning", text });
  /** Without a `lasting` obstacle, it is not tried again in this copy. */
  const passOver = (why: string, lasting?: string) => {
    const text = `${title} did not run. ${why}`;
    copy.write({ script, obstacle: lasting, untold: tell(text) });
    warn(text);
  };
  if (obstacle !== undefined) return passOver(obstacle, obstacle);

  /** Set once the script has run. */
  let changed: string[] | undefined;
  const run: Step["run"] = async ({ signal }, show) => {
    const [finish, mask] = await Promise.all([copy.watch(signal), copy.masker()]);
    // First, so that no crash makes it run twice in one copy.
    copy.write({ script, untold: tell(`${title} was cut off, and may be half done.`) });
    const command = { command: prelude + script, timeout: setupLimits.seconds };
    const env = { ...chat.env, COPILOT_GITHUB_TOKEN: undefined };
    const place = { cwd: copy.directory, spill: chat.paths.spill, env, clock: chat.clock };
    const ran = await runCommand(command, place, signal, show, mask);
    changed = await finish().catch(() => []);
    return ran;
  };
  const question = approved ? undefined : { kind: setupKind, subject: script, detail };
  turn.emit({ type: "tool.started", ...call, ...factsOf("run", setupPath) });
  const step = await new ToolGate(chat, turn).run(call, async () => ({ question, run }));
  const result: CallResult = step.recorded ?? { status: step.status, output: step.output };
  turn.emit({ type: "tool.ended", callId: call.callId, ...result });

  if (!changed) {
    if (turn.signal.aborted) return;
    const isUsersNo = step.endsTurn !== undefined;
    return passOver(result.output, isUsersNo ? undefined : result.output);
  }
  const told = [`${title} has run in ${copy.directory}, and succeeded.`];
  if (result.status !== "succeeded") {
    const failure = `${title} did not succeed: ${callOutcome({ result }).text}. It is not run again in this copy.`;
    warn(failure);
    told[0] = `${failure} Its output ended with: ${quote(result.output.slice(-quotedOutput))}`;
  }
  if (changed.length > 0) {
    const text = `${title} changed these files, which count among the chat's changes: ${listFiles(fileList(changed))}`;
    warn(text);
    told.push(text);
  }
  copy.write({ script, untold: tell(told.join("\n")).replaceAll("</", "<\\/") });
}

/** The text must not be able to close the tag that a note is sent in. */
function quote(text: string): string {
  return JSON.stringify(text).replaceAll("</", "<\\/");
}

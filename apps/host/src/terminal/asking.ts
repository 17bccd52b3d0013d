import { openSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { isatty, ReadStream } from "node:tty";
import type { Ask } from "@farhand/core/chat";
import { approvalTitle } from "./answers.ts";
import { say, visible } from "./output.ts";

let keyboard: ReadStream | undefined;

export function canAsk(): boolean {
  return (keyboard !== undefined || isatty(0)) && isatty(2);
}

/** For when standard input held the prompt: answers then come from the terminal itself. */
export function askOnTerminal(): void {
  if (isatty(0) || !isatty(2)) return;
  try {
    keyboard = new ReadStream(openSync(process.platform === "win32" ? "CONIN$" : "/dev/tty", "r+"));
    keyboard.unref();
  } catch {
    // The process has no controlling terminal, so there is nobody to ask.
  }
}

/** Shows all of what is to be approved, however long: nobody can approve what they cannot see. */
export function showAsk(ask: Ask): void {
  if (ask.type === "approval.requested") {
    say(approvalTitle(ask), "bold");
    say(
      visible(`${ask.subject}\n${ask.detail ?? ""}`)
        .trimEnd()
        .replace(/^/gm, "  │ "),
      "reset",
    );
  } else {
    say(ask.question, "bold");
    for (const [index, choice] of ask.choices.entries()) say(`  ${index + 1}. ${choice}`, "reset");
  }
}

export async function askUntilClear<T>(
  hint: string,
  understand: (line: string) => T | undefined,
  signal: AbortSignal,
): Promise<T | undefined> {
  while (true) {
    const line = await readLine(`${hint}: `, signal);
    if (line === undefined) return undefined;
    const answer = understand(line);
    if (answer !== undefined) return answer;
  }
}

/** Undefined if the question is withdrawn, or the user leaves it with Ctrl-C or Ctrl-D, which stop the turn. */
async function readLine(prompt: string, signal: AbortSignal): Promise<string | undefined> {
  const { createInterface } = await import("node:readline/promises");
  const input = keyboard ?? process.stdin;
  const terminal = createInterface({ input, output: process.stderr, prompt: "" });
  const left = new Promise<undefined>((resolve) =>
    terminal.once("close", () => resolve(undefined)),
  );
  const ask = async () => {
    // What was typed before the question could be read is no answer to it.
    await setTimeout(250, undefined, { signal });
    terminal.write("", { ctrl: true, name: "e" });
    terminal.write("", { ctrl: true, name: "u" });
    return (await terminal.question(prompt, { signal })).trim();
  };
  const reply = await Promise.race([ask().catch(() => undefined), left]);
  terminal.close();
  if (reply === undefined && !signal.aborted) {
    process.stderr.write("\n");
    process.emit("SIGINT");
  }
  return reply;
}

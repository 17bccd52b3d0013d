import { createWriteStream, type WriteStream } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import { limits } from "@farhand/core";
import { exitResult, interruptedOutput } from "@farhand/core/chat";
import { ProcessTree } from "@farhand/core/processes";
import { onAbort } from "@farhand/core/support";
import { isHarmlessCommand } from "@farhand/workdirs";
import { z } from "zod";
import type { StepResult } from "../tool-gate.ts";
import { builtin, excerpt, outputLength, type Place } from "./builtin.ts";

const windows = process.platform === "win32";
const name = windows ? "powershell" : "bash";
/** Given a socket for input, bash would read ~/.bashrc, and with it whatever secrets that exports. */
const flags = windows ? ["-NoProfile", "-NonInteractive", "-Command"] : ["--norc", "-c"];
/**
 * The shell waits for a line, which comes once its watchdog runs, so that no crash leaves a command
 * unwatched. It then drops its input: `rg` would search a socket, and not the directory.
 */
const prelude = windows ? "" : "read -r _ || exit; exec </dev/null; ";
const liveLength = 1024 * 1024;

const input = z.object({
  command: z.string().min(1),
  description: z.string().optional().describe("What it is for, in a few words."),
  timeout: z.number().positive().max(3600).default(600).describe("In seconds."),
});

export const shellTool = builtin(
  {
    name,
    description: `Runs a ${name} command in the working directory, with no input and no terminal, and gives its output and exit code. Each call has a fresh shell. Whatever it leaves running in the background is ended with it.`,
    input,
  },
  async (given, place) => ({
    question: (await isHarmlessCommand(given.command, place))
      ? undefined
      : { kind: "shell", subject: given.command },
    run: ({ signal }, show) => runCommand(given, place, signal, show),
  }),
);

/** All of the output passes through `mask`, in whole lines, before it is shown, cut short or kept. */
export async function runCommand(
  { command, timeout }: z.infer<typeof input>,
  place: Pick<Place, "cwd" | "spill" | "env" | "clock">,
  signal: AbortSignal,
  show: (text: string) => void,
  mask?: (lines: string) => string,
): Promise<StepResult> {
  const tree = new ProcessTree(name, [...flags, prelude + command], place);
  const { stdin, stdout, stderr } = tree.child;
  const output = new Capture(join(place.spill, `${crypto.randomUUID()}.txt`));
  let stopped: string | undefined;
  const stop = (why: string) => {
    if (stopped === undefined) void tree.interrupt();
    stopped ??= why;
  };
  stdin.on("error", () => {}).end(windows ? "" : "\n");
  const take = (text: string) => {
    if (output.length < liveLength) show(text);
    if (output.length > limits.messageBytes) stop("it wrote over 64 MiB, and was stopped");
    else output.add(text);
  };
  const buffers = [stdout, stderr].map((pipe) => {
    const lines = mask && inWholeLines((text) => take(mask(text)));
    pipe.setEncoding("utf8").on("data", lines?.add ?? take);
    return lines;
  });
  const cancel = place.clock.after(timeout * 1000, () => stop(`it was stopped after ${timeout} s`));
  const stopWatching = onAbort(signal, () => stop("the turn was stopped"));
  const how = await tree.ended;
  stopWatching();
  cancel();
  for (const lines of buffers) lines?.flush();

  const text = await output.end();
  const said = (last: string) => `${text}${text === "" || text.endsWith("\n") ? "" : "\n"}${last}`;
  if (stopped) {
    const result = {
      status: "interrupted",
      output: said(`<${stopped}> ${interruptedOutput}`),
    } as const;
    return { ...result, recorded: { ...result, cause: "stopped" } };
  }
  const { pid, exitCode, signalCode } = tree.child;
  if (pid === undefined) return { status: "failed", output: said(`<${how}>`) };
  // As a shell reports a command that a signal ended.
  const code = signalCode ? 128 + constants.signals[signalCode] : (exitCode ?? 0);
  return { status: "succeeded", output: said(`<${how}>`), recorded: exitResult(code, text) };
}

/** Holds a line back until it ends, unless it is very long. */
function inWholeLines(take: (lines: string) => void) {
  let held = "";
  const release = (length: number) => {
    if (length > 0) take(held.slice(0, length));
    held = held.slice(length);
  };
  return {
    add: (text: string) => {
      held += text;
      release(Math.max(held.lastIndexOf("\n"), held.lastIndexOf("\r")) + 1);
      if (held.length > liveLength) release(held.length);
    },
    flush: () => release(held.length),
  };
}

/** Keeps the two ends of an output in memory, and all of a long one in a file. */
class Capture {
  length = 0;
  readonly #path: string;
  #head = "";
  #tail = "";
  #file?: WriteStream;

  constructor(path: string) {
    this.#path = path;
  }

  add(text: string): void {
    this.length += text.length;
    this.#tail = (this.#tail + text).slice(-outputLength);
    if (this.#file) return void this.#file.write(text);
    this.#head += text;
    if (this.length <= outputLength) return;
    this.#file = createWriteStream(this.#path).on("error", () => {});
    this.#file.write(this.#head);
  }

  async end(): Promise<string> {
    if (!this.#file) return this.#head;
    const place = await finished(this.#file.end()).then(
      () => this.#path,
      () => "no file, since the disk failed",
    );
    return excerpt(this.#head, this.#tail, place);
  }
}

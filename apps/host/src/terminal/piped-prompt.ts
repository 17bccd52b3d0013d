import { fstatSync } from "node:fs";
import { FarhandError, limits } from "@farhand/core";
import { say } from "./output.ts";

/**
 * The prompt of `run`: its argument, what is piped in, or the one followed by the other.
 * `stdin` is true to wait for standard input however long it takes, and false to leave it alone.
 */
export async function readPrompt(
  argument: string | undefined,
  stdin: boolean | undefined,
): Promise<{ text: string; piped: boolean }> {
  const given = argument === "-" ? undefined : argument;
  const wanted = argument === "-" || (stdin ?? (await hasInput(given === undefined)));
  const input = wanted ? await readInput() : "";
  const text = [given ?? "", input].filter((part) => part.trim() !== "").join("\n\n");
  if (text !== "") return { text, piped: wanted };
  throw new FarhandError(
    "invalid_input",
    argument === undefined
      ? "There is no prompt. Give one as an argument or pipe one in, or open `farhand chat`."
      : "The prompt is empty.",
  );
}

/** A slow command in a pipeline looks just like a script that leaves standard input open for ever. */
async function hasInput(needed: boolean): Promise<boolean> {
  const kind = fstatSync(0);
  if (kind.isFile()) return true;
  if (kind.isCharacterDevice() || kind.isDirectory()) return false;
  // Shells make pipes. A socket is from a program such as Node, which writes at once or never.
  if (kind.isSocket() && !needed) {
    if (await hasDataWithin(0)) return true;
  } else {
    const seconds = process.stderr.isTTY ? 60 : needed ? 10 : 3;
    if (await hasDataWithin(1000)) return true;
    say(
      `Waiting up to ${seconds} s for standard input (--stdin: for ever; --no-stdin: not at all).`,
    );
    if (await hasDataWithin((seconds - 1) * 1000)) return true;
    if (!needed) say("Nothing came, so the prompt goes without it.", "yellow");
  }
  process.stdin.unref().once("data", () => {
    say("Standard input came too late, and is not in the prompt. --stdin waits for it.", "yellow");
  });
  return false;
}

/** Whether standard input has data, or has ended. It takes nothing from it. */
function hasDataWithin(ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const settle = (spoke: boolean) => {
      clearTimeout(timer);
      process.stdin.off("readable", heard);
      resolve(spoke);
    };
    const heard = () => settle(true);
    // The immediate lets the event loop poll once more, however late the timer is.
    const timer = setTimeout(() => setImmediate(settle, false), ms);
    process.stdin.on("readable", heard);
  });
}

async function readInput(): Promise<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const notText = () =>
    new FarhandError(
      "invalid_input",
      "Standard input is not UTF-8 text. Convert it, or use --attach.",
    );
  let text = "";
  for await (const bytes of process.stdin as AsyncIterable<Buffer>) {
    if (bytes.includes(0)) throw notText();
    try {
      text += decoder.decode(bytes, { stream: true });
    } catch {
      throw notText();
    }
    if (text.length > limits.promptLength)
      throw new FarhandError("limit_exceeded", "Standard input is over 4 MiB. Use --attach.");
  }
  // Half a character at the very end, as `head -c` leaves, is dropped.
  return text;
}

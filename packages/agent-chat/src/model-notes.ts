import { interruptedOutput } from "@farhand/core";
import type { TurnProgress } from "./turn-progress.ts";

/** What the model is told when its own history does not have the whole story. */

const keptNotes = 5;
const listedCalls = 20;

export function withNote(notes: readonly string[], note: string): string[] {
  return [...notes, note].slice(-keptNotes);
}

/** The session's log trails the chat's, so the model may have no memory of how the turn went. */
export function cutOffNote(turn: TurnProgress, reason: string): string {
  const calls = [...turn.calls.values()].slice(-listedCalls).map(({ started, result }) => {
    const outcome = result ? `${result.status}: ${quote(result.output, 500)}` : interruptedOutput;
    return `- ${started.name} ${clip(JSON.stringify(started.input), 500)} -> ${outcome}`;
  });
  return [
    `An earlier turn was cut off. ${reason}`,
    "Your history may lack some of it, and steps that were never reported may have run. Check before you repeat anything.",
    `Its prompt was: ${quote(turn.prompt.text, 20_000)}`,
    ...[...turn.steers.values()].map((text) => `The user had added: ${quote(text, 5000)}`),
    ...(calls.length > 0 ? ["Its last reported tool calls were:", ...calls] : []),
    ...(turn.lastText ? [`You had said: ${quote(turn.lastText, 2000)}`] : []),
  ].join("\n");
}

/** For the user as well. */
export function movedNote(from: string | null, to: string | null): string {
  const name = (worker: string | null) => (worker === null ? "the source" : `worker ${worker}`);
  return `This chat moved from ${name(from)} to ${name(to)}. Its history came along, but the files in its working directory did not, nor did running commands.`;
}

export const importedNote =
  "This chat was imported. Its history came along, but the files in its working directory did not.";

/** Tool output must not be able to close the tag that a note is sent in. */
function clip(text: string, length: number): string {
  const clipped = text.length > length ? `${text.slice(0, length)}…` : text;
  return clipped.replaceAll("</", "<\\/");
}

function quote(text: string, length: number): string {
  return clip(JSON.stringify(text.slice(0, length + 1)), length);
}

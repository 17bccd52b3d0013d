import { callOutcome, type EventOf } from "@farhand/core";
import { interruptedOutput, type Prompt } from "@farhand/core/chat";
import { shorten } from "@farhand/core/support";
import type { TurnProgress } from "./progress.ts";

/** What the model is told when its own history does not have the whole story. */

const keptNotes = 5;
const quotedPrompt = 20_000;
const listedCalls = 20;

export function withNote(notes: readonly string[], note: string): string[] {
  return [...notes, note].slice(-keptNotes);
}

/** The session's log trails the chat's, so the model may have no memory of how the turn went. */
export function cutOffNote(turn: TurnProgress, reason: string): string {
  const calls = [...turn.calls.values()].slice(-listedCalls).map(({ started, result }) => {
    const outcome = result
      ? `${callOutcome({ action: started.action, result }).text}: ${quote(result.output, 500)}`
      : interruptedOutput;
    return `- ${describeCall(started)} -> ${outcome}`;
  });
  return [
    `An earlier turn was cut off. ${reason}`,
    "Your history may lack some of it, and steps that were never reported may have run. Check before you repeat anything.",
    `Its prompt was: ${quote(turn.prompt.text, quotedPrompt)}`,
    ...[...turn.steered, ...turn.steers.values().map(({ text }) => text)].map(
      (text) => `The user had added: ${quote(text, 5000)}`,
    ),
    ...(calls.length > 0 ? ["Its last reported tool calls were:", ...calls] : []),
    ...(turn.lastText ? [`You had said: ${quote(turn.lastText, 2000)}`] : []),
  ].join("\n");
}

/** The prompt of a turn that goes on in a new session. Its notes say what has happened so far. */
export function continuation(prompt: Prompt): Prompt {
  if (prompt.compact) return prompt;
  const goOn = "Go on with the turn that was cut off, from where it stopped.";
  const whole =
    prompt.text.length > quotedPrompt / 2 ? ` Its whole prompt was:\n\n${prompt.text}` : "";
  return { ...prompt, text: goOn + whole, plan: undefined, automatic: true };
}

export const importedNote =
  "This chat was imported. Its history came along, but the files in its working directory did not.";

/** Tool output must not be able to close the tag that a note is sent in. */
export function clip(text: string, length = Infinity): string {
  return shorten(text, length).replaceAll("</", "<\\/");
}

function quote(text: string, length: number): string {
  return clip(JSON.stringify(text.slice(0, length + 1)), length);
}

function describeCall({ name, input }: Pick<EventOf<"tool.started">, "name" | "input">): string {
  return `${name} ${clip(JSON.stringify(input), 500)}`;
}

/** Something that the user is told, and perhaps the model. */
export interface Notice {
  level: "info" | "warning";
  text: string;
  /** Without it, the model is not told. */
  forModel?: string;
}

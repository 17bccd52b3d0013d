import { FarhandError } from "@farhand/core";
import type { MoveRequest } from "@farhand/core/api";
import type { ApplyOptions, SyncOptions } from "@farhand/core/workdirs";

interface Declaration {
  description: string;
  argumentHint?: string;
  aliases?: string[];
}

const declarations = {
  help: { description: "commands and keys" },
  model: { argumentHint: "[ID]", description: "show the model, or change it from the next turn" },
  approve: { argumentHint: "[ask|all|none]", description: "what becomes of commands and writes" },
  attach: {
    argumentHint: "[FILE]",
    description: "send a file with the next prompt; alone, drop them",
  },
  queue: {
    argumentHint: "[TEXT]",
    description: "run a prompt after this turn; alone, change the queue",
  },
  diff: { argumentHint: "[TURN]", description: "what the chat has changed, or its nth turn" },
  apply: {
    argumentHint: "[OPTIONS]",
    description: "merge the chat's changes into your project; --markers, --undo, --branch NAME",
  },
  sync: { argumentHint: "[--markers]", description: "give the chat your newer edits" },
  plan: { aliases: ["todos"], description: "the agent's plan and todos" },
  compact: {
    argumentHint: "[HINT]",
    description: "summarise the chat, to free the model's context",
  },
  workers: { description: "the paired workers" },
  move: {
    argumentHint: "[WORKER]",
    description:
      "take the chat and its files to a worker, or . for the source; --cwd names a clone",
  },
  chats: { aliases: ["resume"], argumentHint: "[ID]", description: "open another chat" },
  new: { aliases: ["clear"], description: "begin a new chat" },
  earlier: { description: "show more of the chat's past" },
  stop: { description: "stop the running turn" },
  detach: { aliases: ["exit", "quit"], description: "leave; `farhand chat -c` comes back" },
} satisfies Record<string, Declaration>;

export type SlashCommand<Handler> = Declaration & { name: string; run: Handler };

/** The commands that a front end offers: those for which it has a handler. */
export function slashCommands<Handler>(
  handlers: Partial<Record<keyof typeof declarations, Handler>>,
): SlashCommand<Handler>[] {
  return Object.entries(declarations).flatMap(([name, declaration]) => {
    const run = handlers[name as keyof typeof declarations];
    return run ? [{ ...declaration, name, run }] : [];
  });
}

/**
 * Reads a line that the user has entered. `name` is set if it has a command's form, which a path
 * has not, and `command` if that one is on offer. `prompt` is the line, with `//name` as `/name`.
 */
export function parseLine<Handler>(line: string, commands: SlashCommand<Handler>[]) {
  const [, name, argument = ""] = /^\/([a-z]*)(?:\s+(.*))?$/is.exec(line.trim()) ?? [];
  const wanted = name?.toLowerCase() ?? "";
  const command = commands.find((one) => one.name === wanted || one.aliases?.includes(wanted));
  return { name, command, argument, prompt: line.replace(/^\/(?=\/[a-z]*(\s|$))/i, "") };
}

/** What follows `/move`. `.` is the source. The directory comes last, so that it may have spaces. */
export function parseMove(argument: string): MoveRequest {
  const noFiles = /\s--no-files(?=\s|$)/;
  const form = /^([^\s-]\S*)(?:\s+--cwd[\s=]\s*(["']?)(.+?)\2)?$/s;
  const [, to, , cwd] = form.exec(argument.replace(noFiles, "").trim()) ?? [];
  if (to !== undefined) return { to: to === "." ? null : to, cwd, files: !noFiles.test(argument) };
  throw new FarhandError("invalid_input", "Write /move WORKER [--no-files] [--cwd DIR].");
}

/** What follows `/apply`. */
export function parseApply(argument: string): ApplyOptions {
  return parseOptions(argument, "/apply [--into DIR] [--branch NAME] [--markers] [--undo]");
}

/** What follows `/sync`. */
export function parseSync(argument: string): SyncOptions {
  return parseOptions(argument, "/sync [--from DIR] [--markers]");
}

/** The options that `usage` shows. A value with spaces is quoted. */
function parseOptions(argument: string, usage: string): Record<string, string | true> {
  const option = /--([a-z]+)(?:[\s=]\s*(?:(["'])(.+?)\2|([^\s-]\S*)))?(?:\s+|$)/gsy;
  const options: Record<string, string | true> = {};
  let unread = argument.trim().length;
  for (const [all, name = "", , quoted, word] of argument.trim().matchAll(option)) {
    options[name] = quoted ?? word ?? true;
    if (usage.includes(`[--${name}${options[name] === true ? "]" : " "}`)) unread -= all.length;
  }
  if (unread === 0) return options;
  throw new FarhandError("invalid_input", `Write ${usage}.`);
}

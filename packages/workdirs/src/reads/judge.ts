import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { isAbsolute, normalize, sep } from "node:path";
import type { ApprovalQuestion } from "@farhand/core/backend";
import type { PathPolicy } from "../path-policy.ts";
import { isInsideRoots } from "../roots.ts";
import {
  describeCall,
  fieldsOfInput,
  type FileCall,
  fileCallOf,
  shellCommandOf,
  withHome,
} from "./file-tools.ts";
import { Inspection } from "./inspection.ts";
import { checkSearch, ripgrepGlobs, type Search, SecretInTheWay } from "./tree-search.ts";

// The one decision, for every back end, of what is read without approval. Whatever goes wrong
// while a call is looked into, the call asks.

/** `free`: it needs no approval. `denial`: no approval would do, and this is what the model is told. */
export interface PathVerdict {
  free?: true;
  denial?: string;
}

const passes = (check: Promise<unknown>): Promise<boolean> =>
  check.then(
    () => true,
    () => false,
  );

/** Not `resolve`, which would cancel a `..` that follows a symlink. */
const absolute = (given: string, { cwd }: PathPolicy) =>
  isAbsolute(given) ? given : given === "." ? cwd : cwd + sep + given;

/** Some tools tidy a path before they open it, and others do not. */
const spellingsOf = (path: string) => new Set([path, normalize(path)]);

/** To `read` a directory is to list it. To `search` it is to read all that is below it. */
export async function judgePath(
  access: "read" | "search" | "write",
  given: string,
  policy: PathPolicy,
): Promise<PathVerdict> {
  const path = absolute(given, policy);
  if (access !== "write") {
    const at = new Inspection(policy);
    const check = (one: string) => (access === "read" ? at.read(one) : checkSearch(one, {}, at));
    if (await passes(Promise.all([...spellingsOf(path)].map(check)))) return { free: true };
  }
  const denial = await denialOfPaths([path], policy);
  return denial === undefined ? {} : { denial };
}

/** Whether all of a command, run by a fresh bash in the chat's directory, is shown to be a harmless read. */
export async function isHarmlessCommand(command: string, policy: PathPolicy): Promise<boolean> {
  // There the shell is PowerShell, which is not parsed.
  if (process.platform === "win32" || policy.holdsKeys) return false;
  // The parser is loaded for the first command.
  const { checkCommand } = await import("./check-command.ts");
  return passes(checkCommand(command, new Inspection(policy)));
}

/** For a search of Farhand's own, which can pass over a file. */
export async function mayHoldSecret(file: string, policy: PathPolicy): Promise<boolean> {
  const secrecy = realpath(file).then((real) => new Inspection(policy).secrecyOf(real));
  return (await secrecy.catch(() => "secret")) !== undefined;
}

/** With none of these, the call reads nothing that needs approval, but it may need one for what else it does. */
export interface CallVerdict extends PathVerdict {
  /** What to ask before the call starts. */
  question?: ApprovalQuestion;
}

/** Tools that start a shell, or type into one. */
const shellTools = /^(write_)?(bash|powershell|local_shell|shell)$/;

/** Judges a call of one of Copilot's own tools, before it starts. */
export async function judgeCall(
  name: string,
  input: unknown,
  policy: PathPolicy,
): Promise<CallVerdict> {
  if (shellTools.test(name)) {
    const command = name === "bash" ? shellCommandOf(name, input) : undefined;
    const free = command !== undefined && (await isHarmlessCommand(command, policy));
    return free ? { free } : { question: describeCall(name, input, "") };
  }
  const call = fileCallOf(name, input);
  if (!call) return {};
  const paths = pathsOf(call, policy);
  const denial = await denialOfPaths(paths, policy);
  if (denial !== undefined) return { denial };
  const ask = (subject: string) => ({ question: describeCall(name, input, subject) });
  if (call.action === "create") return {};
  if (call.action === "search") {
    const obstacle = await obstacleTo(input, paths, policy);
    // An "always" must not hold for a wider search, which would go through other secrets too.
    return obstacle ? ask(`${obstacle}, by ${name} ${JSON.stringify(input)}`) : { free: true };
  }
  // An edit's errors tell of a file's text, so it is a read too.
  for (const path of paths)
    if (!(await judgePath("read", path, policy)).free) return ask(paths.join(", "));
  return call.action === "edit" ? {} : { free: true };
}

/** The part of `judgeCall` that still matters when everything is approved. */
export async function denialOfCall(name: string, input: unknown, policy: PathPolicy) {
  const call = fileCallOf(name, input);
  return call && denialOfPaths(pathsOf(call, policy), policy);
}

async function denialOfPaths(paths: string[], { roots }: PathPolicy): Promise<string | undefined> {
  for (const path of paths)
    if (!(await isInsideRoots(path, roots)))
      return `${path} is outside the directories open to this chat.`;
  return undefined;
}

/** Copilot splits a search's path at its spaces if the whole does not exist. */
function pathsOf({ action, paths }: FileCall, policy: PathPolicy): string[] {
  const mayBeSplit = action === "search" || action === "list";
  const split = paths.flatMap((path) => {
    const isWhole = !mayBeSplit || !/\s/.test(path) || existsSync(absolute(path, policy));
    return isWhole ? [path] : [path, ...path.trim().split(/\s+/).map(withHome)];
  });
  return [...new Set(split.map((path) => absolute(path, policy)))];
}

/** The secret file that Copilot's search would go through, or the path that could not be checked. */
async function obstacleTo(input: unknown, paths: string[], policy: PathPolicy) {
  const { pattern, glob } = fieldsOfInput(input);
  const globs = typeof glob === "string" && glob !== "" ? [glob] : [];
  const search: Search = {
    patterns: typeof pattern === "string" ? [pattern] : undefined,
    skipsIgnored: true,
    chooses: ripgrepGlobs([...globs, "!.git"]),
  };
  const at = new Inspection(policy);
  for (const path of paths.flatMap((one) => [...spellingsOf(one)])) {
    try {
      await checkSearch(path, search, at);
    } catch (error) {
      return error instanceof SecretInTheWay ? error.file : path;
    }
  }
  return undefined;
}

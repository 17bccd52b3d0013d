import { resolve } from "node:path";
import { need } from "./doubt.ts";
import type { Inspection } from "./inspection.ts";
import { programs } from "./programs.ts";
import { expandWords } from "./shell-globs.ts";
import { parseScript, type SimpleCommand } from "./shell-syntax.ts";

/** With one of these in its environment, a shell or a program does more than its words say. */
const changesMeaning =
  /^(BASH_ENV|BASH_FUNC_.*|BASHOPTS|SHELLOPTS|CDPATH|GLOBIGNORE|POSIXLY_CORRECT|GREP_OPTIONS|RIPGREP_CONFIG_PATH|GIT_DIR|GIT_WORK_TREE)$/;
const mostDirectories = 8;

/** Throws unless all of a command, in a fresh bash, is a literal read of files that are open. */
export async function checkCommand(source: string, start: Inspection): Promise<void> {
  const variable = Object.keys(start.env ?? {}).find((name) => changesMeaning.test(name));
  need(!variable, `${variable} is set`);
  // Any `cd` may fail, so each command is checked in every directory where it may find itself.
  let places = new Set([start.directory]);
  for (const chain of parseScript(source)) {
    let [succeeded, failed] = [places, new Set<string>()];
    for (const { after, pipeline } of chain) {
      const from = after === "||" ? failed : succeeded;
      const to = new Set<string>();
      for (const place of from) to.add(await checkPipeline(pipeline, start.in(place)));
      if (after === "||") succeeded = succeeded.union(to);
      else [succeeded, failed] = [to, failed.union(from)];
      need(succeeded.union(failed).size <= mostDirectories, "it changes directory too often");
    }
    places = succeeded.union(failed);
  }
}

/** Resolves to the shell's directory if the pipeline succeeds. */
async function checkPipeline(pipeline: SimpleCommand[], at: Inspection): Promise<string> {
  for (const [index, command] of pipeline.entries()) {
    const { name, words, inputs } = command;
    for (const input of inputs) await at.read(input);
    if (name === "cd" && pipeline.length === 1) return directoryAfter(command, at);
    const check = programs.get(name);
    need(check, `${name} is not known to be harmless`);
    await at.systemProgram(name);
    await check(await expandWords(words, at), at, index > 0 && inputs.length === 0);
  }
  return at.directory;
}

async function directoryAfter({ words }: SimpleCommand, at: Inspection): Promise<string> {
  const [word] = words;
  need(words.length === 1 && word && !word.glob && /^[^-]/.test(word.text), "cd has no plain path");
  const { real, links } = await at.locate(word.text);
  // After a link, `..` means one thing to `cd` and another to programs.
  need(links.length === 0 && real === resolve(at.directory, word.text), "cd follows a link");
  return real;
}

import { readFileSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { setImmediate } from "node:timers/promises";
import { limits } from "@farhand/core";
import { mayHoldSecret } from "@farhand/workdirs";
import { withinTimeout } from "@farhand/topology";
import ignore, { type Ignore } from "ignore";
import picomatch from "picomatch";
import { z } from "zod";
import type { Step } from "../tool-gate.ts";
import { builtin, onPaths, outputLength, type Place, succeeded } from "./builtin.ts";
import { bytesOf, clip, isBinary } from "./files.ts";

const paths = z
  .union([z.string(), z.array(z.string()).min(1).max(100)])
  .default(".")
  .describe("Where to search. Default: the working directory.");
const passesOver = "It passes over .git, symlinks, and what .gitignore lists.";
const batchBytes = 256 * 1024;
const decoder = new TextDecoder();

const glob = builtin(
  {
    name: "glob",
    description: `Lists the files whose paths match a pattern, such as **/*.ts. ${passesOver}`,
    input: z.object({ pattern: z.string().min(1), paths }),
  },
  (input, place) => search(input.paths, input.pattern, place, (names) => [names]),
);

const grep = builtin(
  {
    name: "grep",
    description: `Finds the lines of text files that match a JavaScript regular expression. ${passesOver}`,
    input: z.object({
      pattern: z.string().min(1),
      paths,
      glob: z.string().min(1).default("**").describe("Only files that match, such as *.ts."),
      "-i": z.boolean().optional().describe("Ignore case."),
    }),
  },
  (input, place) => {
    const pattern = new RegExp(input.pattern, input["-i"] ? "i" : "");
    const files = input.glob.includes("/") ? input.glob : `**/${input.glob}`;
    const linesOf = ({ name, lines }: Text) => {
      if (!lines) return `${name}: [not searched: it is unreadable, or over 64 MiB]`;
      const found: string[] = [];
      for (const [index, line] of lines.entries())
        if (pattern.test(line) && found.push(`${name}:${index + 1}:${clip(line)}`) > 10_000) break;
      return found;
    };
    return search(input.paths, files, place, async function* (names, isNamed) {
      // A file that the call names has been approved, if it needed that.
      const secrets = isNamed ? [] : await secretsAmong(names, place);
      yield secrets.map(
        (name) => `${name}: [not searched: it may hold a secret. Name it to search it.]`,
      );
      const open = names.filter((name) => !secrets.includes(name));
      for (const texts of textsOf(open, place)) yield withinTimeout(() => texts.flatMap(linesOf));
    });
  },
);

async function secretsAmong(names: string[], place: Place): Promise<string[]> {
  const secrets: string[] = [];
  for (const name of names)
    if (await mayHoldSecret(resolve(place.cwd, name), place)) secrets.push(name);
  return secrets;
}

/** `report` is given paths from the working directory, and yields its lines a little work at a time. */
function search(
  given: string | string[],
  pattern: string,
  place: Place,
  report: (names: string[], isNamed: boolean) => Iterable<string[]> | AsyncIterable<string[]>,
): Promise<Step> {
  const matches = picomatch(pattern, { dot: true });
  const nameOf = (file: string) => (isWithin(place.cwd, file) ? relative(place.cwd, file) : file);
  return onPaths("read", [given].flat(), place, async (...starts) => ({
    async run({ signal }) {
      let text = "";
      for (const start of starts) {
        const { isDirectory } = await place.disk.stat(start);
        const isWanted = (file: string) =>
          file === start || matches(slashed(isAbsolute(pattern) ? file : relative(start, file)));
        const batches = isDirectory
          ? walk(start, await rulesAbove(start, place), place)
          : [[start]];
        for await (const files of batches) {
          const names = withinTimeout(() => files.filter(isWanted)).map(nameOf);
          for await (const lines of report(names, !isDirectory)) {
            for (const line of lines) {
              if (text.length > outputLength)
                return succeeded(`${text}[There is more. Narrow the search.]`);
              text += `${line}\n`;
            }
            await setImmediate(undefined, { signal });
          }
        }
      }
      return succeeded(text || "No matches.");
    },
  }));
}

interface Text {
  name: string;
  /** Absent if it cannot be read. */
  lines?: string[];
}

/**
 * The files that are not binary, in batches. To read a small file asynchronously, or to give it a
 * timeout of its own, would cost many times what searching it does.
 */
function* textsOf(names: string[], { cwd }: Place): Generator<Text[]> {
  let [texts, size] = [[] as Text[], 0];
  for (const name of names) {
    const bytes = readSmall(resolve(cwd, name));
    if (!bytes || !isBinary(bytes))
      texts.push({ name, lines: bytes && decoder.decode(bytes).split(/\r?\n/) });
    if ((size += Math.max(bytes?.length ?? 0, batchBytes / 64)) < batchBytes) continue;
    yield texts;
    [texts, size] = [[], 0];
  }
  yield texts;
}

function readSmall(file: string): Buffer | undefined {
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= limits.messageBytes ? readFileSync(file) : undefined;
  } catch {
    return undefined;
  }
}

interface Rules {
  directory: string;
  ignore: Ignore;
}

/** The files of each directory. */
async function* walk(directory: string, above: Rules[], place: Place): AsyncGenerator<string[]> {
  const entries = await readdir(directory, { withFileTypes: true }).catch(() => []);
  const hasRules = entries.some(({ name }) => name === ".gitignore");
  const rules = hasRules ? [...above, ...(await rulesIn(directory, place))] : above;
  const kept = entries
    .filter(({ name }) => name !== ".git")
    .map((entry) => ({ entry, path: join(directory, entry.name) }))
    .filter(({ entry, path }) => !isIgnored(rules, path, entry.isDirectory() ? "/" : ""))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  yield kept.filter(({ entry }) => entry.isFile()).map(({ path }) => path);
  for (const { entry, path } of kept) if (entry.isDirectory()) yield* walk(path, rules, place);
}

/** The nearest file that has a say decides. */
function isIgnored(rules: Rules[], path: string, suffix: string): boolean {
  const verdicts = rules.map((one) =>
    one.ignore.test(slashed(relative(one.directory, path)) + suffix),
  );
  return verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}

/** None, if they ignore `start` itself: a search there is meant. */
async function rulesAbove(start: string, place: Place): Promise<Rules[]> {
  const rules: Rules[] = [];
  for (let at = start; at !== place.cwd && isWithin(place.cwd, at); at = dirname(at))
    rules.unshift(...(await rulesIn(dirname(at), place)));
  return isIgnored(rules, start, "/") ? [] : rules;
}

async function rulesIn(directory: string, { disk }: Place): Promise<Rules[]> {
  const bytes = await bytesOf(join(directory, ".gitignore"), disk).catch(() => undefined);
  if (!bytes) return [];
  const options = { ignorecase: false, allowRelativePaths: true };
  return [{ directory, ignore: ignore(options).add(new TextDecoder().decode(bytes)) }];
}

const slashed = (path: string) => path.replaceAll(sep, "/");
const isWithin = (directory: string, path: string) => path.startsWith(join(directory, sep));

export const searchTools = [glob, grep];

import { extname } from "node:path";
import { FarhandError, type Fault, limits } from "@farhand/core";
import { type Syntax, tooDeep } from "./files/syntax.ts";
import { maxFileBytes, readTextFile } from "./files/text-file.ts";

export type Parser<T> = (value: unknown, what: string) => T | Promise<T>;

/** Parses a file of YAML, or of JSON with comments. No error quotes a value, which may be a key. */
export async function openDataFile(path: string, what: string) {
  const isJson = /^\.jsonc?$/i.test(extname(path));
  const [text, { parse }] = await Promise.all([
    readTextFile(path, what),
    isJson ? import("./files/json-syntax.ts") : import("./files/yaml-syntax.ts"),
  ]);
  let syntax: Syntax;
  try {
    syntax = parse(text);
    checkExpansion(syntax.value, what);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new FarhandError("limit_exceeded", `${what} cannot be read: ${tooDeep}`);
  }
  const locate = async (faults: readonly Fault[]) =>
    (await import("./files/locate.ts")).locate({ path, text, syntax }, faults);
  const refusal = async (subject: string, faults: readonly Fault[]) =>
    new FarhandError(
      "invalid_input",
      [`${subject} is not valid.`, ...(await locate(faults))].join("\n"),
    );
  if (syntax.faults.length > 0) throw await refusal(what, syntax.faults);

  const value = syntax.value ?? undefined;
  return {
    /** Undefined if the file holds only comments. */
    value,
    /** A line of `path:line:column: field: message` for each fault. */
    locate,
    /** Runs `interpret` on the value. If its error has `faults`, they are given their lines. */
    async read<T>(subject: string, interpret: Parser<T>): Promise<T> {
      if (value === undefined) throw new FarhandError("invalid_input", `${subject} is empty.`);
      try {
        return await interpret(value, subject);
      } catch (error) {
        throw error instanceof FarhandError && error.faults
          ? await refusal(subject, error.faults)
          : error;
      }
    },
  };
}

export async function readDataFile<T>(path: string, what: string, parse: Parser<T>): Promise<T> {
  return (await openDataFile(path, what)).read(what, parse);
}

/** Aliases can make a small file's value huge, or circular. */
function checkExpansion(root: unknown, what: string): void {
  let room = 2 * maxFileBytes;
  const visit = (value: unknown, depth: number): void => {
    if (depth > limits.jsonDepth) throw new RangeError();
    room -= typeof value === "string" ? value.length + 1 : 1;
    if (room < 0)
      throw new FarhandError(
        "limit_exceeded",
        `${what} is over 1 MiB with its aliases written out.`,
      );
    if (typeof value !== "object" || value === null) return;
    for (const item of Array.isArray(value) ? value : Object.entries(value).flat())
      visit(item, depth + 1);
  };
  visit(root, 0);
}

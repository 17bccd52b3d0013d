import { readFile, stat } from "node:fs/promises";
import { extname } from "node:path";
import { FarhandError, limits, messageOf } from "@farhand/core";

/** Reads YAML, or JSON with comments. No error quotes the file, which may hold a key. */
export async function readDataFile(path: string, what: string): Promise<unknown> {
  const invalid = (fault: string) => new FarhandError("invalid_input", `${what} ${fault}`);
  const unreadable = (error: NodeJS.ErrnoException) => {
    throw invalid(error.code === "ENOENT" ? "does not exist." : `cannot be read: ${error.message}`);
  };
  if ((await stat(path).catch(unreadable)).size > 4 * limits.definitionLength)
    throw invalid("is over 4 MiB.");
  const bytes = await readFile(path).catch(unreadable);
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw invalid("is not UTF-8. Save it as UTF-8.");
  }
  const parse = /^\.jsonc?$/i.test(extname(path)) ? parseJson : parseYaml;
  const value = await parse(text).catch((error: unknown) => {
    throw invalid(`cannot be parsed: ${messageOf(error)}`);
  });
  if (value === null || value === undefined) throw invalid("is empty.");
  return value;
}

function at(text: string, offset: number, fault: string): Error {
  return new Error(`line ${text.slice(0, offset).split("\n").length}: ${fault}`);
}

async function parseJson(text: string): Promise<unknown> {
  const { parse, printParseErrorCode } = await import("jsonc-parser");
  const errors: import("jsonc-parser").ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw at(text, errors[0].offset, printParseErrorCode(errors[0].error));
  return value;
}

async function parseYaml(text: string): Promise<unknown> {
  const { parseDocument } = await import("yaml");
  const document = parseDocument(text, { prettyErrors: false, merge: true });
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) throw at(text, fault.pos[0], fault.message);
  // `tools:` with nothing after it means no tools, and likewise for the other fields.
  return document.toJS({ reviver: (_, value) => value ?? undefined });
}

import { isUtf8 } from "node:buffer";
import { extname } from "node:path";
import { FarhandError, type ToolResult } from "@farhand/core";
import { z } from "zod";
import { builtin, onPaths, outputLength, type Place, succeeded } from "./builtin.ts";

const path = z.string().min(1).describe("Absolute, or from the working directory.");
const imageTypes = new Map(
  Object.entries({
    ".png": "png",
    ".jpg": "jpeg",
    ".jpeg": "jpeg",
    ".gif": "gif",
    ".webp": "webp",
  }),
);
const imageBytes = 3 * 1024 * 1024;
const lineLength = 2000;

const refuse = (message: string) => new FarhandError("invalid_input", message);

const view = builtin(
  {
    name: "view",
    description:
      "Shows a text file with line numbers, an image, or the entries of a directory. The numbers are not part of the file.",
    input: z.object({
      path,
      view_range: z
        .array(z.int())
        .length(2)
        .optional()
        .describe("The first and last line, counted from 1. A last line of -1 is the end."),
    }),
  },
  (input, place) =>
    onPaths("read", [input.path], place, async (file) => ({
      run: () => show(file, input.view_range ?? [], place),
    })),
);

async function show(file: string, range: number[], { disk }: Place): Promise<ToolResult> {
  if ((await disk.stat(file)).isDirectory) {
    const entries = await disk.list(file);
    const names = entries.map(({ name, type }) => (type === "directory" ? `${name}/` : name));
    return succeeded(page(names.sort(), range, (name) => name));
  }
  const bytes = await bytesOf(file, disk);
  const image = imageTypes.get(extname(file).toLowerCase());
  if (image && bytes.length > 0) {
    if (bytes.length > imageBytes) throw refuse(`${file} is over 3 MiB. Make a smaller copy.`);
    const images = [{ mimeType: `image/${image}`, data: bytes.toString("base64") }];
    return { ...succeeded(`The image ${file}`), images };
  }
  if (isBinary(bytes)) throw refuse(`${file} is binary, or is not UTF-8. Use the shell.`);
  const lines = new TextDecoder().decode(bytes).split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return succeeded(page(lines, range, (line, number) => `${number}. ${clip(line)}`));
}

function page(
  lines: string[],
  [first = 1, last = -1]: number[],
  format: (line: string, number: number) => string,
): string {
  if (lines.length === 0) return "(empty)";
  const end = last === -1 ? lines.length : Math.min(last, lines.length);
  if (first < 1 || first > end) throw refuse(`The range must lie within 1 to ${lines.length}.`);
  let text = "";
  for (let number = first; number <= end; number++) {
    if (text.length > outputLength)
      return `${text}[There are ${lines.length} lines. Go on with a view_range from ${number}.]`;
    text += `${format(lines[number - 1] ?? "", number)}\n`;
  }
  return text;
}

const create = builtin(
  {
    name: "create",
    description: "Creates a file, and its directories. To change a file that exists, use edit.",
    input: z.object({ path, file_text: z.string() }),
  },
  (input, place) =>
    onPaths("write", [input.path], place, async (file) => {
      const checkAbsent = async () => {
        if (await place.disk.stat(file).catch(() => undefined))
          throw refuse(`${file} exists already. Use edit.`);
      };
      await checkAbsent();
      return {
        detail: diffOf(file, 1, "", input.file_text),
        async run() {
          await checkAbsent();
          await place.disk.write(file, Buffer.from(input.file_text), "replace");
          return succeeded(`Created ${file}`);
        },
      };
    }),
);

const edit = builtin(
  {
    name: "edit",
    description:
      "Replaces old_str with new_str in a file. old_str must occur exactly once, with its white space as it is.",
    input: z.object({ path, old_str: z.string(), new_str: z.string() }),
  },
  (input, place) =>
    onPaths("write", [input.path], place, async (file) => {
      const work = async () => replace(file, await bytesOf(file, place.disk), input);
      return {
        detail: (await work()).diff,
        // Worked out again, since the file may have changed while the question was open.
        async run() {
          await place.disk.write(file, Buffer.from((await work()).text), "replace");
          return succeeded(`Edited ${file}`);
        },
      };
    }),
);

function replace(file: string, bytes: Buffer, input: { old_str: string; new_str: string }) {
  if (!isUtf8(bytes)) throw refuse(`${file} is not UTF-8. Change it with a shell command.`);
  const text = bytes.toString();
  // `view` shows no line ends, so a model writes \n where the file has \r\n.
  const asCrlf = (part: string) => part.replace(/\r?\n/g, "\r\n");
  const isCrlf = text.includes("\r\n") && text.includes(asCrlf(input.old_str));
  const before = isCrlf ? asCrlf(input.old_str) : input.old_str;
  const after = isCrlf ? asCrlf(input.new_str) : input.new_str;
  const at = text.indexOf(before);
  if (at === -1) throw refuse(`old_str is not in ${file}. View the file, and copy it exactly.`);
  if (text.lastIndexOf(before) !== at)
    throw refuse(`old_str is in ${file} more than once. Add some of the lines around it.`);
  const [head, tail] = [text.slice(0, at), text.slice(at + before.length)];
  const left = head.slice(head.lastIndexOf("\n") + 1);
  const right = /^.*/.exec(tail)?.[0] ?? "";
  const line = head.split("\n").length;
  return {
    text: head + after + tail,
    diff: diffOf(file, line, left + before + right, left + after + right),
  };
}

function diffOf(file: string, line: number, before: string, after: string): string {
  const marked = (sign: string, text: string) =>
    (text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []).map((one) => sign + one);
  const [removed, added] = [marked("-", before), marked("+", after)];
  const range = `@@ -${line},${removed.length} +${line},${added.length} @@`;
  return [`--- ${file}`, `+++ ${file}`, range, ...removed, ...added, ""].join("\n");
}

export async function bytesOf(file: string, disk: Place["disk"]): Promise<Buffer> {
  const { buffer, byteOffset, length } = (await disk.read(file)).content;
  return Buffer.from(buffer, byteOffset, length);
}

export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, 8192).includes(0);
}

export function clip(line: string): string {
  if (line.length <= lineLength) return line;
  return `${line.slice(0, lineLength).toWellFormed()} [${line.length - lineLength} more characters]`;
}

export const fileTools = [view, create, edit];

import { once } from "node:events";
import { styleText } from "node:util";
import { messageOf } from "@farhand/core";
import { shorten } from "@farhand/core/support";
import { advice } from "../command-line.ts";

/** Control characters other than tab and newline, and those that reorder text. */
const active = /[^\P{Cc}\t\n]|[\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;

/** Text from a model, a tool or a worker, made unable to move the cursor or hide anything. */
export function inert(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(active, escape);
}

/** As `inert`, and characters with no shape are spelled out too. For what is to be approved. */
export function visible(text: string): string {
  return inert(text).replace(/\p{Default_Ignorable_Code_Point}/gu, (found) =>
    found.split("").map(escape).join(""),
  );
}

/** Drops colours, and all but the last state of a progress bar. It is not `inert` yet. */
export function readable(output: string): string {
  return (
    output
      // oxlint-disable-next-line no-control-regex
      .replace(/\x1b\[[\d;]*m/g, "")
      .split(/\r?\n/)
      .map((line) => line.split("\r").findLast(Boolean) ?? "")
      .join("\n")
  );
}

/** One line of JSON, equally safe to print. */
export function jsonLine(value: unknown): string {
  return `${JSON.stringify(value).replace(/[\u007f-\u009f\u2028\u2029]/g, escape)}\n`;
}

function escape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** The start of `text`, inert and on one line. */
export function excerpt(text: string, length = 100): string {
  const line = inert(text.slice(0, length * 4).trim()).replace(/\s+/g, " ");
  return shorten(line, length);
}

/** Writes to standard output, and waits if its reader is slow. */
export async function print(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}

/** Prints a line for each item, many to a write. */
export async function printLines<T>(
  items: Iterable<T> | AsyncIterable<T>,
  lineOf: (item: T) => string,
): Promise<void> {
  let pending = "";
  for await (const item of items) {
    if ((pending += lineOf(item)).length < 64 * 1024) continue;
    await print(pending);
    pending = "";
  }
  await print(pending);
}

/** A line for the person, kept out of the output that they may be piping. */
export function say(text: string, style: Parameters<typeof styleText>[0] = "dim"): void {
  process.stderr.write(`${styleText(style, inert(text), { stream: process.stderr })}\n`);
}

export function printError(error: unknown): void {
  say(`farhand: ${advice(messageOf(error))}`, "red");
}

export function table(rows: string[][], widthOf = (cell: string) => cell.length): string {
  const width = (column: number) =>
    rows.reduce((most, row) => Math.max(most, widthOf(row[column] ?? "")), 0);
  const widths = rows[0]?.map((_, column) => width(column)) ?? [];
  const line = (row: string[]) =>
    row.map((cell, column) => cell + " ".repeat((widths[column] ?? 0) - widthOf(cell))).join("  ");
  return rows.map((row) => `${line(row).trimEnd()}\n`).join("");
}

interface ListOptions<T> {
  json: boolean | undefined;
  head: string[];
  row: (item: T) => string[];
  /** Said in place of an empty table. */
  none: string;
}

export async function printList<T>(items: T[], { json, head, row, none }: ListOptions<T>) {
  if (json) return await print(jsonLine(items));
  if (items.length === 0) return say(none);
  const rows = [head, ...items.map(row)];
  // The library is slow to load, and most tables have no wide or combining character to line up.
  const isPlain = rows.every((cells) => !/[^ -\u02ff…]/.test(cells.slice(0, -1).join("")));
  const widthOf = isPlain ? undefined : (await import("@earendil-works/pi-tui")).visibleWidth;
  await print(inert(table(rows, widthOf)));
}

let minutes: Intl.DateTimeFormat | undefined;

/** Local time, in an order that sorts: "2027-01-02 13:23". */
export function minuteOf(at: number): string {
  minutes ??= new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "short" });
  return minutes.format(at);
}

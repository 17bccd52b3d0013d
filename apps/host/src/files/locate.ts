import { readdir } from "node:fs/promises";
import { basename, dirname } from "node:path";
import type { Fault } from "@farhand/core";
import { describeFault, maxFaults } from "@farhand/core/definition";
import { didYouMean } from "@farhand/core/support";
import type { Entry, PlacedFault, Syntax } from "./syntax.ts";

/** A field that is missing, or that an alias brought in, has the place of what holds it. */
function offsetOf(syntax: Syntax, { path, inKey }: Fault): number {
  let { root: node, start: offset } = syntax;
  for (const [depth, step] of path.entries()) {
    const entry = syntax.entriesOf(node).find(({ name }) => String(name) === String(step));
    if (!entry) break;
    const atValue = depth === path.length - 1 && !inKey;
    [node, offset] = [entry.node, atValue ? entry.value : entry.key];
  }
  return offset;
}

/** What comes along from a web page or a chat, and is the real cause of a fault on its line. */
function pastedIn(line: string): string | undefined {
  if (line.startsWith("```")) return "this is Markdown's fence. Remove both lines of ```.";
  if (/^[ -]*([\w"-]+: *)?\u00a0/.test(line))
    return "this line has a no-break space (U+00A0). Type a plain space in its place.";
  return undefined;
}

/** A line of `path:line:column: field: what is wrong` for each fault, in the file's order. */
export function locate(
  file: { path: string; text: string; syntax: Syntax },
  faults: readonly (Fault | PlacedFault)[],
): string[] {
  // Faults mostly share a parent, which may have a great many entries.
  const entries = new Map<unknown, Entry<unknown>[]>();
  const entriesOf = (node: unknown) => {
    const found = entries.get(node) ?? file.syntax.entriesOf(node);
    entries.set(node, found);
    return found;
  };
  return faults
    .slice(0, maxFaults)
    .map((fault) => ({
      fault,
      offset: "offset" in fault ? fault.offset : offsetOf({ ...file.syntax, entriesOf }, fault),
    }))
    .sort((a, b) => a.offset - b.offset)
    .map(({ fault, offset }) => {
      const lines = file.text.slice(0, offset).split("\n");
      const before = lines.at(-1) ?? "";
      const [after = ""] = file.text.slice(offset).split("\n", 1);
      const message = pastedIn(before + after) ?? fault.message;
      return `${file.path}:${lines.length}:${before.length + 1}: ${describeFault({ ...fault, message })}`;
    });
}

/** The near miss among the files beside one that does not exist. */
export async function similarFile(path: string): Promise<string> {
  return didYouMean(basename(path), await readdir(dirname(path)).catch(() => []));
}

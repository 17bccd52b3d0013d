import { visibleWidth } from "@earendil-works/pi-tui";
import { type CallView, diffOfCall, viewOfCall } from "@farhand/client";
import type { ToolNode } from "@farhand/core";
import { describePlace } from "@farhand/core/chat";
import { counted } from "@farhand/core/support";
import { excerpt, readable } from "../terminal/output.ts";
import { clean, fit, hanging, indented, paragraph, quoted } from "./lines.ts";
import { accent, bad, bold, diffStyle, dim, good, warning } from "./theme.ts";

const outputLines = 5;
const diffLines = 20;
/** Even when expanded. `farhand show --json` has the rest. */
const mostCharacters = 100_000;

const marks = { running: accent("▸"), good: good("✓"), bad: bad("✗"), unsure: warning("?") };

export interface ToolLook {
  expanded: boolean;
  /** Paths within it are shown without it. */
  cwd: string | null;
}

/** A call: what it is, where it runs, and what it has printed or changed. */
export function toolLines(node: ToolNode, width: number, { expanded, cwd }: ToolLook): string[] {
  const call = viewOfCall(node, cwd);
  const {
    name,
    worker,
    result,
    outcome: { tone, text: outcome },
  } = call;
  const { subagent } = node;
  const needsWords = tone === "running" ? node.background : tone !== "good";
  const mark =
    result?.status === "denied" || result?.cause === "stopped" ? warning("✗") : marks[tone];
  const head = [
    bold(excerpt(subagent ? `sub-agent ${subagent.name}` : name, 60)),
    dim(`on ${excerpt(describePlace(worker))}`),
    ...(needsWords ? [warning(`(${outcome})`)] : []),
  ].join(" ");
  const gist = excerpt(call.gist, expanded ? 2000 : width);
  // A command or a path may take a second line. Raw JSON is not worth one.
  const room = gist.startsWith("{") && !expanded ? width - visibleWidth(head) - 4 : Infinity;
  const line =
    gist && room > 8 ? `${head}  ${room === Infinity ? gist : dim(excerpt(gist, room))}` : head;
  return [
    ...hanging(`${mark} `, line, width),
    ...indented(width, (inner) => [
      ...(subagent && call.succeeded ? [] : body(call, inner, expanded)),
      ...(subagent?.error ? paragraph("", subagent.error, inner, bad) : []),
    ]),
  ];
}

function body(call: CallView, width: number, expanded: boolean): string[] {
  const { action, result, succeeded, output } = call;
  if (succeeded && action === "read" && !expanded) return [];
  const diff = succeeded ? diffOfCall(call) : undefined;
  const text = (diff ? withoutHeader(diff) : output).trimEnd();
  if (text === "") return [];
  const isRefusal = result && !succeeded && result.exitCode === undefined;
  if (isRefusal && text.length < 500) return quoted(readable(text), width, () => dim);

  // A command's last lines matter most, and a file's first.
  const fromEnd = !diff && (!result || action === "run" || action === "check");
  const part = fromEnd ? text.slice(-mostCharacters) : text.slice(0, mostCharacters);
  const all = (diff ? part : readable(part)).split("\n");
  const styleOf = diff ? diffStyle : () => dim;
  if (expanded) {
    const cut = part.length < text.length ? [fit(dim("… cut short"), width)] : [];
    return [...quoted(all.join("\n"), width, styleOf), ...cut];
  }
  const room = diff ? diffLines : outputLines;
  const shown = (fromEnd ? all.slice(-room) : all.slice(0, room)).map((line) =>
    fit(dim("│ ") + styleOf(line)(clean(line.slice(0, width * 2))), width),
  );
  if (all.length <= room) return shown;
  const hidden = counted(all.length - room, fromEnd ? "earlier line" : "more line");
  const more = fit(dim(`… ${part.length < text.length ? "over " : ""}${hidden} (Ctrl-O)`), width);
  return fromEnd ? [more, ...shown] : [...shown, more];
}

/** A diff of one file, without the header that only repeats its path. */
export function withoutHeader(diff: string): string {
  const header =
    /^\n*(diff --git .*\n)(?:(?:index|create file mode) .*\n)*--- .*\n\+\+\+ .*\n(?=@@)/;
  const hunks = diff.replace(header, "");
  return (/^diff --git /m.test(hunks) ? diff : hunks).replace(/^\n+|\n+$/g, "");
}

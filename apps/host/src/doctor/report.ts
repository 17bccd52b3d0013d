import { styleText } from "node:util";
import { type Finding, isFault } from "@farhand/core/api";
import { excerpt, inert } from "../terminal/output.ts";
import { type CureContext, cureFor } from "./cures.ts";

export interface Line extends Finding {
  cure?: string;
}

const looks = {
  ok: ["ok", "green"],
  note: ["note", "yellow"],
  todo: ["to do", "yellow"],
  broken: ["BROKEN", "red"],
  unreached: ["-", "dim"],
} as const;
const seenLength = 500;
const listedWorkers = 10;

/** Adds the cures, and makes each text one inert line that can be shown to a stranger. */
export function toReport(findings: Finding[], asked: CureContext): Line[] {
  return findings.map((finding) => {
    const cure = cureFor(finding, asked);
    const subject = finding.subject && safe(finding.subject);
    const url = finding.url && safe(finding.url);
    return { ...finding, subject, url, seen: safe(finding.seen), cure: cure && inert(cure) };
  });
}

/** Our own errors hold no secret. Those of an endpoint or a library may quote one. */
function safe(text: string): string {
  const secrets = Object.entries(process.env).flatMap(([name, value = ""]) =>
    /TOKEN|SECRET|PASSWORD|KEY$|^FARHAND_JOIN$/i.test(name) && value.length >= 8 ? value : [],
  );
  const bare = secrets
    .reduce((rest, secret) => rest.replaceAll(secret, "…"), text)
    .slice(0, 4 * seenLength)
    .replace(/:\/\/[^\s/@]+@/g, "://…@")
    .replace(/(:\/\/[^\s?]+\?)[^\s)]+/g, "$1…");
  return excerpt(bare, seenLength);
}

export function render(lines: Line[]): string {
  const healthy = lines.filter(({ hop, state }) => hop === "worker" && state !== "broken");
  const hidden = new Set(healthy.slice(listedWorkers).filter(({ subject }) => subject));
  const rows = lines.filter((line) => !hidden.has(line)).map(row);
  const more = hidden.size > 0 ? `${hidden.size} more workers are left out; --json has all.\n` : "";
  return `${rows.join("")}\n${more}${verdict(lines)}\n`;
}

function row({ hop, state, subject, seen, ms, cure }: Line): string {
  const [word, colour] = looks[state];
  const text = `${subject ? `${subject}: ` : ""}${seen}`;
  const time = ms === undefined ? "" : styleText("dim", ` (${ms} ms)`);
  const next = cure ? cureLines(cure) : "";
  return `${styleText(colour, word.padEnd(8))}${hop.padEnd(9)}${text}${time}\n${next}`;
}

/** The remark goes below the command, since in zsh a pasted `#` starts no comment. */
function cureLines(cure: string): string {
  const [, command = cure, remark] = /^(.*) {2}# (.*)$/.exec(cure) ?? [];
  const indent = " ".repeat(17);
  return `${indent}${styleText("bold", `$ ${command}`)}\n${remark ? `${indent}  (${remark})\n` : ""}`;
}

function verdict(lines: Line[]): string {
  const broken = new Set(lines.flatMap(({ hop, state }) => (state === "broken" ? hop : [])));
  if (broken.size > 0) return `Broken: ${[...broken].join(", ")}.`;
  if (lines.some(isFault)) return "Nothing is broken. One step is left before the first chat.";
  const isWhole = lines.every(({ state }) => state !== "unreached");
  return isWhole ? "Nothing is broken." : "Nothing is broken, as far as could be checked.";
}

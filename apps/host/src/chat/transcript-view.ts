import type { ChatSnapshot } from "@farhand/client";
import type { MessageNode, ToolNode, TranscriptNode, TurnEndNode } from "@farhand/core";
import { counted } from "@farhand/core/support";
import { advice } from "../command-line.ts";
import { excerpt } from "../terminal/output.ts";
import { describeEnding } from "../terminal/wording.ts";
import { type Drawing, fit, indented, paragraph } from "./lines.ts";
import { MarkdownText } from "./markdown-text.ts";
import { accent, bad, bold, dim, warning } from "./theme.ts";
import { toolLines } from "./tool-lines.ts";

/** A chat opens with this many entries, and `showEarlier` adds as many. */
const page = 60;
/** A terminal that is open all day lets go of the oldest, since a resize draws all that is shown. */
const mostShown = 1000;
const subagentSteps = 4;
const promptLines = 20;

interface Note {
  /** How many entries of the transcript come before the note. */
  after: number;
  draw: Drawing;
  lines?: string[];
}

/** Draws the end of a transcript, with this terminal's own notes among it. */
export class TranscriptView {
  #nodes: readonly TranscriptNode[] = [];
  #cwd: string | null = null;
  #from?: number;
  #most = mostShown;
  #notes: Note[] = [];
  #width = 0;
  #expanded = false;
  /** By identity: an entry that changes is a new object. */
  #drawn = new WeakMap<TranscriptNode, string[]>();
  readonly #streaming = new Map<MessageNode["key"], MarkdownText>();

  /** Whether there are entries before those shown. */
  get hasEarlier(): boolean {
    return (this.#from ?? 0) > 0;
  }

  show({ nodes, cwd }: Pick<ChatSnapshot, "nodes" | "cwd">): void {
    this.#cwd = cwd;
    const first = this.#nodes[0]?.key;
    const found = first === undefined ? 0 : nodes.findIndex(({ key }) => key === first);
    const added = Math.max(0, found);
    this.#nodes = nodes;
    for (const note of this.#notes) note.after += added;
    this.#from = this.#from === undefined ? Math.max(0, nodes.length - page) : this.#from + added;
    if (nodes.length - this.#from <= this.#most) return;
    const from = (this.#from = nodes.length - mostShown / 2);
    this.#notes = this.#notes.filter(({ after }) => after >= from);
  }

  showEarlier(): void {
    this.#from = Math.max(0, (this.#from ?? 0) - page);
    this.#most += page;
  }

  note(draw: Drawing): void {
    this.#notes.push({ after: this.#nodes.length, draw });
    if (this.#notes.length > mostShown) this.#notes.shift();
  }

  toggleExpanded(): void {
    this.#expanded = !this.#expanded;
    this.#width = 0;
  }

  render(width: number): string[] {
    if (width !== this.#width) {
      this.#width = width;
      this.#drawn = new WeakMap();
      this.#streaming.clear();
      for (const note of this.#notes) note.lines = undefined;
    }
    const blocks: string[][] = [];
    const notes = [...this.#notes];
    const notesUpTo = (index: number) => {
      for (let note; (note = notes[0]) && note.after <= index; notes.shift())
        blocks.push((note.lines ??= spaced(note.draw(width))));
    };
    const from = this.#from ?? 0;
    for (const [index, node] of this.#nodes.slice(from).entries()) {
      notesUpTo(from + index);
      const lines = this.#drawn.get(node) ?? spaced(this.#draw(node, width));
      this.#drawn.set(node, lines);
      blocks.push(lines);
    }
    notesUpTo(Infinity);
    return ([] as string[]).concat(...blocks);
  }

  #draw(node: TranscriptNode, width: number): string[] {
    switch (node.type) {
      case "message":
        return this.#message(node, width);
      case "tool":
        return [
          ...toolLines(node, width, { expanded: this.#expanded, cwd: this.#cwd }),
          ...this.#steps(node, width),
        ];
      case "notice": {
        const text = advice(node.text);
        return node.level === "info"
          ? paragraph("", text, width, dim)
          : paragraph(warning("! "), text, width, node.level === "error" ? bad : warning);
      }
      case "turn-end":
        return ending(node, width);
      case "unknown":
        return [];
    }
  }

  #message(node: MessageNode, width: number): string[] {
    const { role, text, state } = node;
    if (role === "user") return this.#prompt(node, width);
    if (role === "reasoning") {
      return this.#expanded && state !== "streaming"
        ? paragraph(dim("Thinking: "), text, width, dim)
        : [fit(dim(`Thinking: ${excerpt(text, 200)}`), width)];
    }
    const lines = this.#markdownFor(node, width).lines(text);
    return state === "partial" ? [...lines, dim("(cut off)")] : lines;
  }

  /** The `MarkdownText` that has drawn the start of a streaming message, or else a new one. */
  #markdownFor({ key, text, state }: MessageNode, width: number): MarkdownText {
    const known = this.#streaming.get(key);
    const markdown = known?.leadsTo(text) ? known : new MarkdownText(width);
    if (state === "streaming") this.#streaming.set(key, markdown);
    else this.#streaming.delete(key);
    return markdown;
  }

  #prompt({ text, state, attachments = [] }: MessageNode, width: number): string[] {
    const all = text.split("\n");
    const head = this.#expanded ? text : all.slice(0, promptLines).join("\n").slice(0, 4000);
    const remarks = [
      ...(head.length < text.length ? [`… ${counted(all.length, "line")} in all (Ctrl-O)`] : []),
      ...attachments.map(({ name }) => `attached: ${name}`),
      ...(state === "partial" ? ["(the turn ended before the model had this)"] : []),
    ];
    return [
      ...paragraph(bold(accent("› ")), head, width, bold),
      ...remarks.flatMap((remark) => paragraph("  ", remark, width, dim)),
    ];
  }

  /** What a sub-agent has done, one line for each step unless expanded. */
  #steps({ children }: ToolNode, width: number): string[] {
    const steps = children.filter(({ type }) => type !== "unknown");
    const shown = this.#expanded ? steps : steps.slice(-subagentSteps);
    const hidden = steps.length - shown.length;
    return indented(width, (inner) => [
      ...(hidden > 0 ? [fit(dim(`… ${counted(hidden, "earlier step")} (Ctrl-O)`), inner)] : []),
      ...shown.flatMap((step) => {
        if (step.type === "message")
          return this.#expanded
            ? paragraph("", step.text, inner, dim)
            : [fit(dim(excerpt(step.text, 200)), inner)];
        const lines = this.#draw(step, inner);
        return this.#expanded || (step.type === "tool" && !step.result) ? lines : lines.slice(0, 1);
      }),
    ]);
  }
}

function spaced(lines: string[]): string[] {
  return lines.length === 0 ? lines : lines.concat("");
}

function ending(end: TurnEndNode, width: number): string[] {
  if (end.status === "completed") return [];
  return end.status === "aborted"
    ? paragraph(warning("■ "), `Stopped. ${advice(end.error?.message ?? "")}`, width, warning)
    : paragraph(bad("✗ "), describeEnding(end), width, bad);
}

import { Editor, type TUI } from "@earendil-works/pi-tui";
import type { FarhandClient } from "@farhand/client";
import { answerIn, hintFor } from "../terminal/answers.ts";
import { askLines } from "./ask-lines.ts";
import { paragraph } from "./lines.ts";
import type { ShownAsk } from "./session.ts";
import { dim, editorTheme, warning } from "./theme.ts";

/** The keyboard must have been still for this long, with the question on the screen. */
const stillMs = 500;

/**
 * Shows what is asked, and takes the answer in an editor of its own. What was typed before the
 * question could be read is no answer to it: until the box is `ready`, keys go to the draft.
 */
export class AnswerBox {
  readonly editor: Editor;
  readonly #tui: TUI;
  readonly #onReady: () => void;
  #asked?: ShownAsk;
  #drawn?: { size: string; lines: string[] };
  #state: "unseen" | "settling" | "ready" | "sent" = "unseen";
  #timer?: NodeJS.Timeout;
  #unclear = false;

  constructor(tui: TUI, onReady: () => void) {
    this.editor = new Editor(tui, { ...editorTheme, borderColor: warning }, { paddingX: 1 });
    this.#tui = tui;
    this.#onReady = onReady;
  }

  get ready(): boolean {
    return this.#state === "ready";
  }

  /** Returns what had been typed for a question that has gone. */
  show(asked: ShownAsk | undefined): string {
    if (asked?.ask === this.#asked?.ask) return "";
    const unsent = this.editor.getExpandedText();
    this.editor.setText("");
    clearTimeout(this.#timer);
    this.#asked = asked;
    this.#state = "unseen";
    this.#drawn = undefined;
    this.#unclear = false;
    return unsent;
  }

  /** Whether `line` is meant as an answer that came too early. It must not go to the model as a message. */
  isEarlyAnswer(line: string): boolean {
    return this.#asked !== undefined && /^(y(es)?|no?|a(lways)?|\d+)$/i.test(line);
  }

  heardKey(): void {
    if (this.#state === "settling") this.#timer?.refresh();
  }

  /** Whether the answer counted; undefined if the line is none. */
  async submit(line: string, client: FarhandClient): Promise<boolean | undefined> {
    const asked = this.#asked;
    const send = asked && line !== "" && answerIn(line, asked.ask, client);
    this.#unclear = !send;
    if (!send) {
      this.editor.setText(line);
      return undefined;
    }
    this.#state = "sent";
    return send().catch((error: unknown) => {
      if (this.#asked === asked) {
        this.#state = "ready";
        this.editor.setText(line);
      }
      throw error;
    });
  }

  render(width: number, rows: number): string[] {
    const asked = this.#asked;
    if (!asked) return [];
    if (this.#state === "unseen") {
      this.#state = "settling";
      // The bell, which a terminal or tmux turns into a notice if the user is elsewhere.
      this.#tui.terminal.write("\x07");
      this.#timer = setTimeout(() => {
        this.#state = "ready";
        this.#onReady();
      }, stillMs).unref();
    }
    const size = `${width}x${rows}`;
    if (this.#drawn?.size !== size) this.#drawn = { size, lines: askLines(asked, width, rows) };
    const hint = `${this.#unclear ? "That is no clear answer. " : ""}${hintFor(asked.ask)}, then Enter:`;
    return this.#drawn.lines.concat(
      this.ready ? paragraph("", hint, width) : paragraph("", "…", width, dim),
    );
  }
}

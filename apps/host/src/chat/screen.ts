import {
  Editor,
  isKeyRelease,
  matchesKey,
  ProcessTerminal,
  type SelectItem,
  TuiMainScreen,
  visibleWidth,
} from "@earendil-works/pi-tui";
import { parseLine } from "@farhand/client";
import { messageOf } from "@farhand/core";
import { advice } from "../command-line.ts";
import { frameMs } from "../terminal/progress.ts";
import { AnswerBox } from "./answer-box.ts";
import { Completions } from "./completions.ts";
import { clean, type Drawing, fit, paragraph } from "./lines.ts";
import { Picker } from "./picker.ts";
import type { Session } from "./session.ts";
import { commands, type Controls, runCommand } from "./slash-commands.ts";
import { activityLines, costOfLeaving, statusLine } from "./status.ts";
import { bad, bold, dim, editorTheme, warning } from "./theme.ts";
import { TranscriptView } from "./transcript-view.ts";

/** Narrower than this, lines are drawn for this width and cut. */
const narrowest = 20;

/** The chat on the terminal's main screen, so that scrolling, search and copying stay the terminal's own. */
export class Screen implements AsyncDisposable {
  readonly #session: Session;
  readonly #terminal = new ProcessTerminal();
  readonly #tui = new TuiMainScreen(this.#terminal);
  readonly #editor = new Editor(this.#tui, editorTheme, { paddingX: 1, autocompleteMaxVisible: 8 });
  readonly #answers = new AnswerBox(this.#tui, () => this.#update());
  readonly #left = Promise.withResolvers<void>();
  readonly #ticker = setInterval(() => this.#tick(), frameMs);
  readonly #controls: Controls;
  #transcript = new TranscriptView();
  #shown = { generation: 0, loaded: false };
  #turn?: { id: string; since: number | undefined };
  #picker?: Picker;
  /** Shown until the next key. Asking to leave while it shows does leave. */
  #warning?: string;
  #closed = false;

  constructor(session: Session) {
    this.#session = session;
    this.#controls = {
      session,
      note: (content) => this.note(content),
      pick: (title, items) => this.#pick(title, items),
      showEarlier: () => this.#showEarlier(),
      leave: () => this.#leave(),
    };
    const completions = new Completions(commands, process.cwd());
    for (const editor of [this.#editor, this.#answers.editor]) {
      editor.setAutocompleteProvider(completions);
    }
    this.#editor.onSubmit = (line) => this.submit(line);
    this.#answers.editor.onSubmit = (line) => this.#answer(line);
    this.#tui.addChild({ render: (width) => this.#render(width), invalidate() {} });
    this.#tui.addInputListener((data) => ({ consume: this.#onKey(data) }));
    session.onChange = () => this.#update();
    session.onNote = (text, level) =>
      this.note((width) => paragraph("", text, width, level ? warning : dim));
    this.#update();
    this.#tui.start();
  }

  /** Resolves when the user leaves. */
  get left(): Promise<void> {
    return this.#left.promise;
  }

  note(content: string | Drawing): void {
    this.#transcript.note(
      typeof content === "string" ? (width) => paragraph("", content, width, dim) : content,
    );
    this.#update();
  }

  submit(line: string): void {
    if (line === "" || this.#answers.isEarlyAnswer(line)) return;
    this.#editor.addToHistory(line);
    const { name, prompt: text } = parseLine(line, commands);
    if (name !== undefined) return this.#attempt(runCommand(line, this.#controls));
    this.#attempt(
      this.#session.send({ text, steer: true }).catch((error: unknown) => {
        if (this.#editor.getText() === "") this.#editor.setText(line);
        throw error;
      }),
    );
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closed = true;
    clearInterval(this.#ticker);
    this.#tui.renderNow();
    // Replies to the terminal's queries, and key releases, would otherwise reach the shell.
    await this.#terminal.drainInput(300, 30);
    // The input has gone, and the cursor is on the transcript's last, empty line.
    this.#tui.stop({ preserveScreen: true });
    this.#terminal.write("\r\n");
  }

  /** The editor that keys go to. */
  get #input(): Editor {
    return this.#answers.ready ? this.#answers.editor : this.#editor;
  }

  #attempt(work: Promise<unknown>): void {
    work.then(
      () => this.#update(),
      (error: unknown) => this.#complain(error),
    );
  }

  #complain(error: unknown): void {
    this.note((width) => paragraph(bad("✗ "), advice(messageOf(error)), width, bad));
  }

  #answer(line: string): void {
    if (parseLine(line, commands).name !== undefined)
      return this.#attempt(runCommand(line, this.#controls));
    this.#attempt(
      this.#answers.submit(line, this.#session.client).then((counted) => {
        if (counted === false) this.note("That had been answered elsewhere already.");
      }),
    );
  }

  #update(): void {
    if (this.#closed) return;
    const { generation, snapshot } = this.#session;
    if (this.#shown.generation !== generation) {
      this.#transcript = new TranscriptView();
      this.#shown = { generation, loaded: false };
    }
    const turnId = snapshot?.turn?.id;
    const since = this.#shown.loaded || this.#session.ownsTurn ? Date.now() : undefined;
    if (turnId !== this.#turn?.id) this.#turn = turnId ? { id: turnId, since } : undefined;
    if (snapshot?.loaded) {
      this.#transcript.show(snapshot);
      if (!this.#shown.loaded) this.#rememberPrompts();
      this.#shown.loaded = true;
    }

    this.#session.answerByMode().catch((error: unknown) => this.#complain(error));
    const leftOver = this.#answers.show(this.#session.firstAsk);
    if (leftOver) this.#editor.insertTextAtCursor(leftOver);
    this.#tui.setFocus(this.#picker ?? this.#input);
    this.#tui.requestRender();
  }

  #rememberPrompts(): void {
    for (const node of this.#session.snapshot?.nodes ?? [])
      if (node.type === "message" && node.role === "user" && node.text.length < 10_000)
        this.#editor.addToHistory(clean(node.text));
  }

  #tick(): void {
    const { snapshot, progress } = this.#session;
    if (progress ?? snapshot?.waiting?.reason === "copy") this.#tui.requestRender();
    if (!snapshot || this.#answers.ready) return;
    if (snapshot.turn || snapshot.connection.state === "reconnecting") this.#tui.requestRender();
  }

  /** True if the key is not for the component in focus. */
  #onKey(data: string): boolean {
    if (isKeyRelease(data)) return true;
    this.#answers.heardKey();
    const warned = this.#warning !== undefined;
    const editor = this.#input;
    const empty = editor.getText() === "";
    const running = this.#session.snapshot?.turn?.stopping === false;
    const leaving =
      empty && (matchesKey(data, "ctrl+d") || (matchesKey(data, "ctrl+c") && !running));
    if (warned && !leaving) this.#warn(undefined);

    if (this.#picker) return false;
    if (leaving) this.#leaveByKey(warned, matchesKey(data, "ctrl+c"));
    else if (matchesKey(data, "ctrl+c") && !empty) editor.setText("");
    else if (
      matchesKey(data, "ctrl+c") ||
      (matchesKey(data, "escape") && !editor.isShowingAutocomplete())
    )
      this.#attempt(this.#session.stop());
    else if (matchesKey(data, "ctrl+o")) this.#transcript.toggleExpanded();
    else if (matchesKey(data, "ctrl+l")) this.#tui.requestRender(true);
    else if (matchesKey(data, "ctrl+z") && process.platform !== "win32") this.#suspend();
    else return false;
    this.#tui.requestRender();
    return true;
  }

  #warn(text: string | undefined): void {
    this.#warning = text;
    this.#tui.requestRender();
  }

  #leaveByKey(warned: boolean, byCtrlC: boolean): void {
    if (warned) this.#left.resolve();
    else if (byCtrlC && !costOfLeaving(this.#session)) this.#warn("Ctrl-C again leaves.");
    else this.#leave();
  }

  #leave(): void {
    const cost = costOfLeaving(this.#session);
    if (cost) this.#warn(`${cost} Ctrl-D leaves all the same.`);
    else this.#left.resolve();
  }

  #suspend(): void {
    this.#tui.stop();
    process.once("SIGCONT", () => {
      this.#tui.start();
      this.#tui.requestRender(true);
    });
    process.kill(0, "SIGTSTP");
  }

  async #pick(title: string, items: SelectItem[]): Promise<string | undefined> {
    const { promise, resolve } = Promise.withResolvers<string | undefined>();
    this.#picker = new Picker(title, items, resolve);
    this.#update();
    const value = await promise;
    this.#picker = undefined;
    this.#update();
    return value;
  }

  async #showEarlier(): Promise<void> {
    const { view, snapshot } = this.#session;
    if (!this.#transcript.hasEarlier && !snapshot?.hasEarlier)
      return this.note("That is all of the chat.");
    if (!this.#transcript.hasEarlier) await view?.loadEarlier();
    this.#update();
    this.#transcript.showEarlier();
  }

  #render(columns: number): string[] {
    const width = Math.max(columns, narrowest);
    const earlier = this.#transcript.hasEarlier || this.#session.snapshot?.hasEarlier;
    const head = `${bold("Farhand")} ${dim(earlier ? "/earlier shows what came before this" : "/help lists the commands and keys")}`;
    const lines = [fit(head, width), ""].concat(this.#transcript.render(width), this.#foot(width));
    return columns < narrowest ? lines.map((line) => fit(line, columns)) : lines;
  }

  #foot(width: number): string[] {
    if (this.#closed) return [];
    const input = this.#picker ?? this.#input;
    return [
      ...activityLines(this.#session, this.#turn?.since, width),
      ...this.#answers.render(width, this.#terminal.rows),
      ...input.render(width).map((line) => (visibleWidth(line) > width ? fit(line, width) : line)),
      ...(this.#warning
        ? paragraph("", this.#warning, width, warning)
        : [statusLine(this.#session, width)]),
    ];
  }
}

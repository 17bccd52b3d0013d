import { styleText } from "node:util";
import { excerpt, say } from "./output.ts";

const frames = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
export const frameMs = 100;

export function spinner(): string {
  return frames.charAt(Math.floor(Date.now() / frameMs) % frames.length);
}

export function elapsed(since: number): string {
  const seconds = Math.max(0, Math.floor((Date.now() - since) / 1000));
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

/** A log is told of work that has lasted this long, and then at most this often. */
const logged = { afterMs: 1000, everyMs: 5000 };

/** A line on a terminal's standard error that shows that work is alive. A pipe gets only what is reported. */
export class Progress implements Disposable {
  readonly #since = Date.now();
  readonly #timer =
    process.stderr.isTTY && process.env.TERM !== "dumb"
      ? setInterval(() => this.#draw(), frameMs).unref()
      : setInterval(() => this.#log(), logged.afterMs / 4).unref();
  #label?: string;
  #report?: { detail?: string; dueAt: number };
  #drawn = false;

  /** The cursor must be at the start of a line, and nothing may be printed until `hide`. */
  show(label: string): void {
    this.#label = label;
  }

  /** How far long work has come, which stands in for the label. Undefined ends that. */
  report(detail: string | undefined): void {
    const { dueAt = Date.now() + logged.afterMs } = this.#report ?? {};
    this.#report = detail === undefined ? detail : { detail, dueAt };
  }

  hide(): void {
    if (this.#drawn) process.stderr.write("\r\x1b[K");
    this.#label = undefined;
    this.#drawn = false;
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
    this.hide();
  }

  #draw(): void {
    if (this.#label === undefined) return;
    const label = excerpt(this.#report?.detail ?? this.#label, 200);
    const line = `${spinner()} ${label} ${elapsed(this.#since)}`;
    const fitting = line.slice(0, (process.stderr.columns || 80) - 1);
    process.stderr.write(`\r${styleText("dim", fitting, { stream: process.stderr })}\x1b[K`);
    this.#drawn = true;
  }

  #log(): void {
    const { detail, dueAt = 0 } = this.#report ?? {};
    if (detail === undefined || Date.now() < dueAt) return;
    say(`… ${detail}`);
    this.#report = { dueAt: Date.now() + logged.everyMs };
  }
}

export interface Reports {
  onProgress: (detail: string) => void;
  onWarning: (text: string) => void;
  onNote: (text: string) => void;
}

/** Shows `label`, and then what `work` reports, for as long as that takes. It must print nothing itself. */
export async function withProgress<T>(
  label: string,
  work: (reports: Reports) => Promise<T>,
): Promise<T> {
  using progress = new Progress();
  progress.show(label);
  const tell = (style: "dim" | "yellow") => (text: string) => {
    progress.hide();
    say(text, style);
    progress.show(label);
  };
  const onProgress = (detail: string) => progress.report(detail);
  return await work({ onProgress, onWarning: tell("yellow"), onNote: tell("dim") });
}

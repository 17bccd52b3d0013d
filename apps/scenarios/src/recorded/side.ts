import type { Program, Setting } from "./setting.ts";

export interface SessionOptions {
  cwd: string;
  model: { id: string; url: string };
  setting: Setting;
  program: Program;
}

/** `send` and `compact` resolve when the turn is over, and throw if it failed. */
export interface SideSession extends AsyncDisposable {
  /** `plan` replaces the session's plan first. */
  send(prompt: string, plan?: string): Promise<void>;
  compact(): Promise<void>;
  reopen(): Promise<void>;
  /** A file of the session's own state, from where that side keeps it. */
  readState(path: string): Promise<string>;
}

/** One of the two ways to run the real runtime. */
export interface Side extends AsyncDisposable {
  /** Working directories go under it. */
  root: string;
  open(options: SessionOptions): Promise<SideSession>;
}

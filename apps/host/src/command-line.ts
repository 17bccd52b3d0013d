import { type CommandLine, pasteable } from "@farhand/client";
import { shellWord } from "@farhand/core/workdirs";
import { farhand } from "./installation.ts";

export interface SourceFlags {
  store?: string;
  server?: string;
}

/** The flag that points another command at the same source. A URL that may hold a password is left out. */
export function sameSource({ store, server }: SourceFlags): string {
  if (server) return ` --server ${shellWord(server)}`;
  if (store === undefined || store === process.env.FARHAND_STORE) return "";
  return ` --store ${/:\/\/.*[@?]/.test(store) ? "URL" : shellWord(store)}`;
}

const commandLine: CommandLine = { program: farhand, flags: "" };

/** Records which source this process talks to, for `advice`. */
export function adviseFor(source: SourceFlags): void {
  commandLine.flags = sameSource(source).trim();
}

/** `text`, with each command that it advises written so that it works in the user's shell. */
export function advice(text: string): string {
  return pasteable(text, commandLine);
}

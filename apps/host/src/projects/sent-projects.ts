import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import type { ChatSummary } from "@farhand/core";
import type { Project } from "@farhand/core/workdirs";
import { home } from "../home.ts";

// A chat's project is its source's word. One that was named with `--server` must not choose what
// is read or written on this machine, so each directory that is sent to it is noted here.

function noteOf(server: string, top: string): string {
  return join(home, "sent", hash("sha256", `${new URL(server).href}\0${top}`).slice(0, 32));
}

export async function noteSent(server: string, top: string): Promise<void> {
  const note = noteOf(server, top);
  await mkdir(dirname(note), { recursive: true, mode: 0o700 });
  await writeFile(note, "");
}

/** The chat's project, if that is known to be a directory which the user sent from this machine. */
export function projectSentHere(
  { project, readOnly }: Pick<ChatSummary, "project" | "readOnly">,
  server: string | undefined,
): Project | undefined {
  if (readOnly || project?.worker !== undefined || project?.host !== hostname()) return undefined;
  return !server || existsSync(noteOf(server, project.path)) ? project : undefined;
}

import { resolve } from "node:path";
import { type Clock, type Json, messageOf, type ToolResult } from "@farhand/core";
import type { ToolSpec } from "@farhand/core/chat";
import { type Environment, parseOrThrow } from "@farhand/core/support";
import type { WorkspaceVolume } from "@farhand/session-fs";
import { judgePath, type PathPolicy } from "@farhand/workdirs";
import { z } from "zod";
import type { Step } from "../tool-gate.ts";

/** Where a chat's built-in tools work. */
export interface Place extends PathPolicy {
  /** The real disk, inside the roots. */
  disk: WorkspaceVolume;
  env: Environment;
  clock: Clock;
}

export interface Builtin extends ToolSpec {
  /** Throws what the model should be told of a call that cannot work. */
  plan: (input: Json, place: Place) => Promise<Step>;
}

/** About the most that a built-in tool tells the model at once. */
export const outputLength = 30_000;

export function builtin<Input>(
  spec: { name: string; description: string; input: z.ZodType<Input> },
  plan: (input: Input, place: Place) => Promise<Step>,
): Builtin {
  const { name, description, input } = spec;
  const { $schema: _, ...inputSchema } = z.toJSONSchema(input, { io: "input" });
  return {
    name,
    description,
    inputSchema: inputSchema as ToolSpec["inputSchema"],
    plan: async (given, place) => plan(parseOrThrow(input, given, "The input"), place),
  };
}

export const succeeded = (output: string): ToolResult => ({ status: "succeeded", output });

/** A step on paths, which is denied outside the roots, and needs no approval to read the chat's own directory. */
export async function onPaths(
  access: "read" | "write",
  given: string[],
  place: Place,
  plan: (...paths: string[]) => Promise<{ detail?: string; run: Step["run"] }>,
): Promise<Step> {
  const paths = given.map((path) => resolve(place.cwd, path));
  const verdicts = await Promise.all(paths.map((path) => judgePath("read", path, place)));
  const denial = verdicts.find((verdict) => verdict.denial)?.denial;
  if (denial) return { run: async () => ({ status: "denied", output: denial }) };
  const mayRead = verdicts.every(({ free }) => free);
  const { detail, run } = await plan(...paths).catch((error: unknown) => {
    if (mayRead) throw error;
    // Why an edit cannot work tells what the file holds, so that too waits for approval.
    return { detail: messageOf(error), run: () => Promise.reject(error) };
  });
  if (mayRead && access === "read") return { run };
  return { question: { kind: access, subject: paths.join(", "), detail }, run };
}

/** The start of `head` and the end of `tail`, of an output that is kept at `path`. */
export function excerpt(head: string, tail: string, path: string): string {
  const half = outputLength / 2;
  const gap = `[The middle is left out. The output is in ${path}]`;
  return `${head.slice(0, half)}\n${gap}\n${tail.slice(-half)}`.toWellFormed();
}

import { realpath, stat } from "node:fs/promises";
import { basename } from "node:path";
import { FarhandError } from "@farhand/core";
import { type InstructionVersions, mostInstructionPaths } from "../instruction-files.ts";
import type { PathPolicy } from "../path-policy.ts";
import { isWithin } from "../roots.ts";
import { topOf } from "../workdir.ts";
import { mayHoldSecret } from "./judge.ts";
import { kindByContent, kindByName } from "./secrets.ts";

/**
 * Copilot gives the model its instruction files, with whatever they link to or take in by `@path`.
 * It makes no call for that, so there is nothing to ask about. Throws `forbidden` if one is a secret.
 */
export async function refuseSecretInstructions(
  files: InstructionVersions,
  policy: PathPolicy,
): Promise<void> {
  if (files.size >= mostInstructionPaths) {
    const message = `AGENTS.md and the files like it lead to over ${mostInstructionPaths} paths, too many to check for secrets. Remove some of their links or @ imports.`;
    throw new FarhandError("forbidden", message);
  }
  for (const [path, version] of files) {
    if (version === "" || !(await isSecret(path, policy))) continue;
    throw new FarhandError(
      "forbidden",
      `Copilot would send ${path} to the model as instructions, and it may hold a secret. Remove the link, or the @ before its name in AGENTS.md or a file like that.`,
    );
  }
}

async function isSecret(path: string, policy: PathPolicy): Promise<boolean> {
  const real = await realpath(path).catch(() => undefined);
  if (real === undefined || /\.mdc?$/i.test(real) || !(await stat(real)).isFile()) return false;
  if (isWithin(topOf(policy), real)) return mayHoldSecret(real, policy);
  // A link out of the directory may lead to shared instructions, but those are Markdown.
  return (
    isWithin(topOf(policy), path) ||
    (kindByName(basename(real)) ?? kindByContent(real)) !== undefined
  );
}

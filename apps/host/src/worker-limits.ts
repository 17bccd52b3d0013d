import { existsSync } from "node:fs";
import { readFile, rename, stat, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { FarhandError } from "@farhand/core";
import { z } from "zod";
import { defaultRoot, describeRoots } from "./default-root.ts";
import { readOwnFile } from "./home.ts";
import { keyFileOf, workerDirectory } from "./worker-directory.ts";

/** The options of a worker whose loss would let chats do more. Each holds until it is given again. */

const limitsSchema = z.object({
  version: z.literal(1),
  roots: z.array(z.string()),
  /** The path of its trust profile. */
  trust: z.string().optional(),
  /** `--share-files` is not kept, since it would outrank a `--trust` that is added later. */
  sharesNoFiles: z.boolean().optional(),
});
export type WorkerLimits = z.infer<typeof limitsSchema>;

export interface LimitOptions {
  /** False for `--no-root`. */
  root?: string[] | false;
  /** False for `--no-trust`. */
  trust?: string | false;
  shareFiles?: boolean;
}

const fileOf = (name: string) => join(workerDirectory(name), "limits.json");

/** The limits that a worker starts with, and a line for the user on each that no option gave. */
export async function limitsFor(
  name: string,
  { root, trust, shareFiles }: LimitOptions,
): Promise<{ limits: WorkerLimits; notes: string[] }> {
  // The limits of a start that never joined, as with a mistyped code, are not kept.
  const last = existsSync(keyFileOf(name)) ? await readLimits(fileOf(name)) : undefined;
  const notes: string[] = [];

  let roots = root === false ? [] : root?.map((path) => resolve(path));
  if (!roots) {
    const remark = "as at its last start; --root DIR names another";
    const found = last ? { roots: last.roots, remark } : await defaultRoot();
    roots = found.roots;
    notes.push(`Serving ${describeRoots(roots)} (${found.remark}).`);
  }
  for (const path of roots) {
    if ((await stat(path).catch(() => undefined))?.isDirectory()) continue;
    const cure = root ? "" : " It is from this worker's last start. Give --root.";
    const message = `The root ${path} does not exist, or is not a directory.${cure}`;
    throw new FarhandError("not_found", message);
  }

  const keptTrust = trust === undefined ? last?.trust : undefined;
  if (keptTrust !== undefined) {
    if (!existsSync(keptTrust)) {
      const message = `This worker's trust profile, ${keptTrust}, no longer exists. Give --trust FILE, or --no-trust.`;
      throw new FarhandError("not_found", message);
    }
    notes.push(`Under the trust profile ${keptTrust} (as at its last start; --no-trust lifts it).`);
  }

  const keptFromSharing = shareFiles === undefined && last?.sharesNoFiles === true;
  if (keptFromSharing)
    notes.push("Sharing no files (as at its last start; --share-files lifts that).");

  const limits: WorkerLimits = {
    version: 1,
    roots,
    trust: typeof trust === "string" ? resolve(trust) : keptTrust,
    sharesNoFiles: shareFiles === false || keptFromSharing,
  };
  return { limits, notes };
}

/** Only the process that holds the worker's lock may call it. */
export async function rememberLimits(name: string, limits: WorkerLimits): Promise<void> {
  const [path, text] = [fileOf(name), JSON.stringify(limits)];
  // A restart that changes nothing then works on a full disk.
  if ((await readFile(path, "utf8").catch(() => undefined)) === text) return;
  await writeFile(`${path}.new`, text, { mode: 0o600, flush: true });
  await rename(`${path}.new`, path);
}

/** Undefined if there is no such file, as in a directory of the first release. A damaged one throws. */
async function readLimits(path: string): Promise<WorkerLimits | undefined> {
  if (!existsSync(path)) return undefined;
  const data = await readOwnFile(path, limitsSchema);
  if (data) return data;
  const message = `${path} cannot be read, so this worker's roots and limits are not known. Delete it, and give --root and any --trust or --no-share-files again.`;
  throw new FarhandError("invalid_input", message, { reason: "damaged" });
}

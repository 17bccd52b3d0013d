import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { FarhandError, hasCode, messageOf } from "@farhand/core";
import { githubHostSchema, githubTokenSchema } from "@farhand/core/backend";
import { checkFileFormat, parseJson } from "@farhand/core/support";
import { z } from "zod";
import { accountSchema, programs } from "./local-sign-ins.ts";

const whose = { host: githubHostSchema, account: accountSchema.optional() };

const loginSchema = z.union([
  z.object({
    ...whose,
    token: githubTokenSchema,
    renewal: z
      .object({ clientId: z.string(), token: githubTokenSchema, expiresAt: z.number() })
      .optional(),
  }),
  /** The token stays that program's, so signing out there signs out here. */
  z.object({ ...whose, program: z.enum(programs) }),
]);
export type StoredLogin = z.infer<typeof loginSchema>;

const fileSchema = z.object({ version: z.literal(1), login: loginSchema });

export async function readLogin(path: string): Promise<StoredLogin | undefined> {
  const bytes = await readFile(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw unusable(path, messageOf(error));
  });
  if (!bytes) return undefined;
  const json = parseJson(new TextDecoder().decode(bytes));
  checkFileFormat(path, json, 1);
  const file = fileSchema.safeParse(json).data;
  if (!file) throw unusable(path, "it is damaged. Sign in again");
  return file.login;
}

export async function writeLogin(path: string, login: StoredLogin): Promise<void> {
  // A damaged file is replaced, but not one that a later release can still use.
  await readLogin(path).catch((error: unknown) => {
    if (hasCode(error, "version_mismatch")) throw error;
  });
  const draft = `${path}.${crypto.randomUUID()}`;
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(draft, JSON.stringify({ version: 1, login }), { mode: 0o600, flush: true });
    await rename(draft, path);
  } catch (error) {
    await rm(draft).catch(() => {});
    throw unusable(path, messageOf(error));
  }
}

/** False if there was none. */
export function removeLogin(path: string): Promise<boolean> {
  return rm(path).then(
    () => true,
    (error: NodeJS.ErrnoException) => {
      if (error.code === "ENOENT") return false;
      throw unusable(path, messageOf(error));
    },
  );
}

function unusable(path: string, why: string): FarhandError {
  return new FarhandError("invalid_input", `Cannot use the GitHub login in ${path}: ${why}.`);
}

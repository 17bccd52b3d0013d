import { randomUUID } from "node:crypto";
import { access, constants, mkdir, open, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { FarhandError, messageOf } from "@farhand/core";
import { checkFormat, parseOrThrow } from "@farhand/core/support";
import { z } from "zod";
import { sourceAddressSchema } from "../pairing/announcements.ts";
import { bounds } from "../bounds.ts";
import { ticketSchema } from "../hub/hub-credentials.ts";
import { decodeJson } from "../json.ts";
import { fingerprintSchema, keySchema } from "../pairing/keys.ts";
import { addressSchema, hubsSchema, nameSchema } from "../pairing/names.ts";

const identitySchema = z.object({
  name: nameSchema,
  pool: nameSchema.optional(),
  /** Where the source listens. With neither this nor `hubs`, the source dials. */
  url: addressSchema.optional(),
  hubs: hubsSchema.optional(),
  ticket: ticketSchema.optional(),
  /** The fingerprint of the join code, by which a restart with the same code is recognised. */
  id: fingerprintSchema,
  key: keySchema,
  /** The code's own key, kept only until the source is known to have bound `key`. */
  codeKey: keySchema.optional(),
});
/** A worker's half of one pairing. */
export type Identity = z.infer<typeof identitySchema>;

export const fleetSchema = z.object({
  sources: z.array(sourceAddressSchema).max(bounds.sources),
  /** For their hubs. It takes the place of the join code's. */
  ticket: ticketSchema.optional(),
});
/** What a worker has learned from its sources. */
export type Fleet = z.infer<typeof fleetSchema>;

const savedKeysSchema = z.object({
  joined: identitySchema.optional(),
  /** Goes with `joined`. */
  fleet: fleetSchema.optional(),
  /** Its key may have reached the source, but no welcome came back. */
  joining: identitySchema.optional(),
});
export type SavedKeys = z.infer<typeof savedKeysSchema>;

const fileVersion = 1;

/** A file that does not exist holds no keys. One that cannot be understood is left alone. */
export async function readKeyFile(path: string): Promise<SavedKeys> {
  const bytes = await readFile(path).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code !== "ENOENT") throw unusable(path, cause);
  });
  if (!bytes) return {};
  const what = `The key file ${path}`;
  const file = decodeJson(z.looseObject({ version: z.int() }), bytes, what, "invalid_input");
  checkFormat(what, file.version, fileVersion);
  return parseOrThrow(savedKeysSchema, file, what);
}

/** Makes the directory, privately, and checks that a key can be saved in it. */
export async function prepareKeyFile(path: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await access(dirname(path), constants.W_OK);
  } catch (cause) {
    throw unusable(path, cause);
  }
}

/** Atomic, and on the disk when it resolves: a key must not be sent before that. */
export async function writeKeyFile(path: string, keys: SavedKeys): Promise<void> {
  await prepareKeyFile(path);
  const temporary = `${path}.${randomUUID()}.tmp`;
  try {
    const text = `${JSON.stringify({ version: fileVersion, ...keys }, null, 2)}\n`;
    await writeFile(temporary, text, { flag: "wx", mode: 0o600, flush: true });
    await rename(temporary, path);
  } catch (cause) {
    await rm(temporary, { force: true });
    throw unusable(path, cause);
  }
  await syncDirectory(dirname(path)).catch(() => {}); // Not every platform can.
}

async function syncDirectory(path: string): Promise<void> {
  await using directory = await open(path);
  await directory.sync();
}

function unusable(path: string, cause: unknown): FarhandError {
  const message = `Cannot use the key file ${path}: ${messageOf(cause)}`;
  return new FarhandError("invalid_input", message, { cause });
}

import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { checkFileFormat, parseJson } from "@farhand/core/support";
import envPaths from "env-paths";
import { z } from "zod";

/** The data directory. */
export const home = resolve(process.env.FARHAND_HOME || envPaths("farhand", { suffix: "" }).data);

export const defaultListen = { host: "127.0.0.1", port: 7420 };

const serveNoteSchema = z.object({
  version: z.literal(1),
  /** Where workers dial in, and the address that they were given. */
  listen: z.object({ host: z.string(), port: z.int() }),
  workerUrl: z.string(),
  hub: z.object({ urls: z.array(z.string()), token: z.string() }).optional(),
  /** The port of the page and the API. */
  apiPort: z.int().optional(),
  /** Present while `serve` runs, and after it was killed. */
  api: z
    .object({
      url: z.string(),
      token: z.string(),
      link: z.string(),
      pid: z.int(),
      store: z.string(),
    })
    .optional(),
});

/** What the latest `serve` left for the other commands. */
export type ServeNote = z.infer<typeof serveNoteSchema>;

const notePath = join(home, "serve.json");

/** A file that Farhand wrote. Undefined if it is absent or damaged. It throws if a later release wrote it. */
export async function readOwnFile<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const json = parseJson(await readFile(path, "utf8").catch(() => ""));
  checkFileFormat(path, json, 1);
  return schema.safeParse(json).data;
}

export const readServeNote = () => readOwnFile(notePath, serveNoteSchema);

export async function writeServeNote(note: ServeNote): Promise<void> {
  await mkdir(home, { recursive: true, mode: 0o700 });
  await writeFile(`${notePath}.new`, JSON.stringify(note), { mode: 0o600 });
  await rename(`${notePath}.new`, notePath);
}

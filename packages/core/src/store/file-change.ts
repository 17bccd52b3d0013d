import { z } from "zod";
import { limits } from "../support/limits.ts";

/** A path within a chat's session files: relative, `/`-separated, and unable to leave its root. */
export const filePathSchema = z
  .string()
  .max(limits.filePathLength)
  .refine(
    (path) =>
      path.isWellFormed() &&
      !/[\\\0]/.test(path) &&
      path.split("/").every((part) => part !== "" && part !== "." && part !== ".."),
    "expected a relative path with no empty, '.' or '..' part, backslash or NUL",
  );

const byteCount = z.int().nonnegative();

export const fileChangeSchema = z.discriminatedUnion("op", [
  /**
   * Puts `data` at `offset`, then cuts the file to `size`. Creates the file and its parents. It
   * may leave no hole: `offset` is at most the old size, and `size` at most the size after the put.
   */
  z.object({
    op: z.literal("write"),
    path: filePathSchema,
    offset: byteCount,
    data: z.custom<Uint8Array>(
      (data) => data instanceof Uint8Array && data.length <= limits.fileChangeBytes,
      `expected at most ${limits.fileChangeBytes} bytes`,
    ),
    size: byteCount,
  }),
  /** Creates the directory and its parents, unless they exist. */
  z.object({ op: z.literal("mkdir"), path: filePathSchema }),
  /** Removes a file or a whole directory, if it exists. */
  z.object({ op: z.literal("remove"), path: filePathSchema }),
  /** Moves a file or a directory, replacing whatever is at `to` and creating its parents. */
  z.object({ op: z.literal("rename"), path: filePathSchema, to: filePathSchema }),
]);

/** One step in the history of a chat's session files. */
export type FileChange = z.infer<typeof fileChangeSchema>;

export interface FileEntry {
  path: string;
  kind: "file" | "directory";
  /** 0 for a directory. */
  size: number;
  modifiedAt: number;
}

/** Among a chat's files, the source's own: a worker neither gets this directory nor may change it. */
export const sourceDirectory = ".farhand";

export function isSourcePath(path: string): boolean {
  return path === sourceDirectory || path.startsWith(`${sourceDirectory}/`);
}

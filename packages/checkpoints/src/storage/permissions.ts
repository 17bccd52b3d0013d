import { randomUUID } from "node:crypto";
import { mkdirSync, rmdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { type Entry, modes } from "../git/trees.ts";

// A git tree has only the executable bit. The other permissions are kept apart from it, so that
// they never make two sets of files differ.

/** No setuid, setgid or sticky bit. */
const bits = z.int().min(0).max(0o777);

const exceptionSchema = z.tuple([z.string(), bits]);

export const permissionsSchema = z.strictObject({
  /** The sender's. It tells a file that was closed on purpose from one that the umask closed. */
  umask: bits,
  /** What most of each kind have. */
  usual: z.strictObject({ file: bits, executable: bits, directory: bits }),
  /** The others, by byte path. `z.array` would keep an issue for each of a great many bad ones. */
  except: z.custom<z.infer<typeof exceptionSchema>[]>(
    (all) => Array.isArray(all) && all.every((each) => z.validate(exceptionSchema, each)),
  ),
});
export type Permissions = z.infer<typeof permissionsSchema>;
export type Kind = keyof Permissions["usual"];

/** Those of a checkpoint that records none. */
export const standardPermissions: Permissions = {
  umask: 0o022,
  usual: { file: 0o644, executable: 0o755, directory: 0o755 },
  except: [],
};

export interface WorkingFile extends Entry {
  permissions: number;
}

export function kindOf({ mode }: Entry): Kind {
  return mode === modes.executable ? "executable" : "file";
}

/** Undefined if all have the standard permissions. `scratch` is a directory in which to find out the umask. */
export function permissionsOf(
  files: WorkingFile[],
  directories: Map<string, number>,
  scratch: string,
): Permissions | undefined {
  if (process.platform === "win32") return undefined;
  const visit = (each: (kind: Kind, path: string, permissions: number) => void) => {
    for (const [path, permissions] of directories) each("directory", path, permissions);
    for (const file of files)
      if (file.mode !== modes.symlink) each(kindOf(file), file.path, file.permissions);
  };
  let isStandard = true;
  visit((kind, _, permissions) => (isStandard &&= permissions === standardPermissions.usual[kind]));
  if (isStandard) return undefined;
  const usual = { ...standardPermissions.usual };
  const counts: Record<Kind, number[]> = { file: [], executable: [], directory: [] };
  visit((kind, _, permissions) => {
    const count = (counts[kind][permissions] = (counts[kind][permissions] ?? 0) + 1);
    if (count > (counts[kind][usual[kind]] ?? 0)) usual[kind] = permissions;
  });
  const except: Permissions["except"] = [];
  visit((kind, path, permissions) => {
    if (permissions !== usual[kind]) except.push([path, permissions]);
  });
  return { umask: umaskIn(scratch), usual, except };
}

/** `process.umask()` reads it by clearing it for a moment, while other threads may create files. */
function umaskIn(scratch: string): number {
  const probe = join(scratch, `umask-${randomUUID()}`);
  mkdirSync(probe, 0o777);
  const { mode } = statSync(probe);
  rmdirSync(probe);
  return ~mode & 0o777;
}

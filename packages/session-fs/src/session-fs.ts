import { type Clock, systemClock } from "@farhand/core";
import { errno, ignoreMissing } from "@farhand/workdirs";
import type { SessionFsProvider } from "@github/copilot-sdk";
import { toSessionPath } from "./config.ts";
import type { SessionFs } from "./provider.ts";
import { sessionDatabase } from "./session-database.ts";
import type { SessionFiles } from "./session-files.ts";
import { defaultSqlLimits, type SqlLimits } from "./sql-limits.ts";
import { StateVolume } from "./state-volume.ts";
import type { Volume } from "./volume.ts";
import { WorkspaceVolume } from "./workspace-volume.ts";

export interface SessionFsOptions {
  /** Give them to one provider at a time. */
  files: SessionFiles;
  /** The directories on disk that the runtime's file tools may use. */
  roots: readonly string[];
  sqlLimits?: Partial<SqlLimits>;
  clock?: Clock;
}

// Unlike the default decoder, this one keeps a byte order mark, so an edit writes it back.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const encoder = new TextEncoder();

/**
 * Sends paths under `sessionStatePath` to `files`, and all others to the disk.
 * Closing it ends its SQL process and leaves `files` open.
 */
export function createSessionFs(options: SessionFsOptions): SessionFs {
  const { files, roots, sqlLimits, clock = systemClock } = options;
  const state = new StateVolume(files);
  const workspace = new WorkspaceVolume(roots);
  const { sqlite, close } = sessionDatabase(state, { ...defaultSqlLimits, ...sqlLimits }, clock);

  function at<T>(path: string, act: (volume: Volume, path: string) => Promise<T>): Promise<T> {
    const sessionPath = toSessionPath(path);
    return sessionPath === undefined ? act(workspace, path) : act(state, sessionPath);
  }
  const stat = (path: string) => at(path, (volume, p) => volume.stat(p));
  const list = (path: string) => at(path, (volume, p) => volume.list(p));
  const read = (path: string, offset?: number, length?: number) =>
    at(path, (volume, p) => volume.read(p, offset, length));
  const write = (path: string, data: Uint8Array, how: "replace" | "append", mode?: number) =>
    at(path, (volume, p) => volume.write(p, data, how, mode));

  const provider: SessionFs = {
    stat,
    exists: (path) => stat(path).catch(ignoreMissing).then(Boolean),
    readdir: async (path) => (await list(path)).map(({ name }) => name),
    readdirWithTypes: list,
    readFile: async (path) => decoder.decode((await read(path)).content),
    readFileBytes: async (path) => (await read(path)).content,
    readFileRange: read,
    async writeFile(path, text, mode) {
      if (toSessionPath(path) === undefined) await workspace.refuseLossyEdit(path, text);
      await write(path, encoder.encode(text), "replace", mode);
    },
    writeFileBytes: (path, data, mode) => write(path, data, "replace", mode),
    appendFile: (path, text, mode) => write(path, encoder.encode(text), "append", mode),
    mkdir: (path, recursive, mode) => at(path, (volume, p) => volume.mkdir(p, recursive, mode)),
    rm: (path, recursive, force) => at(path, (volume, p) => volume.remove(p, recursive, force)),
    rename: (path, to) =>
      at(path, (source, p) =>
        at(to, async (target, q) => {
          if (source !== target)
            throw errno("EXDEV", path, "cannot move between the session's state and the workspace");
          await source.rename(p, q);
        }),
      ),
    sqlite,
    close,
    [Symbol.asyncDispose]: close,
  };
  return provider satisfies Required<SessionFsProvider>;
}

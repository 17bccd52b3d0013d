import { mkdir, readdir, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { CheckpointRepository, Replaced } from "@farhand/checkpoints";
import { FarhandError, hasCode } from "@farhand/core";
import { ignoring, KeyedSerial } from "@farhand/core/support";
import {
  fileList,
  type Recovered,
  type RecoverRequest,
  type Restored,
  type RestoreRequest,
} from "@farhand/core/workdirs";
import { isInsideRoots } from "../roots.ts";
import { locateWorkdir } from "../workdir.ts";
import type { DirectoryNotes } from "./directory-notes.ts";
import type { RunningTurns } from "./running-turns.ts";
import type { Saves } from "./saves.ts";

interface DestinationsOptions {
  roots: string[] | undefined;
  notes: DirectoryNotes;
  turns: RunningTurns;
  saves: Saves;
}

/** Under the first root: the directories that Farhand makes. */
const ownDirectories = "farhand-chats";

/**
 * Every write of Farhand's to a working directory. It writes to one that has files only if it made
 * that one for the chat, or if the user has just named it, and then it saves what is there first.
 */
export class Destinations {
  readonly #options: DestinationsOptions;
  /** By real path. Two chats must not both find a directory free. */
  readonly #writes = new KeyedSerial();

  constructor(options: DestinationsOptions) {
    this.#options = options;
  }

  /** `repository` has the checkpoint. */
  async restore(
    request: RestoreRequest,
    repository: CheckpointRepository,
    signal: AbortSignal,
  ): Promise<Restored> {
    const { key, id, into, otherwise } = request;
    const { roots } = this.#options;
    let refusal: unknown;
    let passedOver: string | undefined;
    const attempt = async (cwd: string | null) => {
      try {
        const path = await this.#locate(cwd);
        return await this.#writes.run(path, async () => {
          if (request.named || (await this.#isFree(key, path)))
            return this.#write(request, repository, path, signal);
          if (!(await isVacant(path))) passedOver ??= path;
          const message = `${path} is in use, and Farhand writes to such a directory only if you name it. To move there, use --cwd.`;
          throw new FarhandError("conflict", message);
        });
      } catch (error) {
        if (!hasCode(error, "conflict", "forbidden")) throw error;
        refusal ??= error;
        return undefined;
      }
    };
    for (const cwd of into) {
      const restored = await attempt(cwd);
      if (restored) return { ...restored, passedOver };
    }
    if (otherwise === "throw" || !roots) {
      const message = "Name the directory that the files are to go to, with --cwd.";
      throw refusal ?? new FarhandError("invalid_input", message);
    }
    // A chat may leave files there and come back with others, so the name says which it came with.
    const name = join(await this.#ownParent(), `${chatIdOf(key)}-${id?.slice(0, 7) ?? "0000000"}`);
    return atFreeName(name, async (path) => {
      const wasVacant = await isVacant(path);
      const write = () => this.#write({ ...request, named: false }, repository, path, signal);
      const restored = await this.#writes
        .run(path, write)
        .catch(wasVacant ? null : ignoring("conflict"));
      return restored && { ...restored, passedOver };
    });
  }

  async recover({ id, into }: RecoverRequest, signal: AbortSignal): Promise<Recovered> {
    const { saves } = this.#options;
    await using opened = await saves.open(id, signal);
    const { repository, before, after, cwd: from } = opened;
    const putBack = async (cwd: string, { overLaterWork = true } = {}): Promise<Recovered> => {
      await this.#refuseIfBusy(cwd);
      let made: string | undefined;
      const save = async (replaced: Replaced) => {
        // A file that is ignored now may have been edited, though the rest is untouched.
        const later = overLaterWork ? [] : await repository.changedPaths(after, replaced.id);
        if (!new Set(later).isDisjointFrom(new Set(replaced.paths)))
          throw new FarhandError("conflict", `${cwd} has later work.`);
        made = await saves.keep({ repository, cwd, replaced, after: before });
      };
      await repository.restore(before, cwd, { undo: true, save, signal });
      return { cwd, from, save: made === undefined ? undefined : await saves.get(made) };
    };
    if (into !== undefined) {
      const path = await this.#locate(into);
      return await this.#writes.run(path, async () => {
        if (path === from || (await isVacant(path))) return putBack(path);
        const message = `${path} has files, and this save is of ${from}. Name that directory, or one that is absent or empty.`;
        throw new FarhandError("conflict", message);
      });
    }
    const inPlace = await this.#writes
      .run(from, async () => {
        const isUntouched =
          (await this.#locate(from)) === from &&
          ((await isVacant(from)) ||
            (await repository.matches(after, from, signal)) ||
            (await repository.matches(before, from, signal)));
        return isUntouched ? putBack(from, { overLaterWork: false }) : undefined;
      })
      .catch(ignoring("conflict", "forbidden", "limit_exceeded"));
    if (inPlace) return inPlace;
    const parent = this.#options.roots ? await this.#ownParent() : dirname(from);
    return await atFreeName(join(parent, `${basename(from)}-saved-${id}`), (path) =>
      this.#writes.run(path, async () => ((await isVacant(path)) ? putBack(path) : undefined)),
    );
  }

  async #write(
    { key, id, over, named }: RestoreRequest,
    repository: CheckpointRepository,
    cwd: string,
    signal: AbortSignal,
  ): Promise<Restored> {
    const { notes, saves } = this.#options;
    await this.#refuseIfBusy(cwd, key);
    const vacant = await isVacant(cwd);
    if (id === undefined) {
      if (!vacant) throw new FarhandError("conflict", `${cwd} has files.`);
      await mkdir(cwd, { recursive: true });
      notes.update(key, () => ({ cwd }));
      return { cwd, saves: [] };
    }
    const { arrival } = notes.read(key);
    const begun = arrival?.cwd === cwd && !vacant ? arrival : undefined;
    const isAsBegun = begun && (await repository.matches(begun.id, cwd, signal).catch(() => false));
    const filled = vacant !== false || (begun?.filled === true && (isAsBegun === true || !named));
    let made = begun?.saves ?? [];
    const noteArrival = () =>
      notes.update(key, () => ({ arrival: { cwd, id, filled, saves: made } }));
    const save = async (replaced: Replaced) => {
      if (named && !filled) {
        const earlier = isAsBegun ? made : [];
        const saveId = await saves.keep({ repository, cwd, replaced, after: id }, earlier.at(-1));
        made = [...new Set([...earlier, saveId])].slice(-8);
      }
      noteArrival();
    };
    if (vacant) noteArrival();
    const { kept, unfiltered } = await repository.restore(id, cwd, {
      over: begun ? [...over, begun.id] : over,
      overClone: named,
      save,
      signal,
    });
    notes.saw(key, cwd, id);
    return {
      cwd,
      // The user may have discarded one since an earlier try.
      saves: (await Promise.all(made.map((one) => saves.get(one).catch(() => [])))).flat(),
      kept: fileList(kept),
      unfiltered: fileList(unfiltered),
      leftBehind: await repository.leftBehind(id),
    };
  }

  /** Whether the chat may have a directory that the user has not named. */
  async #isFree(key: string, path: string): Promise<boolean> {
    const { notes } = this.#options;
    const { arrival } = notes.read(key);
    const vacant = await isVacant(path);
    if (vacant === "absent" || (await this.#isOwn(key, path))) return true;
    const isJustFilled = arrival?.cwd === path && arrival.filled;
    return (vacant === "empty" || isJustFilled) && !(await notes.isShared(key, path));
  }

  async #isOwn(key: string, path: string): Promise<boolean> {
    const [, chatId] = /^(.+)-[0-9a-f]{7}(?:-\d{1,6})?$/.exec(basename(path)) ?? [];
    if (chatId !== chatIdOf(key) || !this.#options.roots) return false;
    return dirname(path) === (await this.#locate(ownDirectories));
  }

  async #refuseIfBusy(path: string, key?: string): Promise<void> {
    let other: string | undefined;
    for (const turn of await this.#options.turns.list()) {
      if (turn.key === key || !(await isInsideRoots(turn.cwd, [path]))) continue;
      // Git ignores the directories that Farhand makes, so a write to the root leaves them alone.
      if (!(await isInsideRoots(turn.cwd, [join(path, ownDirectories)]))) other = turn.key;
    }
    if (other === undefined) return;
    const message = `Chat ${chatIdOf(other)} is running a turn in ${path}. Wait for it or stop it, or choose another directory.`;
    throw new FarhandError("conflict", message);
  }

  async #ownParent(): Promise<string> {
    const parent = await this.#locate(ownDirectories);
    await mkdir(parent, { recursive: true });
    // The root may be a repository, or another chat's directory.
    await writeFile(join(parent, ".gitignore"), "/*\n", { flag: "wx" }).catch(() => {});
    return parent;
  }

  #locate(cwd: string | null): Promise<string> {
    return locateWorkdir(cwd, this.#options.roots);
  }
}

/** False for a directory with anything in it, even an ignored file, and for what is no directory. */
export function isVacant(path: string): Promise<"absent" | "empty" | false> {
  return readdir(path).then(
    (names) => names.length === 0 && "empty",
    (error: NodeJS.ErrnoException) => error.code === "ENOENT" && "absent",
  );
}

/** Tries `name`, then `name-2`, `name-3` and so on, until `attempt` gives a result. */
async function atFreeName<T>(name: string, attempt: (path: string) => Promise<T | undefined>) {
  let result = await attempt(name);
  for (let count = 2; result === undefined; count++) result = await attempt(`${name}-${count}`);
  return result;
}

/** A key is the chat's id, a dot and a random part. */
export function chatIdOf(key: string): string {
  return key.replace(/\.[^.]*$/, "");
}

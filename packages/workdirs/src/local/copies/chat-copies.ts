import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { CheckpointRepository } from "@farhand/checkpoints";
import { type Clock, type Logger, messageOf } from "@farhand/core";
import { type CopyRequest, fileList, type Restored } from "@farhand/core/workdirs";
import { confine } from "../../roots.ts";
import type { RunningTurns } from "../running-turns.ts";
import { isAllStored, restMs } from "./eviction.ts";
import { hasCommittedSecrets, placeIncludedFiles } from "./included-files.ts";
import { type CopyRecord, type CopyRecords, newSlot } from "./records.ts";
import { nameOf, type Slots } from "./slots.ts";
import type { Spares } from "./spares.ts";

/** The private repositories of the chats on this machine. */
export interface ChatRepositories {
  of(key: string): CheckpointRepository;
  directoryOf(key: string): string;
  /** The chat's directory `path` has been made as the request asked. */
  restored(request: CopyRequest, path: string): void;
  drop(key: string): Promise<void>;
}

interface ChatCopiesOptions {
  /** By key. */
  chats: CopyRecords;
  slots: Slots;
  spares: Spares;
  repositories: ChatRepositories;
  sessions: RunningTurns;
  clock: Clock;
  logger: Logger;
}

/** Fills and empties the chats' slots, and keeps their records true. Changes for one chat must not overlap. */
export class ChatCopies {
  readonly #options: ChatCopiesOptions;

  constructor(options: ChatCopiesOptions) {
    this.#options = options;
  }

  /** It counts as a use. */
  async isWhole(key: string): Promise<boolean> {
    const { chats, slots, repositories } = this.#options;
    chats.touch(key);
    const record = chats.read(key);
    if (record?.state !== "whole" || !record.made || !existsSync(slots.pathOf(record)))
      return false;
    return repositories.of(key).has(record.made);
  }

  /** Makes the copy hold the request's checkpoint, which the chat's repository must have. */
  async fill(request: CopyRequest, signal: AbortSignal): Promise<Restored> {
    const { key, id, project, included } = request;
    const { chats, slots, repositories } = this.#options;
    const repository = repositories.of(key);
    const { record, restored } = await this.#write(request, repository, signal);
    const path = slots.pathOf(record);
    const placed = await placeIncludedFiles(path, { repository, id }, included ?? [], signal);
    // The directory may be empty or ignored, and so in no checkpoint. A link there may lead anywhere.
    const cwd = await confine(join(path, project.subdirectory), [path])
      .then(async (inner) => mkdir(inner, { recursive: true }).then(() => inner))
      .catch(() => path);
    chats.write({ ...record, state: "whole", made: id, stored: id });
    repositories.restored(request, path);
    return {
      cwd,
      saves: [],
      kept: fileList(restored.kept),
      unfiltered: fileList(restored.unfiltered),
      unplaced: included && fileList(placed.unplaced),
      leftBehind: await repository.leftBehind(id),
    };
  }

  /** Deletes the copy, whatever it holds, and the chat's repository. The chat keeps its slot. */
  async empty(key: string): Promise<void> {
    const { chats, slots, repositories } = this.#options;
    const record = chats.read(key);
    if (record) {
      try {
        chats.write({ ...record, state: "empty", packs: [] }, record.usedAt);
      } catch {
        // A full disk must not keep a copy from being deleted. Without a record, none counts as whole.
        chats.remove(key);
      }
      await slots.remove(record);
    }
    await repositories.drop(key);
  }

  /** False if the chat's copy is in use, or has work that the store lacks. */
  async evict(key: string, signal: AbortSignal): Promise<boolean> {
    const { chats, slots, repositories, sessions, clock } = this.#options;
    const atRest = async () => {
      const open = await sessions.list();
      const record = chats.read(key);
      if (!record || clock.now() - record.usedAt < restMs) return undefined;
      return open.some(({ cwd }) => cwd === slots.pathOf(record)) ? undefined : record;
    };
    const record = await atRest();
    if (!record) return false;
    const path = slots.pathOf(record);
    const mayHaveWork = record.state === "whole" && existsSync(path);
    const isStored = () =>
      isAllStored(record, path, repositories.of(key), signal).catch(() => false);
    if ((mayHaveWork && !(await isStored())) || !(await atRest())) return false;
    await this.empty(key);
    return true;
  }

  /** Brings the chat's copy, or else a spare, or else an empty slot, to the checkpoint. */
  async #write(request: CopyRequest, repository: CheckpointRepository, signal: AbortSignal) {
    const { key, id, project, bases } = request;
    const { chats, slots, spares, logger } = this.#options;
    const own = chats.read(key);
    // A chat that has had a copy here gets the same path again, since the model knows that one.
    const spare = own ? undefined : spares.take(project, key);
    const { slot = newSlot(), name = nameOf(project) } = chats.read(key) ?? {};
    const packs = bases.flatMap((base) => base.packs.map((pack) => pack.id));
    const record: CopyRecord = {
      slot,
      name,
      owner: key,
      project: project.id,
      state: "empty",
      packs,
    };
    const path = slots.pathOf(record);

    const isThere = own && own.state !== "empty" && existsSync(path);
    // No checkpoint describes such a copy, so it cannot be changed by difference.
    if (isThere && !(await hasCommittedSecrets(path, repository, signal))) {
      chats.write({ ...record, state: "changing" });
      try {
        const restored = await repository.restore(id, path, { copy: true, undo: true, signal });
        return { record, restored };
      } catch (error) {
        // What is in the way, such as the lock of a git that was killed, would be so at each try.
        signal.throwIfAborted();
        const text =
          "A copy could not be brought up to date, and is made anew without its ignored files.";
        logger.warn(text, { path, error: messageOf(error) });
      }
    }
    chats.write(record);
    const taken = spare && (await spares.bringUp(spare, repository, id, signal));
    if (taken) return { record, restored: taken };
    await slots.prepare(record);
    return { record, restored: await repository.restore(id, path, { copy: true, signal }) };
  }
}

import { rm } from "node:fs/promises";
import { join } from "node:path";
import { CheckpointRepository, type PackCache } from "@farhand/checkpoints";
import { type Clock, type Logger, messageOf } from "@farhand/core";
import type { PackedCheckpoint, Project } from "@farhand/core/workdirs";
import { type CopyRecord, CopyRecords, newSlot } from "./records.ts";
import { nameOf, type Slots } from "./slots.ts";

interface SparesOptions {
  directory: string;
  slots: Slots;
  cache: PackCache;
  clock: Clock;
  logger: Logger;
  maxBytes: number | undefined;
  chats: CopyRecords;
}

/** What a spare is made from. */
export interface SpareRequest {
  project: Project;
  base: PackedCheckpoint;
}

/**
 * A copy for each project in use that no chat has had, so that the next chat need only apply a
 * difference. A spare is made from a capture alone, and so never holds a chat's work.
 */
export class Spares {
  /** By project. */
  readonly ready: CopyRecords;
  /** By slot: those that are being filled or removed, or were when a process was killed. */
  readonly unready: CopyRecords;
  readonly #options: SparesOptions;

  constructor(options: SparesOptions) {
    this.#options = options;
    this.ready = new CopyRecords(join(options.directory, "spares"), options.clock);
    this.unready = new CopyRecords(join(options.directory, "unready"), options.clock);
  }

  /** Gives the project's spare to the chat `key`, with its record. */
  take(project: Project, key: string): CopyRecord | undefined {
    const { chats } = this.#options;
    return this.ready.handOver(project.id, chats, key) ? chats.read(key) : undefined;
  }

  /** Brings a spare that was taken to checkpoint `id`. Undefined if it is of no use, as when somebody has changed it. */
  async bringUp(spare: CopyRecord, chat: CheckpointRepository, id: string, signal: AbortSignal) {
    const directory = this.#repositoryOf(spare);
    try {
      const from = new CheckpointRepository(directory, this.#options);
      return await chat.takeOver(id, this.#options.slots.pathOf(spare), from, signal);
    } catch (error) {
      signal.throwIfAborted();
      this.#options.logger.debug("A spare copy was of no use.", { error: messageOf(error) });
      return undefined;
    } finally {
      await rm(directory, { recursive: true, force: true });
    }
  }

  /** Does nothing if the project has a spare, or no chat here. */
  async make({ project, base }: SpareRequest, signal: AbortSignal): Promise<void> {
    const { slots, cache } = this.#options;
    if (this.ready.read(project.id) || !this.#isInUse(project.id)) return;
    const slot = newSlot();
    const packs = base.packs.map(({ id }) => id);
    const record: CopyRecord = { slot, name: nameOf(project), owner: slot, state: "empty", packs };
    this.unready.write(record);
    try {
      await slots.prepare(record);
      const repository = new CheckpointRepository(this.#repositoryOf(record), this.#options);
      await repository.adopt(base, cache, signal);
      await repository.restore(base.id, slots.pathOf(record), { copy: true, signal });
      await repository.sealSpare(base.id, slots.pathOf(record), signal);
      const whole: CopyRecord = { ...record, owner: project.id, state: "whole" };
      if (this.ready.writeIfAbsent(whole)) this.unready.remove(slot);
    } finally {
      await this.dropUnready(slot);
    }
    // Its last chat may have been removed meanwhile.
    await this.dropIfUnused(project.id);
  }

  async dropIfUnused(projectId: string): Promise<void> {
    if (!this.#isInUse(projectId)) await this.drop(projectId);
  }

  async dropAll({ except }: { except?: string } = {}): Promise<void> {
    for (const id of this.ready.owners()) if (id !== except) await this.drop(id);
  }

  async drop(projectId: string): Promise<void> {
    const name = newSlot();
    if (this.ready.handOver(projectId, this.unready, name)) await this.dropUnready(name);
  }

  async dropUnready(name: string): Promise<void> {
    const record = this.unready.read(name);
    // A kill may have come just after it became ready.
    if (record && !this.#isOwned(record.slot)) await this.#options.slots.remove(record);
    this.unready.remove(name);
  }

  #isOwned(slot: string): boolean {
    return [...this.ready.all(), ...this.#options.chats.all()].some((one) => one.slot === slot);
  }

  #isInUse(projectId: string): boolean {
    return this.#options.chats.all().some(({ project }) => project === projectId);
  }

  /** A chat's repository must build on that chat's bases alone, so a spare has one of its own. */
  #repositoryOf({ slot }: CopyRecord): string {
    return join(this.#options.slots.directory, slot, ".spare");
  }
}

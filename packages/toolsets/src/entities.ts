import { FarhandError, type Json } from "@farhand/core";
import type { Entity, EntityData } from "@farhand/core/api";
import { parseOrThrow, Serial } from "@farhand/core/support";
import { z } from "zod";
import { bytesOf, entityIdSchema, entitySchema, noSuchEntity, toEntityData } from "./entity.ts";
import { patched } from "./json-patch.ts";
import { toolsetLimits } from "./limits.ts";
import { type RecordHost, storedValue } from "./stored-value.ts";
import type { WorkspaceChanges } from "./workspace-changes.ts";

export interface EntityChange {
  mode: "replace" | "json-patch";
  /** Leave it out to add an entity under a new id. */
  entityId?: string;
  /** The tag that was read. Needed for an entity that exists, and a conflict for one that does not. */
  concurrencyTag?: string;
  /** For `replace`, the new data, or null to delete. For `json-patch`, the operations. */
  data: Json;
}

export interface EntityUpdate {
  changeId: string;
  /** One for each change, in order. */
  results: {
    entityId: string;
    outcome: "added" | "changed" | "deleted";
    concurrencyTag: string | null;
  }[];
}

const storedSchema = z.object({ entities: z.array(entitySchema).default(() => []) });

/** The JSON entities of a store. They share one record, so that an update is a single write. */
export class Entities {
  readonly #host: RecordHost;
  readonly #changes: WorkspaceChanges;
  readonly #stored;
  readonly #writes = new Serial();

  constructor(host: RecordHost, changes: WorkspaceChanges) {
    this.#host = host;
    this.#changes = changes;
    this.#stored = storedValue(host, "workspace", "entities", storedSchema);
  }

  /** Oldest first, as they all stood at one moment. */
  async list(): Promise<Entity[]> {
    return (await this.#stored.read()).entities;
  }

  async get(id: string): Promise<Entity | undefined> {
    return (await this.list()).find(({ entityId }) => entityId === id.toLowerCase());
  }

  /** The list now, and after each change. It ends when `signal` aborts or the toolsets close. */
  watch(signal?: AbortSignal): AsyncGenerator<Entity[], void> {
    return this.#changes.follow(() => this.list(), signal);
  }

  /** Applies every change or none. Each tag is compared with what was stored before the update. */
  async update(
    changes: readonly EntityChange[],
    { comment, chatId = null }: { comment: string; chatId?: string | null },
  ): Promise<EntityUpdate> {
    const changeId = crypto.randomUUID();
    const edit = (stored: { entities: Entity[] }) => {
      const modifiedTime = new Date(this.#host.clock.now()).toISOString();
      const byId = new Map(stored.entities.map((entity) => [entity.entityId, entity]));
      const seen = new Set<string>();
      const results = changes.map((change, index): EntityUpdate["results"][number] =>
        explained(`changes[${index}]: `, () => {
          const given = change.entityId ?? crypto.randomUUID();
          const entityId = parseOrThrow(entityIdSchema, given, "The entity id");
          if (seen.has(entityId)) {
            throw new FarhandError("invalid_input", `Entity ${entityId} is changed twice.`);
          }
          seen.add(entityId);
          const before = byId.get(entityId);
          const data = dataAfter(entityId, before, change);
          if (!data) {
            byId.delete(entityId);
            return { entityId, outcome: "deleted", concurrencyTag: null };
          }
          const concurrencyTag = crypto.randomUUID();
          const stamp = { concurrencyTag, modifiedTime, changeId, comment, chatId };
          byId.set(entityId, { entityId, ...stamp, data });
          return { entityId, outcome: before ? "changed" : "added", concurrencyTag };
        }),
      );
      stored.entities = [...byId.values()];
      explained("", () => checkAll(stored.entities));
      return results;
    };
    const results = await this.#writes.run(() => this.#stored.change(edit));
    this.#changes.announce();
    return { changeId, results };
  }
}

/** Undefined if the change deletes the entity. */
function dataAfter(
  id: string,
  before: Entity | undefined,
  { mode, concurrencyTag, data }: EntityChange,
): EntityData | undefined {
  if (before?.concurrencyTag !== concurrencyTag) {
    const fault = !before
      ? "does not exist, or no longer does. To add it, leave the concurrency tag out"
      : concurrencyTag === undefined
        ? "exists. Read it, and pass its concurrency tag"
        : "has changed since that concurrency tag was read. Read it again";
    throw new FarhandError("conflict", `Conflict: entity ${id} ${fault}.`);
  }
  if (mode === "replace" && data !== null) return toEntityData(data);
  if (!before) throw noSuchEntity(id);
  return mode === "replace" ? undefined : toEntityData(patched(before.data, data));
}

function checkAll(entities: Entity[]): void {
  const { entities: most, allEntitiesBytes } = toolsetLimits;
  if (entities.length > most || bytesOf(entities) > allEntitiesBytes) {
    const message = `A store holds at most ${most} entities, of ${allEntitiesBytes / 1024} KiB in all. Delete some.`;
    throw new FarhandError("limit_exceeded", message);
  }
  const names = new Set<string>();
  for (const { name } of entities.map(({ data }) => data)) {
    if (name === undefined) continue;
    if (names.has(name)) {
      throw new FarhandError("already_exists", `Another entity is named ${name}.`);
    }
    names.add(name);
  }
}

function explained<T>(place: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    if (!(cause instanceof FarhandError)) throw cause;
    throw new FarhandError(cause.code, `No change was applied. ${place}${cause.message}`, {
      cause,
    });
  }
}

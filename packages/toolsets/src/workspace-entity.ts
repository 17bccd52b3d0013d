import { defineTool, type Json, type Tool } from "@farhand/core";
import type { Entity } from "@farhand/core/api";
import { z } from "zod";
import type { Entities } from "./entities.ts";
import { bytesOf, entityIdSchema, entityNameSchema } from "./entity.ts";
import { toolsetLimits } from "./limits.ts";

const querySchema = z.strictObject({
  "entity-id": entityIdSchema.optional(),
  "entity-name": entityNameSchema.optional(),
  "entity-type-names": z
    .array(z.string())
    .max(20)
    .optional()
    .describe("Only entities that have all of these types."),
  "enumerate-children": z
    .enum(["self", "children", "all-children"])
    .default("self")
    .describe("The entity itself, those one level below its name, or all below its name."),
  skip: z.int().nonnegative().default(0).describe("The nextSkip of a batch that was cut short."),
});

const changeSchema = z.strictObject({
  "entity-change-mode": z.enum(["replace", "json-patch"]),
  "entity-id": entityIdSchema.optional().describe("Leave it out to add an entity under a new id."),
  "concurrency-tag": z
    .string()
    .optional()
    .describe("The tag that you read. Required unless the entity is new."),
  data: z
    .unknown()
    .optional()
    .describe(
      "For replace: the whole object, or null or nothing to delete the entity. For json-patch: an array of RFC 6902 operations.",
    ),
});

/** The tools behind `kind: workspace-entity`. */
export function workspaceEntityTools(entities: Entities): Tool[] {
  const get = defineTool({
    name: "workspaces_entity_get",
    description:
      "Reads stored JSON entities, and returns one batch for each query. A query with no id and no name matches every entity.",
    input: z.object({
      "get-entity": z.array(querySchema).min(1).max(toolsetLimits.queriesPerGet),
      properties: z
        .array(z.string())
        .max(100)
        .optional()
        .describe("Return only these top-level fields of each entity's data."),
    }),
    async handler({ "get-entity": queries, properties }) {
      const all = await entities.list();
      let room = toolsetLimits.getResultBytes;
      const batches = queries.map((query) => {
        const found = select(all, query);
        const batch: Json[] = [];
        for (const entity of found.slice(query.skip, query.skip + toolsetLimits.entitiesPerBatch)) {
          const shown = show(entity, properties);
          room -= bytesOf(shown);
          if (room < 0) break;
          batch.push(shown);
        }
        const next = query.skip + batch.length;
        const rest = next < found.length && { nextSkip: next };
        return { entities: batch, totalMatching: found.length, ...rest };
      });
      return { batches };
    },
  });

  const update = defineTool({
    name: "workspaces_entity_update",
    description:
      'Adds, replaces, patches and deletes entities: all of the changes, or none. An entity\'s data is a JSON object, in which three optional fields have a meaning: "name" (a unique path, such as projects/site/todo), "title", and "entity-types" (a list of strings; a "workspace" can be opened as a pane).',
    input: z.object({
      "update-metadata": z.object({
        comment: z.object({ text: z.string().min(1).max(500).describe("Why.") }),
      }),
      changes: z.array(changeSchema).min(1).max(toolsetLimits.changesPerUpdate),
    }),
    handler: (input, { chatId }) =>
      entities.update(
        input.changes.map((change) => ({
          mode: change["entity-change-mode"],
          entityId: change["entity-id"],
          concurrencyTag: change["concurrency-tag"],
          data: (change.data ?? null) as Json,
        })),
        { comment: input["update-metadata"].comment.text, chatId },
      ),
  });

  const generateGuid = defineTool({
    name: "workspaces_entity_generate_guid",
    description: "Makes an unused entity id, so that entities added together can name each other.",
    handler: () => ({ entityId: crypto.randomUUID() }),
  });

  return [get, update, generateGuid];
}

function select(all: Entity[], query: z.infer<typeof querySchema>): Entity[] {
  const { "entity-id": id, "entity-name": name, "enumerate-children": scope } = query;
  const types = query["entity-type-names"] ?? [];
  const typed = ({ data }: Entity) => types.every((type) => data["entity-types"]?.includes(type));
  const named = all.filter(
    ({ entityId, data }) => (!id || entityId === id) && (!name || data.name === name),
  );
  if (scope === "self") return named.filter(typed);

  // A name has children even if no entity bears it, as a directory does in an archive.
  const parent = id ? named[0]?.data.name : name;
  if (id && !parent) return [];
  const prefix = parent ? `${parent}/` : "";
  const below = ({ data }: Entity) =>
    data.name?.startsWith(prefix) &&
    (scope === "all-children" || !data.name.includes("/", prefix.length));
  return all.filter((entity) => below(entity) && typed(entity));
}

/** Leaves out which chat wrote the entity: a chat learns of no others but its descendants. */
function show(entity: Entity, properties: string[] | undefined): Json {
  const { entityId, concurrencyTag, modifiedTime, changeId } = entity;
  const fields = Object.entries(entity.data).filter(([key]) => properties?.includes(key) ?? true);
  return { entityId, concurrencyTag, modifiedTime, changeId, data: Object.fromEntries(fields) };
}

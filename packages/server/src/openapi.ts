import { routeOf, schemas } from "@farhand/core/api";
import { liveEventSchema } from "@farhand/core/chat";
import { agentDefinitionSchema } from "@farhand/core/definition";
import { errorInfoSchema } from "@farhand/core/support";
import { z } from "zod";
import type { Route } from "./route.ts";

const errorSchema = z.object({ error: errorInfoSchema });
const keyHeader = {
  "Idempotency-Key": "The same request with the same key and token makes nothing new.",
};

const named = {
  AgentDefinition: agentDefinitionSchema,
  ChatDetail: schemas.chatDetailSchema,
  ChatEvent: schemas.chatEventSchema,
  ChatSummary: schemas.chatSummarySchema,
  Entity: schemas.entitySchema,
  Failure: errorSchema,
  Layout: schemas.layoutSchema,
  LiveEvent: liveEventSchema,
  WorkerStatus: schemas.workerStatusSchema,
};

// No answer is transformed on its way out, so answers too are described by what the schemas take.
const conversion = { io: "input", unrepresentable: "any" } as const;
const pointer = (id: string) => `#/components/schemas/${id}`;

/** The OpenAPI 3.1 document of `routes`, which are served under `base`. */
export function describeApi(routes: readonly Route[], base: string): object {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(named)) registry.add(schema, { id });
  const content = (type: string, schema: z.ZodType | undefined, name: string) => {
    if (!schema) return { [type]: {} };
    if (!registry.has(schema)) registry.add(schema, { id: name[0]?.toUpperCase() + name.slice(1) });
    return { [type]: { schema: { $ref: pointer(registry.get(schema)?.id ?? "") } } };
  };

  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) {
    const { operationId: name, summary, body, upload, events, download, statuses = [200] } = route;
    const type = events ? "text/event-stream" : (download ?? "application/json");
    const answer = download ? undefined : (events ?? route.answer ?? z.object({}));
    const success = {
      description:
        type === "text/event-stream"
          ? "Server-sent events. The schema is that of each one's data."
          : "Success.",
      content: content(type, answer, `${name}Answer`),
    };
    (paths[routeOf(route, (param) => `{${param}}`).path] ??= {})[route.method.toLowerCase()] = {
      operationId: name,
      summary,
      security: [{ token: [route.scope] }],
      parameters: parametersOf(route),
      requestBody: (body ?? upload) && {
        required: true,
        content: content(upload ?? "application/json", body, `${name}Request`),
      },
      responses: {
        ...Object.fromEntries(
          statuses.map((status) => [
            status,
            status === 204 ? { description: "Nothing." } : success,
          ]),
        ),
        default: {
          description: "A failure.",
          content: content("application/json", errorSchema, ""),
        },
      },
    };
  }

  const { schemas: components } = z.toJSONSchema(registry, { ...conversion, uri: pointer });
  for (const schema of Object.values(components)) {
    delete schema.$id;
    delete schema.$schema;
  }
  return {
    openapi: "3.1.0",
    info: { title: "Farhand", version: "1" },
    servers: [{ url: base }],
    paths,
    components: {
      schemas: components,
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
    },
  };
}

function parametersOf({ path, query, headers, takesKey }: Route): object[] {
  const { properties = {}, required = [] } = query ? z.toJSONSchema(query, conversion) : {};
  const text = { type: "string" };
  return [
    ...Array.from(path.matchAll(/:(\w+)/g), ([, name]) => ({
      name,
      in: "path",
      required: true,
      schema: text,
    })),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      in: "query",
      required: required.includes(name),
      schema,
    })),
    ...Object.entries({ ...headers, ...(takesKey && keyHeader) }).map(([name, description]) => ({
      name,
      in: "header",
      description,
      schema: text,
    })),
  ];
}

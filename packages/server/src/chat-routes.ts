import type { Chats } from "@farhand/agent-chat";
import { FarhandError } from "@farhand/core";
import {
  chatDetailSchema,
  chatFilterSchema,
  chatPageSchema,
  type ChatSettingsRequest,
  chatSettingsSchema,
  historyPageSchema,
  listEventSchema,
  streamEventSchema,
} from "@farhand/core/api";
import { chatEventSchema } from "@farhand/core/chat";
import { parseOrThrow } from "@farhand/core/support";
import { z } from "zod";
import { resolveAgent } from "./agents.ts";
import type { AgentCatalog } from "./api-source.ts";
import { idempotencyHeader, idempotentId } from "./idempotency.ts";
import { type Route, route } from "./route.ts";
import type { Caller } from "./tokens.ts";

const seq = z.coerce.number().int().nonnegative();
const limit = z.coerce.number().int().min(1).max(1000).default(100);
const ndjson = "application/x-ndjson";

/** On another machine these would name the caller's files, and be taken for this machine's. */
function refuseForeignPaths({ body, caller }: { body: ChatSettingsRequest; caller: Caller }) {
  if (caller.local || (body.origin ?? body.sourceCwd) === undefined) return body;
  const message =
    "origin and sourceCwd are for callers on the source's own machine. Leave them out, and use cwd.";
  throw new FarhandError("invalid_input", message);
}

export function chatRoutes(chats: Chats, agents: AgentCatalog): Route[] {
  return [
    route("GET /chats", {
      name: "listChats",
      summary: "Lists chats, most recently updated first",
      query: chatFilterSchema.extend({ limit, cursor: z.string().optional() }),
    }).json(chatPageSchema, ({ query }) => chats.list(query)),

    route("POST /chats", {
      name: "createChat",
      summary: "Makes a chat",
      body: chatSettingsSchema,
      headers: idempotencyHeader,
      statuses: [201],
      admit: refuseForeignPaths,
    }).json(chatDetailSchema, async (call) => {
      const agent = await resolveAgent(agents, call.body.agent);
      return chats.get(await chats.add({ ...call.body, ...agent, id: idempotentId(call) }));
    }),

    route("GET /chats/:id", { name: "getChat", summary: "Reads a chat's summary and agent" }).json(
      chatDetailSchema,
      ({ params }) => chats.get(params.id),
    ),

    route("PATCH /chats/:id", {
      name: "updateChat",
      summary: "Changes a chat's agent, model or place",
      body: chatSettingsSchema,
      admit: refuseForeignPaths,
      repeatable: () => true,
    }).json(chatDetailSchema, async ({ params: { id }, body: { agent, ...settings } }) => {
      const resolved = agent === undefined ? {} : await resolveAgent(agents, agent);
      return chats.use(id, () => chats.get(id), { ...settings, ...resolved });
    }),

    route("DELETE /chats/:id", {
      name: "removeChat",
      summary: "Stops and deletes a chat",
      repeatable: () => false,
    }).json(z.object({ warning: z.string().optional() }), ({ params }) => chats.remove(params.id)),

    route("GET /chats/:id/events", {
      name: "readEvents",
      summary: "Reads the log forwards. Only an empty page is the last",
      query: z.object({ after: seq.default(0), limit }),
    }).json(z.object({ events: z.array(chatEventSchema) }), async ({ params, query }) => ({
      events: await chats.readEvents(params.id, query),
    })),

    route("GET /chats/:id/history", {
      name: "readHistory",
      summary: "Reads the log backwards, in whole turns",
      query: z.object({ before: seq.min(1).optional(), limit }),
    }).json(historyPageSchema, ({ params, query }) => chats.history(params.id, query)),

    route("GET /chats/:id/stream", {
      name: "followChat",
      summary: "Streams the stored events after a number, and then everything as it happens",
      query: z.object({ after: seq.default(0) }),
      headers: { "Last-Event-ID": "Takes the place of `after`." },
    }).events(streamEventSchema, ({ params, query, request }, signal) => {
      const last = request.headers.get("last-event-id");
      const after = last ? parseOrThrow(seq, last, "Last-Event-ID") : query.after;
      return chats.follow(params.id, { after, signal });
    }),

    route("GET /changes", {
      name: "followList",
      summary: "Streams each chat's summary when it changes",
    }).events(listEventSchema, (_, signal) => chats.followList(signal)),

    route("GET /chats/:id/export", {
      name: "exportChat",
      summary: "Downloads a whole chat, with its session state and checkpoints",
      scope: "full",
    }).bytes(ndjson, async ({ params }) => ({ pieces: await chats.export(params.id) })),

    route("POST /imports", {
      name: "importChat",
      summary: "Adds an exported chat, under its own id",
      query: z.object({ trusted: z.stringbool().default(false) }),
      upload: ndjson,
      statuses: [201],
    }).json(z.object({ id: z.string() }), async ({ upload, query }) => ({
      id: await chats.import(upload ?? new Blob([]).stream(), query),
    })),
  ];
}

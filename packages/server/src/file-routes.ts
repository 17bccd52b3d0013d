import type { Chats } from "@farhand/agent-chat";
import {
  changesQuerySchema,
  chatDetailSchema,
  chatDiffSchema,
  moveRequestSchema,
  readRequestSchema,
} from "@farhand/core";
import { type Route, route } from "./route.ts";

const anyBytes = "application/octet-stream";

/** A chat's working directory, and its attachments. */
export function fileRoutes(chats: Chats): Route[] {
  return [
    route("POST /chats/:id/move", {
      name: "move",
      summary: "Takes a chat and its files to another worker",
      body: moveRequestSchema,
      repeatable: () => false,
    }).json(chatDetailSchema, async ({ params: { id }, body }) => {
      await chats.use(id, (chat) => chat.move(body));
      return chats.get(id);
    }),

    route("GET /chats/:id/changes", {
      name: "readChanges",
      summary: "Says what changed: in one turn, between two checkpoints, or in the whole chat",
      query: changesQuerySchema,
    }).json(chatDiffSchema, ({ params, query }) => chats.changes(params.id, query)),

    route("GET /chats/:id/file", {
      name: "readFile",
      summary: "Reads a file from the worker or, with status 203, from the last checkpoint",
      scope: "full",
      query: readRequestSchema.pick({ path: true }),
      statuses: [200, 203],
    }).bytes(anyBytes, async ({ params, query }) => {
      const { from, bytes } = await chats.readFile(params.id, query.path);
      return { pieces: bytes, status: from === "worker" ? 200 : 203 };
    }),

    route("GET /chats/:id/attachments/:attachmentId", {
      name: "readAttachment",
      summary: "Reads a file that came with a prompt",
    }).bytes(anyBytes, async ({ params }) => ({
      pieces: [await chats.readAttachment(params.id, params.attachmentId)],
    })),
  ];
}

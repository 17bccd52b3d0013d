import type { Chats } from "@farhand/agent-chat";
import { changesQuerySchema, chatDetailSchema, moveRequestSchema } from "@farhand/core/api";
import {
  chatDiffSchema,
  readRequestSchema,
  recoveredSchema,
  recoverRequestSchema,
  saveSchema,
} from "@farhand/core/workdirs";
import { z } from "zod";
import { type Route, route } from "./route.ts";

const anyBytes = "application/octet-stream";
/** Without a worker, the source. */
const machineSchema = z.strictObject({ worker: z.string().optional() });

/** A chat's working directory and its attachments, and the saves that its moves make. */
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

    route("GET /saves", {
      name: "listSaves",
      summary:
        "Lists what moves have replaced in the user's directories, on a worker or the source",
      scope: "full",
      query: machineSchema,
    }).json(z.object({ saves: z.array(saveSchema) }), async ({ query }) => ({
      saves: await chats.saves.list(query),
    })),

    route("POST /saves/:saveId/recover", {
      name: "recover",
      summary:
        "Puts a save back: in its directory if that is untouched, and otherwise in a new one",
      body: machineSchema.extend({ into: recoverRequestSchema.shape.into }),
    }).json(recoveredSchema, ({ params, body }) => chats.saves.recover(params.saveId, body)),

    route("DELETE /saves/:saveId", {
      name: "discardSave",
      summary: "Deletes a save",
      query: machineSchema,
    }).done(({ params, query }) => chats.saves.discard(params.saveId, query)),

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

import type { Chats } from "@farhand/agent-chat";
import { FarhandError } from "@farhand/core";
import {
  type PromptRequest,
  promptRequestSchema,
  queuedPromptSchema,
  queueEditSchema,
} from "@farhand/core/api";
import { approvalAnswerSchema, approvalModeSchema } from "@farhand/core/chat";
import { z } from "zod";
import { idempotencyHeader, idempotentId } from "./idempotency.ts";
import { type Route, route } from "./route.ts";

/** False if it had been answered already, or is no longer open. */
const countedSchema = z.object({ counted: z.boolean() });

export function turnRoutes(chats: Chats): Route[] {
  return [
    route("POST /chats/:id/turns", {
      name: "send",
      summary: "Stores a prompt, which runs now or after those ahead of it",
      body: promptRequestSchema,
      headers: idempotencyHeader,
      statuses: [201],
      // With an id, it can be sent again to the chat's next owner.
      admit: (call) => ({ id: idempotentId(call) ?? crypto.randomUUID(), ...call.body }),
      repeatable: () => true,
    }).json(z.object({ id: z.string(), seq: z.int() }), ({ params, body }) =>
      send(chats, params.id, body),
    ),

    route("POST /chats/:id/abort", {
      name: "abort",
      summary: "Stops a turn, by default the current one, and answers once it has ended",
      query: z.object({ turn: z.string().optional() }),
      repeatable: ({ query }) => query.turn !== undefined,
    }).done(({ params, query }) => chats.use(params.id, (chat) => chat.abort(query.turn))),

    route("POST /chats/:id/tighten", {
      name: "tighten",
      summary:
        "Lets the running and queued turns of a chat and its children approve no more than this",
      body: z.strictObject({ approve: approvalModeSchema }),
      repeatable: () => true,
    }).done(({ params, body }) => chats.tighten(params.id, body.approve)),

    route("POST /chats/:id/approvals/:requestId", {
      name: "answer",
      summary: "Answers an approval. Only the first answer counts",
      body: approvalAnswerSchema,
      repeatable: () => true,
    }).json(countedSchema, async ({ params: { id, requestId }, body }) => ({
      counted: await chats.use(id, (chat) => chat.answer(requestId, body)),
    })),

    route("POST /chats/:id/questions/:callId", {
      name: "reply",
      summary: "Answers the model's question. Only the first reply counts",
      body: z.strictObject({ text: z.string() }),
      repeatable: () => true,
    }).json(countedSchema, async ({ params: { id, callId }, body }) => ({
      counted: await chats.use(id, (chat) => chat.reply(callId, body.text)),
    })),

    route("GET /chats/:id/queue", {
      name: "readQueue",
      summary: "Lists the prompts that wait",
    }).json(z.object({ queue: z.array(queuedPromptSchema) }), async ({ params }) => ({
      queue: await chats.queue(params.id),
    })),

    route("PATCH /chats/:id/queue/:turnId", {
      name: "editQueued",
      summary: "Changes a waiting prompt, or moves it to the front",
      body: queueEditSchema,
      repeatable: () => true,
    }).done(({ params: { id, turnId }, body }) =>
      chats.use(id, (chat) => chat.editQueued(turnId, body)),
    ),

    route("DELETE /chats/:id/queue/:turnId", {
      name: "removeQueued",
      summary: "Takes a prompt off the queue",
      repeatable: () => false,
    }).done(({ params: { id, turnId } }) => chats.use(id, (chat) => chat.removeQueued(turnId))),
  ];
}

async function send(chats: Chats, chatId: string, request: PromptRequest) {
  const { text, steer, approve = steer ? undefined : "none", questions = false, ...rest } = request;
  if (steer && (rest.attachments ?? rest.outputSchema ?? rest.plan ?? rest.compact ?? rest.loan)) {
    throw new FarhandError("invalid_input", "A steering message is text alone.");
  }
  const attachments = rest.attachments?.map((file) => ({
    ...file,
    data: Buffer.from(file.data, "base64"),
  }));
  const options = { ...rest, approve, questions, attachments };
  const { id, seq } = await chats.use(chatId, (chat) =>
    steer ? chat.steer(text, options) : chat.send(text, options),
  );
  return { id, seq };
}

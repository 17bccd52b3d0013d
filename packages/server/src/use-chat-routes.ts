import type { Chats } from "@farhand/agent-chat";
import { FarhandError, hasCode } from "@farhand/core";
import { chatSettingsSchema } from "@farhand/core/api";
import { approvalModeSchema } from "@farhand/core/chat";
import { z } from "zod";
import { resolveAgent } from "./agents.ts";
import type { AgentCatalog } from "./api-source.ts";
import { shortHash } from "./idempotency.ts";
import { type Call, type Route, route } from "./route.ts";
import type { TurnToStream } from "./ui-stream.ts";

/** Posts to another route, as the same caller, so that the command reaches the chat's owner. */
export type Post = (call: Call, path: string, body?: object) => Promise<unknown>;

const partSchema = z.looseObject({
  type: z.string(),
  text: z.string().optional(),
  url: z.string().optional(),
  filename: z.string().optional(),
  mediaType: z.string().optional(),
  state: z.string().optional(),
  approval: z
    .looseObject({
      id: z.string(),
      approved: z.boolean().optional(),
      reason: z.string().optional(),
    })
    .optional(),
});
const messageSchema = z.looseObject({
  id: z.string(),
  role: z.string(),
  parts: z.array(partSchema),
});
type Message = z.infer<typeof messageSchema>;

const requestSchema = z.object({
  id: z.string(),
  /** Only the last counts. The chat's log is the history. */
  messages: z.array(messageSchema).min(1),
  trigger: z.string().optional(),
  messageId: z.string().optional(),
  approve: approvalModeSchema.default("ask"),
  /** For a chat that does not exist yet. */
  chat: chatSettingsSchema.omit({ origin: true, sourceCwd: true }).default({}),
});

const uiStream = { type: "text/event-stream" };
const chatPath = (id: string, rest: string) => `/chats/${encodeURIComponent(id)}/${rest}`;

/** What the Vercel AI SDK's `useChat` calls. */
export function useChatRoutes(chats: Chats, agents: AgentCatalog, post: Post): Route[] {
  const find = (id: string) =>
    chats.get(id).catch((error: unknown) => {
      if (!hasCode(error, "not_found")) throw error;
      return undefined;
    });

  async function respond({ caller, request }: Call, turn: TurnToStream): Promise<Response> {
    const { streamTurn } = await import("./ui-stream.ts");
    return streamTurn(chats, turn, (end) =>
      caller.whileValid(AbortSignal.any([end, request.signal])),
    );
  }

  async function send(
    call: Call<string, unknown, z.infer<typeof requestSchema>>,
    message: Message,
  ) {
    const { id: chatId, chat, approve } = call.body;
    const text = message.parts
      .flatMap((part) => (part.type === "text" ? (part.text ?? []) : []))
      .join("\n");
    const attachments = message.parts.filter(({ type }) => type === "file").map(toAttachment);
    if (!(await find(chatId)))
      await chats.add({ ...chat, ...(await resolveAgent(agents, chat.agent)), id: chatId });
    const prompt = {
      id: shortHash([message.id, text]),
      text: text || attachments.map(({ name }) => name).join("\n"),
      attachments,
      approve,
    };
    const { id, seq } = (await post(call, chatPath(chatId, "turns"), prompt)) as {
      id: string;
      seq: number;
    };
    return { chatId, turnId: id, seq };
  }

  async function answer(call: Call, chatId: string, { id: turnId, parts }: Message) {
    const { events } = await chats.history(chatId, { limit: 1 });
    const ofTurn = events.filter((event) => event.turnId === turnId);
    const approvals = new Map(
      parts.flatMap(({ approval }) => (approval ? [[approval.id, approval]] : [])),
    );
    const paused = ofTurn
      .filter((event) => event.type === "approval.requested")
      .findLast(({ requestId }) => approvals.has(requestId));
    const { approved, reason: feedback } = approvals.get(paused?.requestId ?? "") ?? {};
    if (!ofTurn[0] || !paused || approved === undefined) {
      const message =
        "The last message must be the user's, or answer an approval of the chat's latest turn.";
      throw new FarhandError("invalid_input", message);
    }
    const { requestId } = paused;
    await post(call, chatPath(chatId, `approvals/${encodeURIComponent(requestId)}`), {
      approved,
      feedback,
    });
    return { chatId, turnId, seq: ofTurn[0].seq, pausedAt: requestId };
  }

  return [
    route("POST /use-chat", {
      name: "useChat",
      summary: "Sends a prompt or an approval's answer, and streams the turn as UI message chunks",
      body: requestSchema,
    }).answering(uiStream, async (call) => {
      const { id, messages, trigger, messageId } = call.body;
      const last = messages.at(-1);
      if (!last || trigger === "regenerate-message" || (last.role === "user" && messageId)) {
        const message =
          "A turn may have changed files, so it cannot be regenerated or edited. Send a new message.";
        throw new FarhandError("unsupported", message);
      }
      return respond(
        call,
        await (last.role === "user" ? send(call, last) : answer(call, id, last)),
      );
    }),

    route("GET /use-chat/:id/stream", {
      name: "resumeUseChat",
      summary: "Streams the running turn from its start, as UI message chunks",
      statuses: [200, 204],
    }).answering(uiStream, async (call) => {
      const chat = await find(call.params.id);
      const turnId = chat?.turn?.id ?? chat?.queue[0];
      if (!chat || !turnId) return new Response(null, { status: 204 });
      return respond(call, { chatId: chat.id, turnId, seq: chat.turn?.seq ?? chat.lastSeq });
    }),

    route("GET /use-chat/:id/messages", {
      name: "readUseChat",
      summary: "Reads the latest turns as UI messages",
    }).json(z.object({ messages: z.array(z.unknown()) }), async ({ params: { id } }) => {
      if (!(await find(id))) return { messages: [] };
      const { toMessages } = await import("./ui-stream.ts");
      return { messages: await toMessages((await chats.history(id, { limit: 1000 })).events) };
    }),

    route("POST /use-chat/:id/stop", {
      name: "stopUseChat",
      summary: "Stops the running turn, which closing its stream does not",
    }).done((call) => post(call, chatPath(call.params.id, "abort"))),
  ];
}

/** The source fetches no URL for a caller. */
function toAttachment({ url = "", filename, mediaType = "" }: z.infer<typeof partSchema>) {
  const head = /^data:[^,]*;base64,/.exec(url)?.[0];
  if (!head) throw new FarhandError("invalid_input", "A file must come as a base64 data: URL.");
  return { name: filename || "attachment", mimeType: mediaType, data: url.slice(head.length) };
}

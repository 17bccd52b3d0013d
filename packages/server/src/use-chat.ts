import type { Chats } from "@farhand/agent-chat";
import { type ErrorInfo, FarhandError, fromErrorInfo } from "@farhand/core";
import { operation, schemas } from "@farhand/core/api";
import { ignoring } from "@farhand/core/support";
import { z } from "zod";
import { resolveAgent } from "./agents.ts";
import type { AgentCatalog } from "./api-options.ts";
import { shortHash } from "./idempotency.ts";
import { type AnyCall, type Call, routesOf } from "./route.ts";
import type { Caller } from "./tokens.ts";
import type { TurnToStream } from "./ui-stream.ts";

/** Runs an operation on a chat as `caller`, on whichever source owns the chat. */
type ChatCommand = (
  name: "send" | "answer" | "abort",
  caller: Caller,
  params: Record<string, string>,
  body?: object,
) => Promise<Response>;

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
  approve: schemas.approvalModeSchema.default("ask"),
  /** For a chat that does not exist yet. */
  chat: schemas.newChatSchema.omit({ origin: true, sourceCwd: true, project: true }).default({}),
});

const useChatOperations = {
  useChat: operation("POST /use-chat", {
    summary: "Sends a prompt or an approval's answer, and streams the turn as UI message chunks",
    body: () => requestSchema,
    download: "text/event-stream",
  }),
  resumeUseChat: operation("GET /use-chat/:id/stream", {
    summary: "Streams the running turn from its start, as UI message chunks",
    download: "text/event-stream",
    statuses: [200, 204],
  }),
  readUseChat: operation("GET /use-chat/:id/messages", {
    summary: "Reads the latest turns as UI messages",
    answer: () => z.object({ messages: z.array(z.unknown()) }),
  }),
  stopUseChat: operation("POST /use-chat/:id/stop", {
    summary: "Stops the running turn, which closing its stream does not",
  }),
};

/** What the Vercel AI SDK's `useChat` calls. Farhand's own client has no methods for these. */
export function useChatRoutes(chats: Chats, agents: AgentCatalog, command: ChatCommand) {
  const find = (id: string) => chats.get(id).catch(ignoring("not_found"));

  async function stream({ caller, request }: AnyCall, turn: TurnToStream): Promise<Response> {
    const { streamTurn } = await import("./ui-stream.ts");
    return streamTurn(chats, turn, (end) =>
      caller.whileValid(AbortSignal.any([end, request.signal])),
    );
  }

  async function send({ caller, body }: Call<typeof useChatOperations.useChat>, message: Message) {
    const { id: chatId, chat, approve } = body;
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
    const response = await command("send", caller, { id: chatId }, prompt);
    const { id, seq } = await resultOf<{ id: string; seq: number }>(response);
    return { chatId, turnId: id, seq };
  }

  async function answer({ caller }: AnyCall, chatId: string, { id: turnId, parts }: Message) {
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
    await resultOf(
      await command("answer", caller, { id: chatId, requestId }, { approved, feedback }),
    );
    return { chatId, turnId, seq: ofTurn[0].seq, pausedAt: requestId };
  }

  return routesOf(useChatOperations, {
    async useChat(call) {
      const { id, messages, trigger, messageId } = call.body;
      const last = messages.at(-1);
      if (!last || trigger === "regenerate-message" || (last.role === "user" && messageId)) {
        const message =
          "A turn may have changed files, so it cannot be regenerated or edited. Send a new message.";
        throw new FarhandError("unsupported", message);
      }
      return stream(call, await (last.role === "user" ? send(call, last) : answer(call, id, last)));
    },
    async resumeUseChat(call) {
      const chat = await find(call.params.id);
      const turnId = chat?.turn?.id ?? chat?.queue[0];
      if (!chat || !turnId) return new Response(null, { status: 204 });
      return stream(call, { chatId: chat.id, turnId, seq: chat.turn?.seq ?? chat.lastSeq });
    },
    async readUseChat({ params: { id } }) {
      if (!(await find(id))) return { messages: [] };
      const { toMessages } = await import("./ui-stream.ts");
      return { messages: await toMessages((await chats.history(id, { limit: 1000 })).events) };
    },
    stopUseChat: async ({ caller, params }) => resultOf(await command("abort", caller, params)),
  });
}

async function resultOf<T>(response: Response): Promise<T> {
  const answer = (await response.json()) as T & { error?: ErrorInfo };
  if (answer.error) throw fromErrorInfo(answer.error);
  return answer;
}

/** The source fetches no URL for a caller. */
function toAttachment({ url = "", filename, mediaType = "" }: z.infer<typeof partSchema>) {
  const head = /^data:[^,]*;base64,/.exec(url)?.[0];
  if (!head) throw new FarhandError("invalid_input", "A file must come as a base64 data: URL.");
  return { name: filename || "attachment", mimeType: mediaType, data: url.slice(head.length) };
}

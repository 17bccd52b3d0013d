import type { Chats } from "@farhand/agent-chat";
import { FarhandError } from "@farhand/core";
import {
  chatOperations,
  type NewChatRequest,
  type PromptRequest,
  schemas,
} from "@farhand/core/api";
import { parseOrThrow } from "@farhand/core/support";
import { resolveAgent } from "./agents.ts";
import type { AgentCatalog } from "./api-options.ts";
import { idempotentId } from "./idempotency.ts";
import { download } from "./responses.ts";
import { routesOf } from "./route.ts";
import type { Caller } from "./tokens.ts";

export function chatRoutes(chats: Chats, agents: AgentCatalog) {
  return routesOf(
    chatOperations,
    {
      chatPage: ({ query }) => chats.list(query),
      async createChat(call) {
        const agent = await resolveAgent(agents, call.body.agent);
        return chats.get(await chats.add({ ...call.body, ...agent, id: idempotentId(call) }));
      },
      getChat: ({ params }) => chats.get(params.id),
      async updateChat({ params: { id }, body: { agent, ...settings } }) {
        const resolved = agent === undefined ? {} : await resolveAgent(agents, agent);
        return chats.use(id, () => chats.get(id), { ...settings, ...resolved });
      },
      removeChat: ({ params, query }) => chats.remove(params.id, query),

      readEvents: async ({ params, query }) => ({
        events: await chats.readEvents(params.id, query),
      }),
      historyPage: ({ params, query }) => chats.history(params.id, query),
      follow({ params, query, request }, signal) {
        const last = request.headers.get("last-event-id");
        const after = last ? parseOrThrow(schemas.eventNumber, last, "Last-Event-ID") : query.after;
        return chats.follow(params.id, { after, signal });
      },
      followList: (_, signal) => chats.followList(signal),

      exportChat: async (call) => download(call, await chats.export(call.params.id)),
      importChat: async ({ upload, query }) => ({ id: await chats.import(upload, query) }),

      send: ({ params, body }) => send(chats, params.id, body),
      abort: ({ params, query }) => chats.use(params.id, (chat) => chat.abort(query.turn)),
      tighten: ({ params, body }) => chats.tighten(params.id, body.approve),
      answer: async ({ params: { id, requestId }, body }) => ({
        counted: await chats.use(id, (chat) => chat.answer(requestId, body)),
      }),
      reply: async ({ params: { id, callId }, body }) => ({
        counted: await chats.use(id, (chat) => chat.reply(callId, body.text)),
      }),

      queue: async ({ params }) => ({ queue: await chats.queue(params.id) }),
      editQueued: ({ params: { id, turnId }, body }) =>
        chats.use(id, (chat) => chat.editQueued(turnId, body)),
      removeQueued: ({ params: { id, turnId } }) =>
        chats.use(id, (chat) => chat.removeQueued(turnId)),

      async move({ params: { id }, body }) {
        await chats.use(id, (chat) => chat.move(body));
        return chats.get(id);
      },
      changes: ({ params, query }) => chats.changes(params.id, query),
      async downloadFile(call) {
        const { from, bytes } = await chats.readFile(call.params.id, call.query.path);
        return download(call, bytes, from === "worker" ? 200 : 203);
      },
      readAttachment: async (call) =>
        download(call, [await chats.readAttachment(call.params.id, call.params.attachmentId)]),
    },
    {
      createChat: refuseForeignPaths,
      updateChat: refuseForeignPaths,
      // A prompt that has an id can be sent again to the chat's next owner.
      send: (call) => ({ id: idempotentId(call) ?? crypto.randomUUID(), ...call.body }),
    },
  );
}

/** A caller on another machine means its own files by these paths, but the source would read its own. */
function refuseForeignPaths({ body, caller }: { body: NewChatRequest; caller: Caller }) {
  const namesProject = typeof body.project === "string";
  if (caller.local || (!namesProject && (body.origin ?? body.sourceCwd) === undefined)) return body;
  const message = namesProject
    ? "A path as the project is for callers on the source's own machine. Upload a capture, or ask for one of the source's disk with POST /captures."
    : "origin and sourceCwd are for callers on the source's own machine. Leave them out, and use cwd.";
  throw new FarhandError("invalid_input", message);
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

import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { type Json, messageOf } from "@farhand/core";
import { z } from "zod";

const partSchema = z.looseObject({ text: z.string().optional() });

const bodySchema = z.looseObject({
  model: z.string(),
  stream: z.boolean().optional(),
  messages: z.array(
    z.looseObject({
      role: z.string(),
      content: z.union([z.string(), z.array(partSchema)]).nullish(),
      tool_call_id: z.string().optional(),
      tool_calls: z.array(z.looseObject({ id: z.string() })).optional(),
    }),
  ),
  tools: z
    .array(z.looseObject({ function: z.looseObject({ name: z.string() }).optional() }))
    .default([]),
});

/** A chat-completions request, with the parts that scripts usually look at. */
export interface ModelRequest {
  body: z.infer<typeof bodySchema>;
  headers: IncomingHttpHeaders;
  /** Every message, with its content as plain text. */
  messages: { role: string; text: string }[];
  /** The same, without the system prompt and the reminders that the runtime sends as the user. */
  conversation: { role: string; text: string }[];
  /** The last user message, with whatever the runtime put around it. */
  prompt: string;
  /** The results of the tools that were called since that message. */
  toolResults: string[];
  /** Aborts when the caller hangs up. */
  signal: AbortSignal;
}

export interface ModelReply {
  /** Each piece is one delta. If the iterable throws, the connection is cut there. */
  text?: string | Iterable<string> | AsyncIterable<string>;
  reasoning?: string;
  /** Sent in OpenAI's `refusal` field, which is how a model declines to answer. */
  refusal?: string;
  /** The model that it claims to be. Default: the one asked for. */
  model?: string;
  /** False leaves the token counts out. */
  usage?: false;
  toolCalls?: { name: string; input?: Json; id?: string }[];
  /** Why it stops, such as `length` or `content_filter`. Default: it has finished. */
  finishReason?: string;
  /** Answers with this HTTP error instead. */
  error?: { status: number; message: string };
}

type Reply = ModelReply | string;
export type ModelScript = (request: ModelRequest) => Reply | Promise<Reply>;

export interface ScriptedModel extends AsyncDisposable {
  /** The `endpoint` for an agent's connection. */
  readonly url: string;
  /** Every request so far. */
  readonly requests: ModelRequest[];
  /** Each of these answers one request, in order, ahead of the standing script. */
  enqueue(...replies: (Reply | ModelScript)[]): void;
  /** Forgets the requests so far, and the replies that are still queued. */
  reset(): void;
  close(): Promise<void>;
}

/** An OpenAI-compatible model on loopback that says what it is told to. */
export async function startScriptedModel(script?: ModelScript): Promise<ScriptedModel> {
  const requests: ModelRequest[] = [];
  const queue: (Reply | ModelScript)[] = [];
  const unscripted: Reply = { error: { status: 400, message: "The script has no reply left." } };
  let calls = 0;
  const callId = () => `call_${++calls}`;

  const server = createServer((incoming, response) => {
    const hangUp = new AbortController();
    response.on("close", () => hangUp.abort());
    const answer = async () => {
      const body = bodySchema.parse(await json(incoming));
      const request = { ...digest(body), body, headers: incoming.headers, signal: hangUp.signal };
      requests.push(request);
      const next = queue.shift() ?? script ?? unscripted;
      const reply = typeof next === "function" ? await next(request) : next;
      await respond(response, request, typeof reply === "string" ? { text: reply } : reply, callId);
    };
    answer().catch((error: unknown) => {
      if (response.headersSent) response.socket?.end();
      else refuse(response, 400, `The script failed: ${messageOf(error)}`);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const close = async () => {
    server.close().closeAllConnections();
    await once(server, "close");
  };
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    enqueue: (...replies) => void queue.push(...replies),
    reset: () => void (queue.length = requests.length = 0),
    close,
    [Symbol.asyncDispose]: close,
  };
}

function digest(body: ModelRequest["body"]) {
  const messages = body.messages.map(({ role, content }) => ({
    role,
    text: Array.isArray(content) ? content.map(({ text }) => text).join("") : (content ?? ""),
  }));
  const reminder = /^<system_reminder>.*<\/system_reminder>\s*$/s;
  const conversation = messages.filter(
    ({ role, text }) => role !== "system" && !reminder.test(text),
  );
  const asked = conversation.findLastIndex(({ role }) => role === "user");
  const results = conversation.slice(asked + 1).filter(({ role }) => role === "tool");
  return {
    messages,
    conversation,
    prompt: conversation[asked]?.text ?? "",
    toolResults: results.map(({ text }) => text),
  };
}

function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify({ error: { message } }));
}

async function respond(
  response: ServerResponse,
  request: ModelRequest,
  reply: ModelReply,
  nextCallId: () => string,
): Promise<void> {
  if (reply.error) return refuse(response, reply.error.status, reply.error.message);
  const { stream } = request.body;
  const { model = request.body.model, refusal } = reply;
  const head = { id: `chatcmpl-${crypto.randomUUID()}`, created: 0, model };
  const tool_calls = reply.toolCalls?.map(({ id, name, input = {} }, index) => ({
    index,
    id: id ?? nextCallId(),
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  const finish_reason = reply.finishReason ?? (tool_calls ? "tool_calls" : "stop");
  const pieces = typeof reply.text === "string" ? [reply.text] : (reply.text ?? []);
  // One token for each message read and each piece written.
  const usage = (written: number) =>
    reply.usage === false
      ? undefined
      : {
          prompt_tokens: request.messages.length,
          completion_tokens: written,
          total_tokens: request.messages.length + written,
        };

  if (!stream) {
    const all = await Array.fromAsync(pieces);
    const message = { role: "assistant", content: all.join(""), refusal, tool_calls };
    const choices = [{ index: 0, message, finish_reason }];
    response.writeHead(200, { "content-type": "application/json" });
    response.end(
      JSON.stringify({ ...head, object: "chat.completion", choices, usage: usage(all.length) }),
    );
    return;
  }

  const send = (choice: object, rest?: object) => {
    const choices = [{ index: 0, ...choice }];
    const chunk = { ...head, object: "chat.completion.chunk", choices, ...rest };
    response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  };
  response.writeHead(200, { "content-type": "text/event-stream" });
  send({ delta: { role: "assistant", reasoning_content: reply.reasoning, refusal } });
  let written = 0;
  for await (const content of pieces) {
    if (request.signal.aborted) return;
    send({ delta: { content } });
    written++;
  }
  if (tool_calls) send({ delta: { tool_calls } });
  send({ delta: {}, finish_reason }, { usage: usage(written) });
  response.end("data: [DONE]\n\n");
}

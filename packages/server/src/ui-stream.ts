import type { Chats } from "@farhand/agent-chat";
import { type ChatEvent, messageOf, type StreamEvent } from "@farhand/core";
import { openAsks } from "@farhand/core/chat";
import { keepAliveMs } from "@farhand/core/support";
import {
  createUIMessageStreamResponse,
  readUIMessageStream,
  type UIMessage,
  type UIMessageChunk,
} from "ai";
import { UiChunks } from "./ui-chunks.ts";

/** This module is imported on first use, since it loads the large `ai` package. */

export interface TurnToStream {
  chatId: string;
  turnId: string;
  /** The number of its first event. */
  seq: number;
  /** The approval at which the caller's last stream ended. It has everything up to there. */
  pausedAt?: string;
}

export async function streamTurn(
  chats: Chats,
  turn: TurnToStream,
  until: (end: AbortSignal) => AbortSignal,
): Promise<Response> {
  const { chatId, turnId, seq } = turn;
  const { events: latest } = await chats.history(chatId, { limit: 1 });
  const end = new AbortController();
  const chunks = (async function* (): AsyncGenerator<UIMessageChunk> {
    try {
      const events = await chats.follow(chatId, { after: seq - 1, signal: until(end.signal) });
      yield { type: "start", messageId: turnId };
      yield* chunksOf(events, turn, latest);
    } catch (error) {
      yield { type: "error", errorText: messageOf(error) };
    } finally {
      end.abort();
    }
  })();
  // Not `createUIMessageStream`, which queues without bound for a slow reader.
  const stream = new ReadableStream<UIMessageChunk>({
    async pull(out) {
      const { done, value } = await chunks.next();
      if (done) out.close();
      else out.enqueue(value);
    },
    async cancel() {
      end.abort();
      await chunks.return(undefined);
    },
  });
  // Proxies give up on a silent response, as one is while a long command runs.
  return createUIMessageStreamResponse({ stream, keepAliveMs });
}

async function* chunksOf(
  events: AsyncIterable<StreamEvent>,
  { turnId, pausedAt }: TurnToStream,
  latest: ChatEvent[],
): AsyncGenerator<UIMessageChunk> {
  const chunks = new UiChunks();
  const stillOpen = latest.reduce(openAsks, []);
  const known = latest.at(-1)?.seq ?? 0;
  let asks = false;
  for await (const event of events) {
    if (event.turnId !== turnId) continue;
    const made = chunks.of(event);
    if (event.type === "turn.started") asks = event.approve === "ask";
    if (pausedAt === undefined || event.type === "turn.ended") yield* made;
    if (event.type === "turn.ended") return;
    if (event.type !== "approval.requested") continue;
    if (pausedAt !== undefined) {
      if (event.requestId === pausedAt) pausedAt = undefined;
    } else if (asks && (event.seq > known || stillOpen.some(({ seq }) => seq === event.seq))) {
      return yield* chunks.pauseAt(event);
    }
  }
}

/** Each turn's prompt and, once it has ended, its answer. A resumed stream brings an open turn's. */
export async function toMessages(events: ChatEvent[]): Promise<UIMessage[]> {
  const messages: UIMessage[] = [];
  for (const [id = "", ofTurn] of Map.groupBy(events, ({ turnId }) => turnId)) {
    const prompt = ofTurn.find((event) => event.type === "turn.started");
    if (!prompt || prompt.compact) continue;
    messages.push({
      id: `${id}-prompt`,
      role: "user",
      parts: [{ type: "text", text: prompt.text }],
    });
    if (!ofTurn.some(({ type }) => type === "turn.ended")) continue;
    const chunks = new UiChunks();
    const stream = ReadableStream.from(ofTurn.flatMap((event) => chunks.of(event)));
    let message: UIMessage = { id, role: "assistant", parts: [] };
    for await (const sofar of readUIMessageStream({ message, stream })) message = sofar;
    messages.push(message);
  }
  return messages;
}

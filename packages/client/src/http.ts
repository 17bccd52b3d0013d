import { createParser, type EventSourceMessage } from "eventsource-parser";

export type Body = AsyncIterable<Uint8Array>;

/** As much of `fetch` as the client needs. */
export type Fetch = (
  url: string,
  init: {
    method?: string;
    headers: Record<string, string>;
    body?: string | Body;
    signal?: AbortSignal;
    duplex: "half";
  },
) => Promise<{ status: number; body: Body | null }>;

async function* textOf(body: Body): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  for await (const chunk of body) yield decoder.decode(chunk, { stream: true });
}

export async function readJson<T>(body: Body): Promise<T> {
  return JSON.parse((await Array.fromAsync(textOf(body))).join("")) as T;
}

export async function* messagesOf(body: Body): AsyncGenerator<EventSourceMessage> {
  const messages: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (message) => messages.push(message) });
  for await (const text of textOf(body)) {
    parser.feed(text);
    yield* messages.splice(0);
  }
}

import type { ChatEvent, Store } from "@farhand/core";
import type { ChatOverview, HistoryPage } from "@farhand/core/api";
import { readEvent } from "@farhand/core/store";
import { type ChatState, noSuchChat } from "../log/state.ts";

type Log = Pick<Store, "readEvents">;

/** A page grows past its `limit` to reach the start of a turn, but not past these. */
const most = { events: 2000, characters: 4 * 1024 * 1024 };
/** The store reads forwards only, so a page is gathered in steps of this many events. */
const step = 50;

/** The events before number `before`: about `limit` of them, and all from number `atLeastFrom`. */
export async function readBackwards(
  log: Log,
  id: string,
  { before, limit, atLeastFrom = before }: { before: number; limit: number; atLeastFrom?: number },
): Promise<HistoryPage> {
  const newestFirst: ChatEvent[] = [];
  let characters = 0;
  /** How many of them make whole turns. */
  let whole = 0;
  for await (const event of backwards(log, id, before)) {
    newestFirst.push(event);
    characters += JSON.stringify(event).length;
    if (event.seq > atLeastFrom) continue;
    // What comes before the first prompt is not worth a page of its own.
    const isStart = event.seq === 1 || (event.type === "turn.started" && event.seq > step / 5);
    if (isStart) whole = newestFirst.length;
    const isFull = newestFirst.length >= most.events || characters >= most.characters;
    if (isFull || whole >= limit) break;
  }
  const events = newestFirst.slice(0, whole || undefined).reverse();
  const first = events[0]?.seq ?? 1;
  return { events, before: first > 1 ? first : undefined };
}

async function* backwards(log: Log, id: string, before: number): AsyncGenerator<ChatEvent> {
  for (let last = before - 1; last > 0; last -= step) {
    const events: ChatEvent[] = [];
    for (let after = Math.max(0, last - step); after < last;) {
      const page = await log.readEvents(id, { after, limit: last - after });
      if (page.length === 0) throw noSuchChat(id);
      events.push(...page);
      after += page.length;
    }
    yield* events.reverse();
  }
}

export async function readOverview(
  log: Log,
  id: string,
  { planSeq, todosSeq, usage, queue }: ChatState,
): Promise<Omit<ChatOverview, "chat">> {
  const at = <T extends ChatEvent["type"]>(seq: number, type: T) => readEvent(log, id, seq, type);
  return {
    plan: planSeq ? ((await at(planSeq, "plan.changed")).text ?? undefined) : undefined,
    todos: todosSeq ? (await at(todosSeq, "todos.changed")).todos : undefined,
    usage,
    queue: await Promise.all(
      queue.map(async (turn) => ({ id: turn.id, text: (await at(turn.seq, "turn.queued")).text })),
    ),
  };
}

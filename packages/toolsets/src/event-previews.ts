import type { Chats } from "@farhand/agent-chat";
import { callOutcome, type ChatEvent, FarhandError } from "@farhand/core";
import { shorten } from "@farhand/core/support";
import { z } from "zod";
import { toolsetLimits } from "./limits.ts";
import { eventsOf } from "./stored-chats.ts";

const typeSchema = z.enum(["user", "assistant", "tool_call", "tool_result", "diagnostic"]);

export const previewQuerySchema = z.object({
  /** Events share a millisecond, so a time cannot end a page. */
  after_timestamp: z
    .string()
    .optional()
    .describe("An ISO time, or the next_cursor of the page before."),
  event_types: z.array(typeSchema).optional(),
  search: z.string().max(1000).optional().describe("Text to find, in any letter case."),
  limit: z.int().min(1).max(200).default(20),
});

/** Undefined for an event that means nothing to another agent. */
export function previewOf(event: ChatEvent, entry = entryOf(event)) {
  return (
    entry && {
      type: entry.type,
      timestamp: new Date(event.at).toISOString(),
      preview: shorten(entry.text, toolsetLimits.previewLength),
      ...("callId" in event && { call_id: event.callId }),
    }
  );
}

/** The first matches, oldest first. `total_matching` counts them with all the later ones. */
export async function readPreviews(
  chats: Chats,
  id: string,
  { after_timestamp: after, event_types: types, search, limit }: z.infer<typeof previewQuerySchema>,
  signal: AbortSignal,
) {
  const { seq, time } = startOf(after);
  const wanted = search?.toLowerCase();
  const events: ReturnType<typeof previewOf>[] = [];
  let total = 0;
  let lastShown = seq;
  const range = { after: seq, last: (await chats.get(id)).lastSeq };
  for await (const event of eventsOf(chats, id, range, signal)) {
    const entry = event.at > time ? entryOf(event) : undefined;
    if (!entry || (types?.length && !types.includes(entry.type))) continue;
    if (wanted && !entry.text.toLowerCase().includes(wanted)) continue;
    if (++total > limit) continue;
    events.push(previewOf(event, entry));
    lastShown = event.seq;
  }
  const next_cursor = total > limit ? `event:${lastShown}` : null;
  return { events, total_matching: total, next_cursor };
}

function startOf(after: string | undefined): { seq: number; time: number } {
  const cursor = /^event:(\d{1,15})$/.exec(after ?? "event:0");
  if (cursor) return { seq: Number(cursor[1]), time: -Infinity };
  const time = /^\d{4}-\d\d-\d\d/.test(after ?? "") ? Date.parse(after ?? "") : Number.NaN;
  if (!Number.isNaN(time)) return { seq: 0, time };
  throw new FarhandError("invalid_input", "after_timestamp must be an ISO time or a next_cursor.");
}

function entryOf(event: ChatEvent): { type: z.infer<typeof typeSchema>; text: string } | undefined {
  const diagnostic = (text: string) => ({ type: "diagnostic", text }) as const;
  switch (event.type) {
    case "turn.started":
    case "turn.steered":
      return { type: "user", text: event.text };
    case "message.completed":
      return event.kind === "text" ? { type: "assistant", text: event.text } : undefined;
    case "tool.started":
      return { type: "tool_call", text: `${event.name} ${JSON.stringify(event.input)}` };
    case "tool.ended": {
      const { tone, text } = callOutcome({ result: event });
      return {
        type: "tool_result",
        text: tone === "good" ? event.output : `${text}: ${event.output}`,
      };
    }
    case "tool.backgrounded":
      return diagnostic("The call runs on in the background. Its result comes later.");
    case "notice":
      return diagnostic(`${event.level}: ${event.text}`);
    case "approval.requested":
      return diagnostic(`Approval requested: ${event.subject}`);
    case "question.asked":
      return diagnostic(`Question for the user: ${event.question}`);
    case "approval.answered":
      return diagnostic(event.approved ? "Approved." : `Denied. ${event.feedback ?? ""}`.trim());
    case "turn.ended":
      if (event.status === "completed") return undefined;
      return diagnostic(`The turn ended as ${event.status}. ${event.error?.message ?? ""}`.trim());
    default:
      return undefined;
  }
}

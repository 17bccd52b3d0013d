import { buffer } from "node:stream/consumers";
import type { Chats, Owner } from "@farhand/agent-chat";
import { type ErrorInfo, FarhandError, hasCode, messageOf, systemClock } from "@farhand/core";
import { backoffMs, sleep } from "@farhand/core/support";
import type { MiddlewareHandler } from "hono";
import { type Command, epochHeader, type SourceNetwork } from "./source-network.ts";

interface Passing {
  chats: Chats;
  others: SourceNetwork;
  /** Serves the command on this source alone. A refusal is a response, not an exception. */
  here: () => Promise<Response>;
}

/** How one attempt went. After `unsent` the command was not applied, and after `unsure` it may have been. */
type Outcome = { answer: Response } | { unsent: string } | { unsure: string };

const misdirected = 421;
const ownerCheckMs = 1000;
/** How long to wait for an owner that has taken the command and still renews its lease. */
const answerMs = 120_000;

/** Refuses a command that was passed on under a lease that this source no longer holds. */
export function onlyAsOwner(chats: Chats): MiddlewareHandler {
  return async (c, next) => {
    const owners = await chats.ownersOf(c.req.param("id") ?? "");
    const claimed = c.req.header(epochHeader);
    if (owners.some(({ here, epoch }) => here && String(epoch) === claimed)) return next();
    return c.body(null, misdirected);
  };
}

/**
 * Serves a request about a chat here if it can, and otherwise has the chat's owner serve it. The
 * owner never passes it further: only this loop looks for another, or takes the chat over.
 */
export async function serveOrPassOn(
  id: string,
  { repeatable, ...command }: Command & { repeatable: boolean },
  signal: AbortSignal,
  passing: Passing,
): Promise<Response> {
  const deadline = systemClock.now() + passing.others.patienceMs;
  for (let attempt = 0; ; attempt++) {
    const outcome = await tryOnce(id, command, passing, signal, attempt);
    if ("answer" in outcome) return outcome.answer;
    if ("unsure" in outcome && (!repeatable || systemClock.now() > deadline)) {
      const message = `The source that owned chat ${id} gave no answer (${outcome.unsure}). The command may have been applied: look at the chat before you send it again.`;
      throw new FarhandError("link_down", message);
    }
    if ("unsent" in outcome && systemClock.now() > deadline) {
      const message = `The source that owns chat ${id} is alive, but this one cannot reach it (${outcome.unsent}). Sources need the same FARHAND_SECRET, and a route to each other's --listen-sources.`;
      throw new FarhandError("link_down", message);
    }
    await sleep(systemClock, backoffMs(attempt, 20, 500), signal);
  }
}

async function tryOnce(
  id: string,
  command: Command,
  { chats, others, here }: Passing,
  signal: AbortSignal,
  attempt: number,
): Promise<Outcome> {
  const own = await here();
  const refusal = await refusalIn(own);
  if (refusal?.code === "fenced") return { unsure: refusal.message };
  if (refusal?.code !== "conflict") return { answer: own };
  const owner = await chats.ownerOf(id);
  // The chat may have changed hands just now. If the refusal stands, it has another cause.
  if (!owner || owner.here) return attempt === 0 ? { unsent: refusal.message } : { answer: own };
  if (!owner.address) return { answer: own };

  const answered = new AbortController();
  const gone = whenReplaced(id, owner, chats, answered.signal);
  try {
    const limited = AbortSignal.any([signal, gone, AbortSignal.timeout(answerMs)]);
    const reply = await others.send(owner, command, limited);
    const { statusCode: status, headers } = reply;
    const answer = new Response(await buffer(reply), {
      status,
      headers: { "content-type": headers["content-type"] ?? "" },
    });
    if (status === misdirected) return { unsent: "the chat keeps changing hands" };
    const { code, message = "" } = (await refusalIn(answer)) ?? {};
    if (code === "fenced" || code === "closed") return { unsure: message };
    const wasReplaced = code === "conflict" && (await chats.ownerOf(id))?.address !== owner.address;
    return wasReplaced ? { unsent: message } : { answer };
  } catch (error) {
    return hasCode(error, "link_down") ? { unsent: error.message } : { unsure: messageOf(error) };
  } finally {
    answered.abort();
  }
}

/** Aborts once another source has the chat. If the owner lets its lease lapse, that is this one. */
function whenReplaced(id: string, owner: Owner, chats: Chats, until: AbortSignal): AbortSignal {
  const replaced = new AbortController();
  async function watch(): Promise<void> {
    while (!replaced.signal.aborted) {
      await sleep(systemClock, ownerCheckMs, until);
      await chats.use(id, () => {}).catch(() => {});
      const present = await chats.ownerOf(id).catch(() => owner);
      if (present && present.address !== owner.address) replaced.abort();
    }
  }
  watch().catch(() => {});
  return replaced.signal;
}

async function refusalIn(response: Response): Promise<ErrorInfo | undefined> {
  if (response.status !== 409 && response.status !== 503) return undefined;
  return ((await response.clone().json()) as { error: ErrorInfo }).error;
}

import type { KeyObject } from "node:crypto";
import { type FarhandError, hasCode, messageOf } from "@farhand/core";
import { errorFields, onAbort, parseOrThrow, whenAborted } from "@farhand/core/support";
import type { ByteStream } from "../connection/byte-stream.ts";
import type { Context } from "../context.ts";
import { asLinkError } from "../failure.ts";
import { watchSilence } from "../connection/heartbeat.ts";
import { checkToken, createRegistration } from "./hub-credentials.ts";
import { callSchema, challengeSchema, hubRefusalError } from "./hub-protocol.ts";
import { outcomeSchema, purposes } from "./hub-protocol.ts";
import type { Accept } from "../connection/listener.ts";
import { hubsSchema } from "../pairing/names.ts";
import { readPreamble, writeHubLine } from "../connection/preamble.ts";
import { redial } from "../connection/redial.ts";
import { dial, type WebSocketStream } from "../connection/websocket.ts";

/** The hubs that a source takes calls from. They all accept `token`. */
export interface HubAccess {
  urls: readonly string[];
  token: string;
}

export interface Registrant {
  source: string;
  token: string;
  fleetKey: KeyObject;
  context: Context;
  /** Ends the registration. */
  signal: AbortSignal;
  accept: Accept;
}

export function checkHubAccess({ urls, token }: HubAccess): void {
  parseOrThrow(hubsSchema, urls, "The list of hubs");
  checkToken(token);
}

/** Resolves once a hub has taken the source, or else with why none did. Throws if all refuse it. */
export async function registerAt(
  urls: readonly string[],
  who: Registrant,
): Promise<FarhandError | undefined> {
  const attempts = [...new Set(urls)].map(async (url) => {
    const failure = await stayRegistered(url, who);
    if (failure) throw failure;
    return undefined;
  });
  return Promise.any(attempts).catch(({ errors }: { errors: FarhandError[] }) => {
    if (errors.every((error) => hasCode(error, "unauthorized"))) throw errors[0];
    return errors[0];
  });
}

/** Keeps a source registered. Resolves after the first attempt: with why it failed, if it did. */
function stayRegistered(url: string, who: Registrant): Promise<FarhandError | undefined> {
  const { context, signal } = who;
  const first = Promise.withResolvers<FarhandError | undefined>();
  let lastFailure: string | undefined;

  void redial(context, signal, async () => {
    let stream: WebSocketStream | undefined;
    let registered = false;
    const unwatch = onAbort(signal, () => stream?.destroy());
    try {
      stream = await dial(url, context, signal, purposes.register());
      signal.throwIfAborted();
      await register(url, stream, who);
      [registered, lastFailure] = [true, undefined];
      context.logger.info("Registered at a hub.", { url });
      first.resolve(undefined);
      for (;;) {
        const { call } = await readPreamble(stream, callSchema, "hub", "source");
        void answer(url, stream, call, who);
      }
    } catch (cause) {
      const error = asLinkError(cause);
      first.resolve(error);
      if (stream && hasCode(error, "version_mismatch")) await tellVersion(stream, context);
      if (!signal.aborted && error.message !== lastFailure) {
        context.logger.warn("Not registered at a hub.", { url, ...errorFields(error) });
      }
      lastFailure = error.message;
    } finally {
      unwatch();
      stream?.destroy();
    }
    return registered;
  });
  return first.promise;
}

export async function register(
  url: string,
  stream: WebSocketStream,
  who: Omit<Registrant, "signal" | "accept">,
): Promise<void> {
  const stopTimer = stream.limitHandshake(who.context);
  const { challenge } = await readPreamble(stream, challengeSchema, "hub", "source");
  writeHubLine(stream, createRegistration(who.token, who.fleetKey, who.source, challenge));
  const { refused } = await readPreamble(stream, outcomeSchema, "hub", "source");
  if (refused) throw hubRefusalError(refused, url);
  stopTimer();
  watchSilence(stream, who.context, () => stream.ping());
}

/** So that the hub's log also says which side to upgrade. */
async function tellVersion(stream: ByteStream, context: Context): Promise<void> {
  writeHubLine(stream);
  stream.destroySoon(context);
  await whenAborted(stream.lost);
}

/** Each link gets a connection of its own, so that no worker waits behind another. */
async function answer(url: string, own: ByteStream, call: string, who: Registrant): Promise<void> {
  try {
    const stream = await dial(url, who.context, own.lost, purposes.answer(call));
    who.accept(stream, () => writeHubLine(own, { call }));
  } catch (error) {
    writeHubLine(own, { call, missed: true });
    const level = hasCode(error, "link_down") ? "debug" : "warn";
    who.context.logger[level]("Could not answer a call", { url, error: messageOf(error) });
  }
}

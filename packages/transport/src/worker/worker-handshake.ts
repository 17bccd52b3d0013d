import { FarhandError, hasCode, messageOf } from "@farhand/core";
import { whenAborted } from "@farhand/core/support";
import type { ByteStream } from "../connection/byte-stream.ts";
import type { Services } from "../channels/channel.ts";
import type { Context } from "../context.ts";
import { controlOn } from "../connection/control.ts";
import { asLinkError } from "../failure.ts";
import { startHeartbeat } from "../connection/heartbeat.ts";
import { dials, type Keyring } from "./keyring.ts";
import { fingerprint } from "../pairing/keys.ts";
import { serveChannels } from "../channels/multiplexer.ts";
import { answerSchema, readPreamble, writePreamble } from "../connection/preamble.ts";
import { type Refusal, refusalError } from "../pairing/refusal.ts";
import { isRival, type LinkHolder } from "../connection/rivals.ts";
import { secureAsServer } from "../connection/tls.ts";

/** Why a connection ended, and whether trying again with the same identity is pointless. */
export interface Ending {
  error: FarhandError;
  final: boolean;
}

/** Keeps a worker that can reach a source in several ways to one link with it. */
export interface LinkClaims {
  isFree(source: string): boolean;
  /** Only for a source that has proved the key. The claim lasts until its stream ends. */
  take(source: string): boolean;
}

export interface WorkerSide {
  keyring: Keyring;
  services: Services;
  context: Context;
  /** Absent when the source dials: its newer link then replaces the older. */
  claims?: LinkClaims;
  /** The links that are up, by source. */
  links: ReadonlyMap<string, LinkHolder>;
  onWelcome(source: string, link: LinkHolder): void;
  /** A second source has called with the id of one that is linked, and is being refused. */
  onRival(error: FarhandError): void;
  /** The keyring's list of sources may have changed. */
  onFleet(): void;
}

/**
 * Runs the worker's side of one byte stream, from the hello to its end. Never rejects. There is no
 * `Ending` to a stream that led to a source which is linked already.
 */
export async function serveSource(
  stream: ByteStream,
  side: WorkerSide,
): Promise<Ending | undefined> {
  const { keyring, services, context, claims } = side;
  const identity = keyring.current;
  const { name, pool, key } = identity;
  const { codeKey } = keyring;
  const stopTimer = stream.limitHandshake(context);

  /** Whether a clear-text refusal stops the worker. Anybody can forge one, so not once it has joined. */
  function isFinal(refusal?: Refusal): boolean {
    if (!identity.codeKey || keyring.current !== identity) return false;
    if (refusal === "wrong_worker") return false;
    if (refusal === "name_taken") return !keyring.reclaimName();
    // The source that a listening worker is leaving still dials it, and knows nothing of its code.
    return !(refusal === "code_unknown" && !dials(identity) && keyring.hasJoined);
  }

  try {
    writePreamble(stream, { name, key: fingerprint(key), code: codeKey && identity.id, pool });
    const answer = await readPreamble(stream, answerSchema, "source");
    if ("refused" in answer) {
      return { error: refusalError(answer.refused, name, pool), final: isFinal(answer.refused) };
    }
    const proof = answer.use === "key" ? key : codeKey;
    if (!proof) throw new FarhandError("protocol", "The source asked for a code that is spent.");

    const { source, instance } = answer;
    if (claims?.isFree(source) === false) return undefined;
    const secured = await secureAsServer(stream, proof);
    if (claims?.take(source) === false) return undefined;

    const served = serveChannels(secured, stream, services, context);
    startHeartbeat(served.session, stream, context);
    const control = controlOn(await served.control);
    if (await isRival(instance, side.links.get(source), context)) {
      side.onRival(refusalError("source_in_use", name));
      control.send({ type: "refused", reason: "source_in_use" });
      stream.destroySoon(context);
      await whenAborted(stream.lost);
      return undefined;
    }
    if (answer.use === "code") {
      stream.lost.throwIfAborted();
      await keyring.saveJoining(identity);
    }
    const own = { instance: context.instance };
    control.send(answer.use === "code" ? { type: "join", key, ...own } : { type: "ready", ...own });

    // The key is in the file already, and works from there.
    const unsaved = (error: unknown) => {
      context.logger.warn("Could not update the key file.", { error: messageOf(error) });
    };
    let message = await control.receive();
    if (message.type === "welcome" && message.source === source) {
      stopTimer();
      await keyring.welcomed(identity).catch(unsaved);
      if (!stream.destroyed) side.onWelcome(source, { instance, session: served.session, stream });
      while ((message = await control.receive()).type === "fleet") {
        const saved = keyring.learn(source, message).catch(unsaved);
        side.onFleet();
        await saved;
      }
    }
    if (message.type === "refused") {
      return {
        error: refusalError(message.reason, name, pool),
        final: keyring.current.key === key,
      };
    }
    throw new FarhandError("protocol", `The source sent "${message.type}" out of turn.`);
  } catch (error) {
    return { error: asLinkError(error), final: hasCode(error, "version_mismatch") && isFinal() };
  } finally {
    stream.destroy();
  }
}

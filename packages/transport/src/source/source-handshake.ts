import { isDeepStrictEqual } from "node:util";
import { FarhandError, hasCode, protocolVersion } from "@farhand/core";
import { abortable } from "@farhand/core/support";
import type { ByteStream } from "../connection/byte-stream.ts";
import type { Context } from "../context.ts";
import { controlOn } from "../connection/control.ts";
import { asLinkError } from "../failure.ts";
import { startHeartbeat } from "../connection/heartbeat.ts";
import { decodeJson } from "../json.ts";
import type { Fleet } from "../worker/key-file.ts";
import { fingerprint } from "../pairing/keys.ts";
import type { Mismatches } from "./mismatches.ts";
import { ClientLink } from "../channels/multiplexer.ts";
import type { Pairings, Route, Verdict } from "../pairing/pairings.ts";
import {
  type Hello,
  helloSchema,
  readVersioned,
  versionMismatch,
  writePreamble,
} from "../connection/preamble.ts";
import { type Refusal, refusalError } from "../pairing/refusal.ts";
import { isRival, type LinkHolder } from "../connection/rivals.ts";
import { secureAsClient } from "../connection/tls.ts";

/** A link to a worker that has proved its key. */
export interface Admission extends LinkHolder {
  readonly name: string;
  readonly pairingId: string;
  readonly route: Route;
  readonly link: ClientLink;
  latencyMs?: number;
  /** Sends the worker the list of sources, unless it is the same as the last one sent. */
  sendFleet(fleet: Fleet): void;
  /** Ends the link at once, and tells the worker that it is unpaired. */
  dismiss(): void;
}

export interface SourceSide {
  id: string;
  pairings: Pairings;
  mismatches: Mismatches;
  context: Context;
  /** The links that are up, by worker. */
  admissions: Map<string, Admission>;
}

/**
 * Turns a byte stream into a link, or disposes of it and throws. `expected` is the worker that the
 * source dialled for, if it dialled.
 */
export async function admitWorker(
  stream: ByteStream,
  side: SourceSide,
  expected?: string,
): Promise<Admission> {
  const { context } = side;
  const stopTimer = stream.limitHandshake(context);
  try {
    return await abortable(handshake(stream, side, expected), stream.lost);
  } catch (error) {
    if (hasCode(error, "pairing_refused", "version_mismatch")) stream.destroySoon(context);
    else stream.destroy();
    throw asLinkError(error, "The handshake failed");
  } finally {
    stopTimer();
  }
}

async function readHello(stream: ByteStream, { pairings, mismatches }: SourceSide): Promise<Hello> {
  const { version, json } = await readVersioned(stream);
  const parse = async () => decodeJson(helloSchema, json, "The worker's preamble");
  if (version === protocolVersion) return parse();

  const hello = await parse().catch(() => undefined);
  const verdict = hello && (await pairings.judge(hello));
  const ours = hello && verdict && "use" in verdict && { name: hello.name, pool: verdict.pool };
  const worker = ours ? `worker ${ours.name}` : "the worker";
  const error = versionMismatch([worker, version], ["the source", protocolVersion]);
  if (ours) mismatches.note({ ...ours, detail: error.message });
  writePreamble(stream);
  throw error;
}

async function handshake(
  stream: ByteStream,
  side: SourceSide,
  expected: string | undefined,
): Promise<Admission> {
  const { id: source, pairings, context } = side;
  const hello = await readHello(stream, side);
  const { name } = hello;
  const verdict: Verdict =
    name === (expected ?? name) ? await pairings.judge(hello) : { refused: "wrong_worker" };
  if ("refused" in verdict) {
    writePreamble(stream, verdict);
    throw refusalError(verdict.refused, name);
  }
  writePreamble(stream, { use: verdict.use, source, instance: context.instance });

  const link = new ClientLink(await secureAsClient(stream, verdict.key), stream, context);
  const control = controlOn(link.openControl());
  const refuse = (reason: Refusal) => {
    control.send({ type: "refused", reason });
    return refusalError(reason, name);
  };
  const message = await control.receive();
  if (message.type === "refused") throw refusalError(message.reason, name);
  if (verdict.use === "code") {
    if (message.type !== "join" || fingerprint(message.key) !== hello.key) {
      throw new FarhandError("protocol", "The worker did not send the key that it announced.");
    }
    if (!(await pairings.bind(hello, message.key))) throw refuse("pool_full");
  } else if (message.type !== "ready") {
    throw new FarhandError("protocol", `The worker sent "${message.type}" out of turn.`);
  }

  const { instance } = message;
  const isSecond = await isRival(instance, side.admissions.get(name), context);

  // Meanwhile the pairing may have been removed or replaced, or its code spent by another worker.
  const latest = await pairings.judge(hello);
  if ("refused" in latest) throw refuse(latest.refused);
  if (latest.use !== "key" || latest.id !== verdict.id) throw refuse("unpaired");
  // A worker of the name's earlier pairing has another key, and gives way.
  if (isSecond && side.admissions.get(name)?.pairingId === latest.id) throw refuse("key_in_use");
  control.send({ type: "welcome", source });

  let told: Fleet | undefined;
  const admission: Admission = {
    name,
    pairingId: latest.id,
    route: latest.route,
    link,
    instance,
    session: link.session,
    stream,
    sendFleet(fleet) {
      if (!isDeepStrictEqual(fleet, told)) control.send({ type: "fleet", ...fleet });
      told = fleet;
    },
    dismiss() {
      control.send({ type: "refused", reason: "unpaired" });
      link.retire(new FarhandError("link_down", `The worker "${name}" was unpaired.`));
      stream.destroySoon(context);
    },
  };
  startHeartbeat(link.session, stream, context, (ms) => (admission.latencyMs = ms));
  return admission;
}

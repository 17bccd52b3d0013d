import { FarhandError, hasCode } from "@farhand/core";
import { parseOrThrow, upgradeHint } from "@farhand/core/support";
import {
  type AdoptRequest,
  takenCaptureSchema,
  checkpointIdSchema,
  type Copies,
  directoryInfoSchema,
  mergedSchema,
  type Merges,
  type Pack,
  recoveredSchema,
  restoredSchema,
  saveSchema,
  type Supply,
  surveySchema,
  type Workdirs,
} from "@farhand/core/workdirs";
import type { Link, Peer } from "@farhand/transport";
import { z } from "zod";
import { encode, services, type WorkdirsMessage } from "../wire.ts";
import { exchangeOn, outOfPlace } from "./exchange.ts";
import { packsToPush } from "./pushed-packs.ts";

// The source's end of the `workdirs` service: one request for each channel, with bytes going either way.

/**
 * A worker's directories, on the source. A link that is down or cut fails a request with
 * `link_down`. Each request is safe to make again.
 */
export function workdirsOver(peer: Peer): Workdirs {
  const { bytesFor, answerTo } = requestsTo(
    peer,
    "take in, compare or recover files as this one does",
  );
  return {
    checkpoint: (request, signal) =>
      bytesFor({ type: request.received ? "checkpoint.rest" : "checkpoint", request }, signal),
    read: (request, signal) => bytesFor({ type: "read", request }, signal),
    restore: (request, readLog, signal) =>
      answerTo({ type: "place", request }, restoredSchema, signal, { readLog }),
    survey: (request, log, signal) =>
      answerTo({ type: "survey", request }, surveySchema, signal, { readLog: () => log }),
    saves: (signal) => answerTo({ type: "saves" }, z.array(saveSchema), signal),
    recover: (request, signal) => answerTo({ type: "recover", request }, recoveredSchema, signal),
    async discard(id, signal) {
      await answerTo({ type: "discard", id }, z.null(), signal);
    },
  };
}

/** A worker's projects and copies, on the source. Requests fail as those of `workdirsOver` do. */
export function copiesOver(peer: Peer): Copies {
  const { bytesFor, answerTo } = requestsTo(peer, "keep copies of projects");
  return {
    capture: (request, signal) =>
      answerTo({ type: "capture", request }, takenCaptureSchema, signal),
    readPack: (pack, from, signal) => bytesFor({ type: "pack", pack, from }, signal),
    inspect: (request, signal) =>
      answerTo({ type: "inspect", request }, directoryInfoSchema, signal),
    has: (key, signal) => answerTo({ type: "copy.has", key }, z.boolean(), signal),
    async make(request, supply, signal) {
      const packs = packsOf(request);
      const pushed = await packsToPush(linkOf(peer), packs, supply.readPack, signal);
      const message = { type: "copy.make", request, ...pushed } as const;
      return answerTo(message, restoredSchema, signal, { ...supply, packs });
    },
    async confirm(key, id, signal) {
      await answerTo({ type: "copy.confirm", key, id }, z.null(), signal);
    },
    async adopt(request, readPack, signal) {
      const offer = { readPack, packs: packsOf(request) };
      await answerTo({ type: "adopt", request }, z.null(), signal, offer);
    },
  };
}

/** A worker's merges, on the source. Requests fail as those of `workdirsOver` do. */
export function mergesOver(peer: Peer): Merges {
  const { answerTo } = requestsTo(peer, "merge changes");
  return {
    apply(request, supply, signal) {
      const offer = { ...supply, packs: packsOf(request.result) };
      return answerTo({ type: "merge.apply", request }, mergedSchema, signal, offer);
    },
    base: (history, cwd, signal) =>
      answerTo({ type: "merge.base", history, cwd }, checkpointIdSchema, signal),
    sync(request, supply, signal) {
      const offer = { ...supply, packs: packsOf(request) };
      return answerTo({ type: "merge.sync", request }, mergedSchema, signal, offer);
    },
  };
}

function packsOf({ bases }: Pick<AdoptRequest, "bases">): Pack[] {
  return bases.flatMap(({ packs }) => packs);
}

function linkOf({ link, name }: Peer): Link {
  if (link) return link;
  throw new FarhandError("link_down", `Worker ${name} is offline.`);
}

/** What the worker may ask for before it answers: the log, and each of `packs`, once. */
type Offer = Partial<Supply> & { packs?: Pack[] };

/** `ability` completes "an earlier release, which cannot …". */
function requestsTo(peer: Peer, ability: string) {
  function ask(request: WorkdirsMessage, signal: AbortSignal) {
    const channel = linkOf(peer).open(services.workdirs);
    void channel.send(encode(request));
    return exchangeOn(channel, "source", signal);
  }

  async function* bytesFor(request: WorkdirsMessage, signal: AbortSignal) {
    using exchange = ask(request, signal);
    return yield* exchange.bytes();
  }

  async function answerTo<T>(
    request: WorkdirsMessage,
    schema: z.ZodType<T>,
    signal: AbortSignal,
    { readLog, readPack, packs = [] }: Offer = {},
  ): Promise<T> {
    using exchange = ask(request, signal);
    let reply = await exchange.next().catch((cause: unknown) => {
      // A worker gives this hint for a request that it does not know.
      const hint = upgradeHint("source", "worker");
      if (!hasCode(cause, "protocol") || !cause.message.endsWith(hint)) throw cause;
      const message = `Worker ${peer.name} is of an earlier release, which cannot ${ability}. Upgrade Farhand on it.`;
      throw new FarhandError("protocol", message, { cause });
    });
    const unsent = new Map(packs.map((pack) => [pack.id, pack]));
    for (; reply.type !== "answer"; reply = await exchange.next()) {
      const pack = reply.type === "pack.wanted" && unsent.get(reply.id);
      if (reply.type === "pack.wanted" && pack && readPack && reply.from < pack.size) {
        unsent.delete(pack.id);
        await exchange.send(readPack(pack, reply.from, signal));
      } else if (reply.type === "log.wanted" && readLog) {
        await exchange.send(readLog(reply.from ?? 0));
        readLog = undefined;
      } else throw outOfPlace(reply);
    }
    return parseOrThrow(schema, reply.value, `Worker ${peer.name}'s answer`, "protocol");
  }

  return { bytesFor, answerTo };
}

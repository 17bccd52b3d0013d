import { FarhandError, fromErrorInfo, hasCode, type Save } from "@farhand/core";
import { abortable, parseOrThrow, upgradeHint, whenAborted } from "@farhand/core/support";
import {
  type CheckpointRequest,
  type ReadRequest,
  type Recovered,
  recoveredSchema,
  type RecoverRequest,
  type Restored,
  restoredSchema,
  type RestoreRequest,
  saveSchema,
  type Survey,
  type SurveyRequest,
  surveySchema,
  type Workdirs,
} from "@farhand/core/workdirs";
import type { Channel, Peer } from "@farhand/transport";
import { z } from "zod";
import {
  encode,
  readerOf,
  services,
  type Side,
  type WorkdirsMessage,
  workdirsSchema,
} from "../wire.ts";

/** Both ends of the `workdirs` service: one request for each channel, with bytes going either way. */

type Bytes = AsyncIterable<Uint8Array>;

const pieceBytes = 1024 * 1024;

/** What a worker cannot do if it does not know the request. */
const purposes = {
  place: "take in a chat's files without risk to other work",
  survey: "compare a directory with a checkpoint",
  saves: "keep saves",
  recover: "keep saves",
  discard: "keep saves",
};

/** A link that is down or cut fails the request with `link_down`. Each is safe to make again. */
export class WorkdirsOverTransport implements Workdirs {
  readonly #peer: Peer;

  constructor(peer: Peer) {
    this.#peer = peer;
  }

  async *checkpoint(
    request: CheckpointRequest,
    signal: AbortSignal,
  ): AsyncGenerator<Uint8Array, string> {
    await using exchange = this.#ask({ type: "checkpoint", request }, signal);
    return yield* exchange.bytes();
  }

  restore(request: RestoreRequest, log: Bytes, signal: AbortSignal): Promise<Restored> {
    return this.#answerTo({ type: "place", request }, restoredSchema, signal, log);
  }

  survey(request: SurveyRequest, log: Bytes, signal: AbortSignal): Promise<Survey> {
    return this.#answerTo({ type: "survey", request }, surveySchema, signal, log);
  }

  saves(signal: AbortSignal): Promise<Save[]> {
    return this.#answerTo({ type: "saves" }, z.array(saveSchema), signal);
  }

  recover(request: RecoverRequest, signal: AbortSignal): Promise<Recovered> {
    return this.#answerTo({ type: "recover", request }, recoveredSchema, signal);
  }

  async discard(id: string, signal: AbortSignal): Promise<void> {
    await this.#answerTo({ type: "discard", id }, z.null(), signal);
  }

  async *read(request: ReadRequest, signal: AbortSignal): AsyncGenerator<Uint8Array> {
    await using exchange = this.#ask({ type: "read", request }, signal);
    yield* exchange.bytes();
  }

  async #answerTo<T>(
    request: Extract<WorkdirsMessage, { type: keyof typeof purposes }>,
    schema: z.ZodType<T>,
    signal: AbortSignal,
    log?: Bytes,
  ): Promise<T> {
    await using exchange = this.#ask(request, signal);
    let reply = await exchange.next().catch((cause: unknown) => {
      if (!hasCode(cause, "protocol") || !cause.message.endsWith(upgradeHint("source", "worker")))
        throw cause;
      const message = `Worker ${this.#peer.name} is of an earlier release, which cannot ${purposes[request.type]}. Upgrade Farhand on it.`;
      throw new FarhandError("protocol", message, { cause });
    });
    if (log && reply.type === "log.wanted") {
      await exchange.send(log);
      reply = await exchange.next();
    }
    if (reply.type !== "answer") throw outOfPlace(reply);
    return parseOrThrow(schema, reply.value, `Worker ${this.#peer.name}'s answer`, "protocol");
  }

  #ask(request: WorkdirsMessage, signal: AbortSignal): Exchange {
    const { link, name } = this.#peer;
    if (!link) throw new FarhandError("link_down", `Worker ${name} is offline.`);
    const channel = link.open(services.workdirs);
    void channel.send(encode(request));
    return new Exchange(channel, "source", signal);
  }
}

export async function serveWorkdirs(
  channel: Channel,
  workdirs: Workdirs | undefined,
): Promise<void> {
  const exchange = new Exchange(channel, "worker");
  const asked = await exchange.next();
  if (asked.type === "restore") {
    const message =
      "The source is of an earlier release, whose moves can overwrite a project that nobody named, so this worker takes no files from it. Upgrade Farhand on the source.";
    throw new FarhandError("protocol", message);
  }
  if (!workdirs) {
    const message =
      "This worker does not hand out its files or take any in. Its owner can allow that: see docs/fleets.md.";
    throw new FarhandError("unsupported", message);
  }
  async function* log() {
    void channel.send(encode({ type: "log.wanted" }));
    yield* exchange.bytes();
  }
  const answer = (value: unknown) => channel.send(encode({ type: "answer", value }));
  switch (asked.type) {
    case "checkpoint":
      await exchange.send(workdirs.checkpoint(asked.request, channel.closed));
      // The source closes the channel once it has it all. A worker that drains waits for that.
      return whenAborted(channel.closed);
    case "read":
      return exchange.send(workdirs.read(asked.request, channel.closed));
    case "place":
      return answer(await workdirs.restore(asked.request, log(), channel.closed));
    case "survey":
      return answer(await workdirs.survey(asked.request, log(), channel.closed));
    case "saves":
      return answer(await workdirs.saves(channel.closed));
    case "recover":
      return answer(await workdirs.recover(asked.request, channel.closed));
    case "discard":
      await workdirs.discard(asked.id, channel.closed);
      return answer(null);
    default:
      throw outOfPlace(asked);
  }
}

class Exchange implements AsyncDisposable {
  readonly #channel: Channel;
  readonly #read: (signal?: AbortSignal) => Promise<WorkdirsMessage | undefined>;
  readonly #signal: AbortSignal | undefined;

  constructor(channel: Channel, side: Side, signal?: AbortSignal) {
    this.#channel = channel;
    this.#read = readerOf(channel, workdirsSchema, side);
    this.#signal = signal;
  }

  async next(): Promise<WorkdirsMessage> {
    const message = await this.#read(this.#signal);
    if (!message)
      throw new FarhandError("link_down", "The other side gave up a transfer of files.");
    if (message.type === "error") throw fromErrorInfo(message.error);
    return message;
  }

  async *bytes(): AsyncGenerator<Uint8Array, string> {
    while (true) {
      const message = await this.next();
      if (message.type === "done") return message.result;
      if (message.type !== "bytes") throw outOfPlace(message);
      yield message.data;
    }
  }

  /** Sends the bytes, and then what their generator returns. */
  async send(bytes: AsyncIterable<Uint8Array, string | void>): Promise<void> {
    let result: string | void = "";
    const all = async function* () {
      result = yield* bytes;
    };
    for await (const data of all()) {
      if (this.#channel.closed.aborted) return;
      for (let at = 0; at < data.length; at += pieceBytes) {
        const piece = encode({ type: "bytes", data: data.subarray(at, at + pieceBytes) });
        await abortable(this.#channel.send(piece), this.#signal);
      }
    }
    await this.#channel.send(encode({ type: "done", result: result || "" }));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#channel.close();
  }
}

function outOfPlace({ type }: WorkdirsMessage): FarhandError {
  return new FarhandError("protocol", `A transfer of files has no place for a ${type} message.`);
}

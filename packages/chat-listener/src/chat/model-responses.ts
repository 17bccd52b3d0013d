import { FarhandError, limits, toErrorInfo } from "@farhand/core";
import type { OpenRequest } from "@farhand/core/backend";
import { Wakeup } from "@farhand/core/support";
import type { Channel } from "@farhand/transport";
import { encode, type ResponsePart, type ToSource } from "../wire.ts";

type Wanted = Extract<ToSource, { type: "model.call" }>;

interface Responding {
  parts: ResponsePart[];
  changed: Wakeup;
  stop: AbortController;
  /** The channel that it is being sent on. */
  channel?: Channel;
}

/** More than a chat's sub-agents make at once. */
const maxOpenCalls = 64;

/** The source's end of `credentials: source`. It keeps each response until the worker has all of it. */
export class ModelResponses {
  readonly #callModel: OpenRequest["callModel"];
  readonly #open = new Map<number, Responding>();

  constructor(callModel: OpenRequest["callModel"]) {
    this.#callModel = callModel;
  }

  /** Throws `protocol` if the worker has no business asking. */
  serve(channel: Channel, wanted: Wanted): void {
    const response = this.#open.get(wanted.call) ?? this.#start(wanted);
    if (response.channel === channel) return;
    response.channel = channel;
    void this.#feed(channel, response, wanted).catch(() => {});
  }

  drop(call: number): void {
    this.#open.get(call)?.stop.abort();
    this.#open.delete(call);
  }

  dropAll(): void {
    for (const call of this.#open.keys()) this.drop(call);
  }

  #start(wanted: Wanted): Responding {
    if (!this.#callModel || this.#open.size >= maxOpenCalls) {
      throw new FarhandError(
        "protocol",
        "The worker asked for a model request that it may not make.",
      );
    }
    const response: Responding = { parts: [], changed: new Wakeup(), stop: new AbortController() };
    this.#open.set(wanted.call, response);
    const add = (part: ResponsePart) => {
      response.parts.push(part);
      response.changed.wake();
    };
    fetchParts(this.#callModel, wanted, response.stop.signal, add).then(
      () => add({ type: "end" }),
      (error: unknown) => add({ type: "end", error: toErrorInfo(error, "model_failed") }),
    );
    return response;
  }

  async #feed(
    channel: Channel,
    { parts, changed, stop }: Responding,
    { call, skip }: Wanted,
  ): Promise<void> {
    const signal = AbortSignal.any([stop.signal, channel.closed]);
    for (let sent = skip; !signal.aborted;) {
      const last = parts.at(-1);
      // A restarted source has only the end to give, wherever the worker had got to.
      const part = parts[sent] ?? (last?.type === "end" ? last : undefined);
      if (!part) {
        await changed.wait(signal);
        continue;
      }
      await channel.send(encode({ type: "model.part", call, part }));
      if (part.type === "end") return;
      sent++;
    }
  }
}

async function fetchParts(
  callModel: NonNullable<OpenRequest["callModel"]>,
  { request, skip }: Wanted,
  signal: AbortSignal,
  add: (part: ResponsePart) => void,
): Promise<void> {
  // The runtime then retries, and takes back the text that it had.
  if (skip > 0) throw new Error("The source was restarted during the model's answer.");
  const response = await callModel(request, signal);
  add({ type: "head", status: response.status, headers: Object.fromEntries(response.headers) });
  let bytes = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    bytes += chunk.length;
    if (bytes > limits.messageBytes)
      throw new FarhandError("limit_exceeded", "The model's answer is over 64 MiB.");
    add({ type: "chunk", data: Buffer.from(chunk).toString("base64") });
  }
}

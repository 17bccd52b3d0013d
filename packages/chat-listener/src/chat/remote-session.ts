import {
  type ChatSession,
  type Clock,
  FarhandError,
  fromErrorInfo,
  hasCode,
  toErrorInfo,
} from "@farhand/core";
import type { Batch, Command, Cursor, OpenRequest } from "@farhand/core/backend";
import type { ClientEvent } from "@farhand/core/chat";
import { backoffMs, sleep } from "@farhand/core/support";
import type { Channel, Peer } from "@farhand/transport";
import { ModelResponses } from "./model-responses.ts";
import {
  decode,
  encode,
  services,
  type SourceIds,
  toSourceSchema,
  type ToWorker,
} from "../wire.ts";

/** The source's end of one chat's channel. It opens a new channel whenever the last one is cut. */
export class RemoteSession implements ChatSession {
  readonly #peer: Peer;
  readonly #request: OpenRequest;
  readonly #clock: Clock;
  readonly #ids: SourceIds;
  readonly #closed = new AbortController();
  /** Sent again on each new channel, until the worker says that it has them. */
  readonly #unconfirmed = new Map<string, Command>();
  readonly #model: ModelResponses;
  #channel?: Channel;
  #transfer?: AbortController;
  #received: Cursor;
  #acked: number;

  constructor(peer: Peer, request: OpenRequest, clock: Clock, ids: SourceIds) {
    this.#ids = ids;
    this.#peer = peer;
    this.#request = request;
    this.#clock = clock;
    this.#model = new ModelResponses(request.callModel);
    this.#received = request.cursor;
    this.#acked = request.cursor.n;
  }

  send(command: Command): void {
    this.#unconfirmed.set(command.id, command);
    this.#send({ type: "command", command });
  }

  ack({ n }: Cursor): void {
    this.#acked = n;
    this.#send({ type: "ack", n });
  }

  async close(): Promise<void> {
    this.#closed.abort();
    this.#model.dropAll();
    this.#channel?.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Batch> {
    const { signal } = this.#closed;
    let refusals = 0;
    while (!signal.aborted) {
      try {
        let link = this.#peer.link;
        if (!link || link.closed.aborted) {
          const detail = `Worker ${this.#peer.name} is offline.`;
          yield this.#linkNews({ type: "turn.waiting", reason: "worker", detail });
          const mismatch = Promise.withResolvers<string>();
          const linked = this.#peer.connected(signal, mismatch.resolve);
          const why = await Promise.race([linked, mismatch.promise]);
          if (typeof why === "string")
            yield this.#linkNews({ type: "turn.waiting", reason: "worker", detail: why });
          link = await linked;
          refusals = 0;
          yield this.#linkNews({ type: "turn.resumed" });
        } else if (refusals++ > 0) {
          // The link is up and yet the channel was cut: do not spin.
          await sleep(this.#clock, backoffMs(refusals, 10, 1000), signal);
        }
        signal.throwIfAborted();
        yield* this.#converse(link.open(services.chat));
      } catch (error) {
        if (!signal.aborted && !hasCode(error, "link_down")) throw error;
      }
    }
  }

  async *#converse(channel: Channel): AsyncGenerator<Batch> {
    this.#channel = channel;
    const { readFiles: _files, callModel: _model, grantLease, ...request } = this.#request;
    this.#send({
      type: "open",
      request: { ...request, cursor: this.#received },
      acked: this.#acked,
      ...this.#ids,
    });
    for (const command of this.#unconfirmed.values()) this.#send({ type: "command", command });
    try {
      for await (const bytes of channel) {
        if (this.#closed.signal.aborted) return;
        const message = decode(toSourceSchema, bytes);
        switch (message.type) {
          case "batch":
            yield this.#accept(message);
            break;
          case "applied":
            this.#unconfirmed.delete(message.id);
            break;
          case "lease.wanted":
            this.#send({ type: "lease", at: message.at, ms: grantLease?.() ?? 0 });
            break;
          case "files.wanted":
            void this.#sendFiles(channel, message);
            break;
          case "model.call":
            this.#model.serve(channel, message);
            break;
          case "model.done":
            this.#model.drop(message.call);
            break;
          case "error":
            throw fromErrorInfo(message.error);
        }
      }
    } finally {
      this.#channel = undefined;
      this.#transfer?.abort();
    }
  }

  #accept({ n, events, files }: Omit<Batch, "cursor"> & { n: number }): Batch {
    const expected = this.#received.n + 1;
    if (n !== expected) {
      throw new FarhandError("protocol", `The worker sent batch ${n} in place of ${expected}.`);
    }
    for (const event of events) {
      if (event.type !== "turn.ended") continue;
      this.#model.dropAll();
      for (const [id, { turnId }] of this.#unconfirmed) {
        if (turnId === event.turnId) this.#unconfirmed.delete(id);
      }
    }
    this.#received = { ...this.#received, n };
    return { events, files, cursor: this.#received };
  }

  /** News of the link itself, which takes no place in the worker's numbering. */
  #linkNews(event: ClientEvent): Batch {
    return { events: [event], files: [], cursor: this.#received };
  }

  async #sendFiles(channel: Channel, { transfer, skip }: { transfer: number; skip: number }) {
    this.#transfer?.abort();
    const { signal } = (this.#transfer = new AbortController());
    try {
      for await (const change of this.#request.readFiles(signal)) {
        if (signal.aborted) return;
        if (skip-- <= 0) await channel.send(encode({ type: "files", transfer, files: [change] }));
      }
      await channel.send(encode({ type: "files.end", transfer }));
    } catch (error) {
      await channel.send(encode({ type: "files.end", transfer, error: toErrorInfo(error) }));
    }
  }

  #send(message: ToWorker): void {
    void this.#channel?.send(encode(message));
  }
}

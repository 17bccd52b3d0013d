import {
  type ChatClient,
  type ChatSession,
  type Command,
  type Cursor,
  FarhandError,
  type SessionRequest,
  toErrorInfo,
  Wakeup,
} from "@farhand/core";
import type { Channel } from "@farhand/transport";
import { FileTransfer } from "./file-transfer.ts";
import { ModelCalls } from "./model-calls.ts";
import type { Outbox } from "./outbox.ts";
import { encode, type ToSource, type ToWorker } from "./wire.ts";

/** A session on the worker. It runs on, and keeps what it produces, while channels come and go. */
export class HostedChat {
  readonly #start: Cursor;
  readonly #session: ChatSession;
  readonly #outbox: Outbox;
  readonly #files = new FileTransfer((message) => this.#send(message));
  readonly #model = new ModelCalls((message) => this.#send(message));
  readonly #changed = new Wakeup();
  readonly #pumping: Promise<void>;
  /** The ids of this turn's commands. Those of an earlier turn are never sent again. */
  readonly #applied = new Set<string>();
  #epoch: number;
  #channel?: Channel;
  #busy = false;
  #failure?: unknown;
  #closed = false;

  constructor(client: ChatClient, request: SessionRequest, outbox: Outbox) {
    this.#start = request.cursor;
    this.#epoch = request.epoch;
    this.#outbox = outbox;
    this.#session = client.open({
      ...request,
      readFiles: (signal) => this.#files.read(signal),
      callModel: (call, signal) => this.#model.call(call, signal),
    });
    this.#pumping = this.#pump();
  }

  get placement(): number {
    return this.#start.placement;
  }

  /** Whether closing it now would lose nothing. */
  get settled(): boolean {
    return !this.#channel && !this.#busy && this.#outbox.acked === this.#outbox.last;
  }

  /** Makes `channel` the chat's only one, and sends it every batch after the request's cursor. */
  attach(channel: Channel, { epoch, cursor }: SessionRequest, acked: number): void {
    if (epoch < this.#epoch) throw fenced();
    if (cursor.n < this.#outbox.acked || cursor.n > this.#outbox.last) {
      throw new FarhandError(
        "session_lost",
        "The worker's record of this turn differs from the store's.",
      );
    }
    this.#epoch = epoch;
    this.#dismiss(fenced());
    this.#channel = channel;
    this.#ack(acked);
    this.#files.request();
    this.#model.requestAgain();
    this.#feed(channel, cursor.n).catch((error: unknown) => {
      if (this.#channel === channel) this.#dismiss(error);
    });
  }

  detach(channel: Channel): void {
    if (this.#channel === channel) this.#channel = undefined;
    this.#changed.wake();
  }

  async receive(channel: Channel, message: ToWorker): Promise<void> {
    if (channel !== this.#channel) return;
    switch (message.type) {
      case "command":
        return this.#apply(message.command);
      case "ack":
        return this.#ack(message.n);
      case "files":
      case "files.end":
        return this.#files.receive(message);
      case "model.part":
        return this.#model.receive(message.call, message.part);
      case "open":
        throw new FarhandError("protocol", "A chat channel was opened twice.");
    }
  }

  async close(reason: FarhandError): Promise<void> {
    this.#closed = true;
    this.#dismiss(reason);
    await this.#session.close();
    await this.#pumping;
    await this.#outbox.close();
  }

  #apply(command: Command): void {
    if (!this.#applied.has(command.id)) {
      if (command.type === "prompt") {
        this.#applied.clear();
        this.#busy = true;
      }
      this.#applied.add(command.id);
      this.#session.send(command);
    }
    this.#send({ type: "applied", id: command.id });
  }

  #ack(n: number): void {
    this.#outbox.ack(n);
    this.#session.ack({ ...this.#start, n: this.#outbox.acked });
    this.#changed.wake();
  }

  /** Moves the session's batches into the outbox, whether or not anybody is listening. */
  async #pump(): Promise<void> {
    try {
      for await (const { events, files, cursor } of this.#session) {
        await this.#outbox.add(encode({ type: "batch", n: cursor.n, events, files }));
        if (events.some(({ type }) => type === "turn.ended")) this.#busy = false;
        this.#changed.wake();
        while (this.#outbox.full && !this.#closed) await this.#changed.wait();
      }
      this.#failure = new FarhandError("session_lost", "The worker stopped.");
    } catch (error) {
      this.#failure = error;
    }
    this.#changed.wake();
  }

  async #feed(channel: Channel, sent: number): Promise<void> {
    while (this.#channel === channel) {
      if (sent < this.#outbox.last) {
        const batch = await this.#outbox.get(++sent);
        if (batch) await channel.send(batch);
      } else if (this.#failure) {
        throw this.#failure;
      } else {
        await this.#changed.wait();
      }
    }
  }

  #send(message: ToSource): void {
    void this.#channel?.send(encode(message));
  }

  #dismiss(reason: unknown): void {
    this.#send({ type: "error", error: toErrorInfo(reason) });
    this.#channel?.close();
    this.#channel = undefined;
    this.#changed.wake();
  }
}

export function fenced(): FarhandError {
  return new FarhandError("fenced", "The chat has since been moved, or opened by another source.");
}

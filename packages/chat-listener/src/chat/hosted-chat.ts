import {
  type ChatClient,
  type ChatSession,
  type Clock,
  FarhandError,
  toErrorInfo,
} from "@farhand/core";
import type { Command, Cursor, SessionRequest, StoreKnowledge } from "@farhand/core/backend";
import { Wakeup } from "@farhand/core/support";
import type { Channel } from "@farhand/transport";
import { FileTransfer } from "./file-transfer.ts";
import { ModelCalls } from "./model-calls.ts";
import type { Outbox } from "./outbox.ts";
import { ToolLease } from "./tool-lease.ts";
import { TurnTrail } from "./turn-trail.ts";
import { encode, type ToSource, type ToWorker } from "../wire.ts";

export interface HostedChatOptions {
  backend: ChatClient;
  request: SessionRequest;
  outbox: Outbox;
  clock: Clock;
  /** Told when `busy`, `unfinished` or `source` may have changed. */
  onChange: () => void;
}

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
  readonly #lease: ToolLease | undefined;
  readonly #onChange: () => void;
  #epoch: number;
  /** Of its latest turn. */
  #trail?: TurnTrail;
  /** Whether its source says what its store knows. An earlier release does not, nor keep track of that. */
  #isTracked = false;
  /** The instance of the store that it last worked for. */
  #store?: string;
  #channel?: Channel;
  #busy = false;
  #failure?: unknown;
  #closed = false;

  /** The source whose channel it last had. */
  source: string | undefined;

  constructor({ backend, request, outbox, clock, onChange }: HostedChatOptions) {
    const lease = request.setup.leased
      ? new ToolLease((message) => this.#send(message), clock)
      : undefined;
    this.#lease = lease;
    this.#onChange = onChange;
    this.#start = request.cursor;
    this.#epoch = request.epoch;
    this.#outbox = outbox;
    this.#session = backend.open({
      ...request,
      beforeTool: lease && (() => lease.wait()),
      whenSourceAway: async (signal) => {
        while (this.#channel) await this.#changed.wait(signal);
      },
      readFiles: (signal) => this.#files.read(signal),
      callModel: (call, signal) => this.#model.call(call, signal),
    });
    this.#pumping = this.#pump();
  }

  get placement(): number {
    return this.#start.placement;
  }

  get busy(): boolean {
    return this.#busy;
  }

  /** Whether it has a turn that the source has not seen to its end. */
  get unfinished(): boolean {
    return this.#busy || this.#outbox.acked < this.#outbox.last;
  }

  /** Whether closing it now would lose nothing. */
  get settled(): boolean {
    return !this.#channel && !this.unfinished;
  }

  get trail(): TurnTrail | undefined {
    return this.#trail;
  }

  /** Whether a store has followed its latest turn to the end, or began it and has lost none of it. */
  isKnownTo({ committed, turns }: StoreKnowledge, store: string | undefined): boolean {
    const trail = this.#trail;
    if (!trail || !this.#isTracked) return true;
    if (committed?.placement === this.placement && committed.n >= trail.endedAt) return true;
    if (this.#runsForAnother(store)) return false;
    const open = turns.find(({ cursor }) => cursor.placement === this.placement);
    if (open) {
      // The prompt of a later turn may not have arrived.
      const needed = open.turnId === trail.turnId ? this.#outbox.acked : trail.endedAt;
      return open.cursor.n >= needed;
    }
    // The store that began a turn lists it until it has heard of its end.
    return trail.endedAt !== Infinity && committed !== null && committed.placement > this.placement;
  }

  /** Whether it has a turn for a store other than `store`. A store that gives no id may be any. */
  #runsForAnother(store: string | undefined): boolean {
    return this.unfinished && !!store && !!this.#store && store !== this.#store;
  }

  /** Makes `channel` the chat's only one, and sends it every batch after the request's cursor. */
  attach(
    channel: Channel,
    {
      request: { epoch, cursor, known },
      acked,
      source,
      store,
    }: Extract<ToWorker, { type: "open" }>,
  ): void {
    if (this.#runsForAnother(store)) throw otherStore();
    if (epoch < this.#epoch) throw fenced();
    if (cursor.n < this.#outbox.acked) throw otherStore();
    if (cursor.n > this.#outbox.last) {
      throw new FarhandError(
        "session_lost",
        "The worker's record of this turn differs from the store's.",
      );
    }
    if (epoch > this.#epoch && this.unfinished && this.#trail) this.#trail.takenOver = true;
    this.#epoch = epoch;
    this.#isTracked = known !== undefined;
    this.#dismiss(fenced());
    this.#channel = channel;
    this.source = source;
    this.#store = store;
    this.#ack(acked);
    if (this.#busy) this.#lease?.renew();
    this.#onChange();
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
      case "lease":
        return message.ms > 0 ? this.#lease?.granted(message.at, message.ms) : undefined;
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
    this.#lease?.end();
    this.#dismiss(reason);
    await this.#session.close();
    // Any sooner, and the runtime could take the refusal to the model before it is stopped.
    this.#lease?.refuse();
    await this.#pumping;
    await this.#outbox.close();
  }

  #apply(command: Command): void {
    if (!this.#applied.has(command.id)) {
      if (command.type === "prompt") {
        this.#applied.clear();
        this.#trail = new TurnTrail(command.turnId);
        this.#busy = true;
        this.#lease?.renew();
        this.#onChange();
      }
      this.#applied.add(command.id);
      // An answer starts a tool, and may have lain in a buffer while this process was frozen.
      if (command.type === "approval.answer" && this.#lease?.valid === false)
        this.#lease.wait().then(
          () => this.#session.send(command),
          () => {},
        );
      else this.#session.send(command);
    }
    this.#send({ type: "applied", id: command.id });
  }

  #ack(n: number): void {
    this.#outbox.ack(n);
    this.#trail?.trim(this.#outbox.acked);
    this.#session.ack({ ...this.#start, n: this.#outbox.acked });
    if (!this.#busy) this.#onChange();
    this.#changed.wake();
  }

  /** Moves the session's batches into the outbox, whether or not anybody is listening. */
  async #pump(): Promise<void> {
    try {
      for await (const { events, files, cursor } of this.#session) {
        this.#trail?.follow(events, cursor.n);
        await this.#outbox.add(encode({ type: "batch", n: cursor.n, events, files }));
        if (events.some(({ type }) => type === "turn.ended")) {
          this.#busy = false;
          this.#lease?.stopRenewing();
          this.#onChange();
        }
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

export function otherStore(): FarhandError {
  const message =
    "The worker has work of this chat that belongs to another copy of this store, and keeps it for that one. Open that store to go on, or restart the worker to give the work up.";
  return new FarhandError("conflict", message);
}

export function fenced(): FarhandError {
  return new FarhandError("fenced", "The chat has since been moved, or opened by another source.");
}

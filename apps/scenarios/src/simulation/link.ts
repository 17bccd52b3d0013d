import { FarhandError } from "@farhand/core";
import { Wakeup } from "@farhand/core/support";
import type { Channel, Link, Peer, Services } from "@farhand/transport";
import type { Dice } from "./dice.ts";
import type { Process } from "./timeline.ts";

const linkDown = new FarhandError("link_down", "The link was cut.");
const channelClosed = new FarhandError("closed", "The channel was closed.");

/** One end of a link. What is sent to it arrives in order, each message after its own delay. */
class End {
  readonly process: Process;
  readonly channels = new Set<ChannelEnd>();
  readonly down = new AbortController();
  lastArrival = 0;

  constructor(process: Process) {
    this.process = process;
  }

  noticeCut(): void {
    this.down.abort(linkDown);
    for (const channel of this.channels) channel.end(linkDown);
  }
}

class ChannelEnd implements Channel {
  readonly #end: End;
  readonly #transmit: (message: Uint8Array | "close") => void;
  readonly #unread: Uint8Array[] = [];
  #closed?: AbortController;
  #reason?: FarhandError;
  #wake = () => {};

  constructor(end: End, transmit: (message: Uint8Array | "close") => void) {
    this.#end = end;
    this.#transmit = transmit;
    if (end.down.signal.aborted) this.#reason = linkDown;
    else end.channels.add(this);
  }

  get closed(): AbortSignal {
    this.#closed ??= new AbortController();
    if (this.#reason) this.#closed.abort(this.#reason);
    return this.#closed.signal;
  }

  async send(message: Uint8Array): Promise<void> {
    if (!this.#reason) this.#transmit(message);
  }

  receive(message: Uint8Array | "close"): void {
    if (message === "close") return this.end(channelClosed);
    if (!this.#reason) this.#unread.push(message);
    this.#wake();
  }

  close(): void {
    if (!this.#reason) this.#transmit("close");
    this.#unread.length = 0;
    this.end(channelClosed);
  }

  end(reason: FarhandError): void {
    this.#reason ??= reason;
    this.#end.channels.delete(this);
    this.#closed?.abort(reason);
    this.#wake();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Uint8Array> {
    try {
      while (true) {
        const message = this.#unread.shift();
        if (message) yield message;
        else if (this.#reason === linkDown) throw linkDown;
        else if (this.#reason) return;
        else await new Promise<void>((resolve) => (this.#wake = resolve));
      }
    } finally {
      this.close();
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.close();
  }
}

/** A connection from a source to a worker's services. */
export class SimulatedLink implements Link {
  readonly #source: End;
  readonly #worker: End;
  readonly #services: Services;
  readonly #dice: Dice;
  #cutAt = Infinity;

  constructor(source: Process, worker: Process, services: Services, dice: Dice) {
    this.#source = new End(source);
    this.#worker = new End(worker);
    this.#services = services;
    this.#dice = dice;
  }

  get closed(): AbortSignal {
    return this.#source.down.signal;
  }

  get isCut(): boolean {
    return this.#cutAt !== Infinity;
  }

  open(service: string): Channel {
    let far: ChannelEnd | undefined;
    const accept = () => {
      const channel = new ChannelEnd(this.#worker, (message) =>
        this.#carry(this.#source, () => near.receive(message)),
      );
      void this.#services[service]?.(channel).finally(() => channel.close());
      return channel;
    };
    const near: ChannelEnd = new ChannelEnd(this.#source, (message) =>
      this.#carry(this.#worker, () => (far ??= accept()).receive(message)),
    );
    return near;
  }

  /** Nothing more gets through. Each end finds that out in its own time. */
  cut(): void {
    if (this.isCut) return;
    this.#cutAt = this.#source.process.now();
    for (const end of [this.#source, this.#worker])
      end.process.after(this.#dice.duration(3000), () => end.noticeCut());
  }

  close(): void {
    this.cut();
    this.#source.noticeCut();
  }

  #carry(to: End, deliver: () => void): void {
    if (this.isCut) return;
    const now = to.process.now();
    const arrival = (to.lastArrival = Math.max(to.lastArrival, now + this.#dice.latency()));
    // What reached a frozen process before a cut is still in its buffer when it wakes.
    to.process.after(arrival - now, () => {
      if (arrival < this.#cutAt && !to.down.signal.aborted) deliver();
    });
  }
}

/** A worker as one source sees it, across all of its links. */
export class SimulatedPeer implements Peer {
  readonly name: string;
  readonly #isPaired: () => boolean;
  readonly #changed = new Wakeup();
  /** The latest link, which may have been cut without the source knowing. */
  latest?: SimulatedLink;

  constructor(name: string, isPaired: () => boolean) {
    this.name = name;
    this.#isPaired = isPaired;
  }

  get link(): Link | undefined {
    return this.latest?.closed.aborted ? undefined : this.latest;
  }

  async connected(signal?: AbortSignal): Promise<Link> {
    signal?.throwIfAborted();
    while (!this.link) {
      if (!this.#isPaired()) throw new FarhandError("not_found", `${this.name} is not paired.`);
      await this.#changed.wait(signal);
    }
    return this.link;
  }

  attach(link: SimulatedLink): void {
    const older = this.latest;
    this.latest = link;
    older?.close();
    this.#changed.wake();
  }

  /** Call it when the worker has been unpaired. */
  dismiss(): void {
    this.latest?.close();
    this.#changed.wake();
  }
}

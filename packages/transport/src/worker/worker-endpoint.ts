import { FarhandError, messageOf } from "@farhand/core";
import { errorFields, onAbort, Wakeup } from "@farhand/core/support";
import type { ByteStream } from "../connection/byte-stream.ts";
import type { Services } from "../channels/channel.ts";
import { type Context, createContext, type TransportOptions } from "../context.ts";
import { Keyring } from "./keyring.ts";
import { listen, type ListenAddress, type Listener } from "../connection/listener.ts";
import { refusalError } from "../pairing/refusal.ts";
import { repeatFilter } from "../repeat-filter.ts";
import type { LinkHolder } from "../connection/rivals.ts";
import { dialSources } from "./source-dialler.ts";
import { type Ending, type LinkClaims, serveSource } from "./worker-handshake.ts";

export type WorkerStatus = { online: true } | { online: false; error: FarhandError };

export interface WorkerEndpointOptions extends TransportOptions {
  /** Where the lasting key is kept. */
  keyFile: string;
  /** A join code. It is needed once, and does no harm on later starts. */
  join?: string;
  /** The name under which to join a pool. Default: the host's name and a random ending. */
  name?: string;
  /** Where to wait for a source that dials. */
  listen?: ListenAddress;
  services: Services;
  /** Online means linked to at least one source. Retries that fail in the same way are reported once. */
  onStatus?: (status: WorkerStatus) => void;
}

/** The side that joins a source, and serves its channels and those of all that share its store, whichever side dials. */
export class WorkerEndpoint implements AsyncDisposable {
  readonly #options: WorkerEndpointOptions;
  readonly #context: Context;
  readonly #keyring: Keyring;
  readonly #stopping = new AbortController();
  readonly #connections = new Map<ByteStream, Promise<unknown>>();
  /** By source. */
  readonly #links = new Map<string, LinkHolder>();
  readonly #mayLog: (message: string) => boolean;
  readonly #changed = new Wakeup();
  readonly #done = Promise.withResolvers<void>();
  #listener: Listener | undefined;
  #updateDialling: (() => void) | undefined;
  #lastReport: string | undefined;

  /**
   * Resolves after `close`. Rejects, with `pairing_refused` or `version_mismatch`, when the worker
   * has stopped because retrying is pointless. Nobody has to await it.
   */
  readonly done = this.#done.promise;

  private constructor(options: WorkerEndpointOptions, keyring: Keyring) {
    this.#options = options;
    this.#context = createContext(options);
    this.#keyring = keyring;
    this.#mayLog = repeatFilter(this.#context.clock);
    this.done.catch(() => {});
  }

  /** Resolves once the worker is listening or has begun to dial. */
  static async start(options: WorkerEndpointOptions): Promise<WorkerEndpoint> {
    const keyring = await Keyring.load(options);
    const worker = new WorkerEndpoint(options, keyring);
    if (options.listen) await worker.#listen(options.listen);
    else worker.#dial();
    return worker;
  }

  get name(): string {
    return this.#keyring.current.name;
  }

  /** The pool that it is a member of, if any. */
  get pool(): string | undefined {
    return this.#keyring.current.pool;
  }

  /** Where it listens, if it does. */
  get url(): string | undefined {
    return this.#listener?.url;
  }

  /** The ids of the sources that it is linked to now, sorted. */
  get sources(): string[] {
    return [...this.#links].flatMap(([id, { stream }]) => (stream.destroyed ? [] : [id])).sort();
  }

  /** Waits for a link to any source. Rejects as `done` does, or with `closed`. */
  async connected(signal?: AbortSignal): Promise<void> {
    for (;;) {
      this.#stopping.signal.throwIfAborted();
      if (this.sources.length > 0) return;
      await this.#changed.wait(signal);
    }
  }

  /** Cuts the links. It does not wait for handlers, which see their channels fail. */
  async close(): Promise<void> {
    void this.#stop();
    await this.done.catch(() => {});
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #listen(address: ListenAddress): Promise<void> {
    this.#listener = await listen(address, this.#context, (stream, trust) => {
      void this.#serve(stream, { trust });
    });
    // No source dials for a code that it does not know, so nobody would ever tell us.
    const cancel = this.#context.clock.after(this.#context.timings.codeLifetimeMs, () => {
      if (!this.#keyring.unsent) return;
      this.#ended({ error: refusalError("code_expired", this.name), final: true });
    });
    onAbort(this.#stopping.signal, cancel);
  }

  #dial(): void {
    this.#updateDialling = dialSources(this.#keyring, this.#context, this.#stopping.signal, {
      serve: (stream, claims) => this.#serve(stream, { claims }),
      failed: (error) => this.#ended({ error, final: false }),
    });
  }

  /** Every byte stream comes through here, however it was obtained. Says whether it was a link. */
  async #serve(
    stream: ByteStream,
    how: { claims?: LinkClaims; trust?: () => void },
  ): Promise<boolean> {
    if (this.#stopping.signal.aborted) stream.destroy();
    let linked: string | undefined;
    const served = serveSource(stream, {
      keyring: this.#keyring,
      services: this.#options.services,
      context: this.#context,
      claims: how.claims,
      onFleet: () => this.#updateDialling?.(),
      links: this.#links,
      onRival: (error) => {
        if (this.#mayLog(error.message))
          this.#context.logger.warn("A source was refused.", errorFields(error));
      },
      onWelcome: (source, link) => {
        this.#links.get(source)?.stream.destroy();
        this.#links.set((linked = source), link);
        how.trust?.();
        this.#report({ online: true });
      },
    });
    this.#connections.set(stream, served);
    const ending = await served;
    this.#connections.delete(stream);
    if (linked && this.#links.get(linked)?.stream === stream) this.#links.delete(linked);
    if (ending) this.#ended(ending);
    return linked !== undefined;
  }

  #ended({ error, final }: Ending): void {
    // While one link is up, another connection's failure is not reported, unless it is final.
    if (this.#stopping.signal.aborted || (this.#links.size > 0 && !final)) return;
    const hasAlternative = this.#keyring.tryAlternative(!final);
    if (final && !hasAlternative) void this.#stop(error);
    this.#report({ online: false, error });
  }

  #report(status: WorkerStatus): void {
    const { logger } = this.#context;
    this.#changed.wake();
    const report = status.online ? "online" : status.error.message;
    if (report === this.#lastReport) return;
    this.#lastReport = report;
    if (status.online) logger.info("Linked to the source.", { worker: this.name });
    else {
      // A link that is down comes back by itself, but a version mismatch needs a person.
      const level = status.error.code === "version_mismatch" ? "warn" : "info";
      logger[level]("Not linked to the source.", {
        worker: this.name,
        ...errorFields(status.error),
      });
    }
    try {
      this.#options.onStatus?.(status);
    } catch (error) {
      logger.error("The status listener failed.", { error: messageOf(error) });
    }
  }

  async #stop(failure?: FarhandError): Promise<void> {
    if (this.#stopping.signal.aborted) return;
    this.#stopping.abort(failure ?? new FarhandError("closed", "The worker's endpoint is closed."));
    this.#changed.wake();
    for (const stream of this.#connections.keys()) stream.destroy();
    // A connection outlasts its stream while it writes the key file.
    await Promise.all([...this.#connections.values(), this.#listener?.close()]);
    if (failure) this.#done.reject(failure);
    else this.#done.resolve();
  }
}

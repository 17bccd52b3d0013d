import * as http2 from "node:http2";
import type { Duplex } from "node:stream";
import { FarhandError, hasCode, messageOf } from "@farhand/core";
import { onAbort } from "@farhand/core/support";
import { bounds } from "../bounds.ts";
import type { ByteStream } from "../connection/byte-stream.ts";
import type { Channel, Link, Services } from "./channel.ts";
import type { Context } from "../context.ts";
import { asLinkError } from "../failure.ts";
import { failedChannel, StreamChannel } from "./stream-channel.ts";

// Channels over HTTP/2. In both halves `carrier` is what HTTP/2 reads and writes, and `stream` is
// the byte stream beneath it: whichever layer fails destroys `stream`, and that ends all the rest.

const controlPath = "/control";
const servicePrefix = "/services/";
const unlimited = 2 ** 31 - 1;

const sessionOptions = {
  settings: {
    enablePush: false,
    initialWindowSize: bounds.channelWindowBytes,
    maxConcurrentStreams: bounds.channelsPerLink + 1,
  },
  // These defaults guard a public web server. Here they would let busy channels fail their
  // neighbours, or a slow link stop the heartbeat; the windows bound memory instead.
  maxSessionMemory: unlimited,
  maxOutstandingPings: unlimited,
  streamResetBurst: unlimited,
  streamResetRate: unlimited,
};

/** The source's half, which opens channels. */
export class ClientLink implements Link {
  readonly session: http2.ClientHttp2Session;
  readonly #stream: ByteStream;
  readonly #context: Context;
  readonly #channels = new Set<StreamChannel>();
  readonly #over = new AbortController();
  readonly closed: AbortSignal = this.#over.signal;

  constructor(carrier: Duplex, stream: ByteStream, context: Context) {
    stream.lost.throwIfAborted();
    this.#stream = stream;
    this.#context = context;
    this.session = http2.connect("http://worker", {
      ...sessionOptions,
      createConnection: () => carrier,
    });
    bind(this.session, carrier, stream, (reason) => this.retire(reason));
  }

  open(service: string): Channel {
    if (this.closed.aborted) return failedChannel(this.closed.reason);
    if (this.#channels.size >= bounds.channelsPerLink) {
      const message = `A link carries at most ${bounds.channelsPerLink} channels. Close some.`;
      return failedChannel(new FarhandError("limit_exceeded", message));
    }
    return this.#request(servicePath(service), this.#channels);
  }

  openControl(): Channel {
    return this.#request(controlPath);
  }

  close(): void {
    this.#stream.destroy();
  }

  /** Ends the link for its users, but leaves the control channel to say why. */
  retire(reason: FarhandError): void {
    this.#over.abort(reason);
    for (const channel of this.#channels) channel.cut(reason);
  }

  #request(path: string, channels?: Set<StreamChannel>): Channel {
    try {
      const request = this.session.request({ ":method": "POST", ":path": path });
      return track(request, this.#context, channels);
    } catch (cause) {
      // The session is going away or has run out of stream ids. A new link cures both.
      this.close();
      return failedChannel(asLinkError(cause));
    }
  }
}

/** The worker's half, which runs a service for each channel. */
export function serveChannels(
  carrier: Duplex,
  stream: ByteStream,
  services: Services,
  context: Context,
): { session: http2.Http2Session; control: Promise<Channel> } {
  stream.lost.throwIfAborted();
  const session = http2.performServerHandshake(carrier, sessionOptions);
  const channels = new Set<StreamChannel>();
  const control = Promise.withResolvers<Channel>();
  const byPath = new Map(Object.entries(services).map((entry) => [servicePath(entry[0]), entry]));

  async function serve(path: string, channel: StreamChannel): Promise<void> {
    const [service = path.slice(servicePrefix.length).slice(0, 100), handler] =
      byPath.get(path) ?? [];
    if (!handler) {
      const message = `The worker has no service "${service}". It may need an upgrade.`;
      return channel.fail(new FarhandError("unsupported", message));
    }
    try {
      await handler(channel);
    } catch (error) {
      const level = hasCode(error, "link_down") ? "debug" : "error";
      context.logger[level]("A service failed", { service, error: messageOf(error) });
    } finally {
      channel.close();
    }
  }

  const onData = widenIfFast(session, context);
  session.on("stream", (request, { ":path": path = "" }) => {
    const channel = track(request, context, channels);
    request.on("data", onData);
    if (request.closed || request.destroyed) return;
    request.respond({ ":status": 200 });
    if (path === controlPath) control.resolve(channel);
    else void serve(path, channel);
  });
  bind(session, carrier, stream, (reason) => {
    control.resolve(failedChannel(reason));
    for (const channel of channels) channel.cut(reason);
  });
  return { session, control: control.promise };
}

/**
 * The result is to be given each chunk that arrives. Once a wide window's worth has come within two seconds,
 * every channel gets that window. On a slow link, it would only make small messages wait longer.
 */
function widenIfFast(session: http2.Http2Session, { clock }: Context): (chunk: Buffer) => void {
  let [since, bytes, isWide] = [0, 0, false];
  return ({ length }) => {
    if (isWide) return;
    const now = clock.now();
    if (now - since > 2000) [since, bytes] = [now, 0];
    isWide = (bytes += length) >= bounds.wideWindowBytes;
    if (isWide && !session.destroyed)
      session.settings({ initialWindowSize: bounds.wideWindowBytes });
  };
}

function servicePath(service: string): string {
  return servicePrefix + encodeURIComponent(service.toWellFormed());
}

/** A channel stays in the set for as long as it holds its stream, which can outlast `closed`. */
function track(stream: http2.Http2Stream, context: Context, channels?: Set<StreamChannel>) {
  const channel = new StreamChannel(stream, context);
  channels?.add(channel);
  stream.on("close", () => channels?.delete(channel));
  return channel;
}

/** Makes the layers live and die together. `onLost` is always given a `link_down`. */
function bind(
  session: http2.Http2Session,
  carrier: Duplex,
  stream: ByteStream,
  onLost: (reason: FarhandError) => void,
): void {
  session.setLocalWindowSize(bounds.linkWindowBytes);
  session.on("error", (error: Error) => stream.destroy(error));
  session.on("goaway", () => stream.destroy());
  session.on("close", () => stream.destroy());
  onAbort(stream.lost, () => {
    const reason = asLinkError(stream.lost.reason);
    onLost(reason.code === "link_down" ? reason : asLinkError(reason.message));
    session.destroy();
    carrier.destroy();
  });
}

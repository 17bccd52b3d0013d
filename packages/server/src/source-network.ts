import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import type { Server } from "node:https";
import type { AddressInfo } from "node:net";
import { hostname, networkInterfaces } from "node:os";
import type { OtherSources, Owner } from "@farhand/agent-chat";
import { FarhandError, messageOf, type StreamEvent } from "@farhand/core";
import { activeTraceparent } from "@farhand/telemetry";
import { getRequestListener } from "@hono/node-server";
import { createParser } from "eventsource-parser";
import { createSourceServer, dialSource, type SourceAddress } from "./source-tls.ts";

export interface SourceNetworkOptions {
  /** The same for every source on the store. Whoever has it can command any chat. */
  secret: string;
  /** Default: loopback. For `0.0.0.0` or `::`, the others try this machine's name and addresses. */
  host?: string;
  /** Default: any free one. */
  port?: number;
  /** How long a command waits for an owner that cannot be reached. Keep it above the lease. Default 15,000. */
  patienceMs?: number;
}

export interface Command {
  method: string;
  /** With its query. */
  path: string;
  body?: Uint8Array;
}

/** Names the lease under which the sender takes the receiver to own the chat. */
export const epochHeader = "farhand-epoch";

/** A source's address is stored in its leases, which have room for about this many hosts. */
const maxHosts = 6;
/** The secret must be long, since whoever overhears a handshake can try guesses at it offline. */
const minSecretLength = 32;

/** Where the other sources on a store reach this one, and how it reaches them. */
export class SourceNetwork implements OtherSources, AsyncDisposable {
  readonly address: string;
  readonly port: number;
  readonly patienceMs: number;
  readonly #secret: string;
  readonly #server: Server;

  private constructor(server: Server, id: string, options: SourceNetworkOptions) {
    const bound = server.address() as AddressInfo;
    this.address = [id, bound.port, ...hostsOf(bound.address)].join(" ");
    this.port = bound.port;
    this.patienceMs = options.patienceMs ?? 15_000;
    this.#secret = options.secret;
    this.#server = server;
  }

  /** Give the result to both `createSource` and `createApi`, as `others`. */
  static async listen(options: SourceNetworkOptions): Promise<SourceNetwork> {
    const { secret, host = "127.0.0.1", port = 0 } = options;
    if (secret.length < minSecretLength) {
      const message = `The secret must have at least ${minSecretLength} random characters. "openssl rand -hex 32" makes one.`;
      throw new FarhandError("invalid_input", message);
    }
    const id = crypto.randomUUID().slice(-12);
    const server = createSourceServer(secret, id);
    await once(server.listen(port, host), "listening").catch((cause: unknown) => {
      const message = `Cannot listen for other sources on ${host}:${port}: ${messageOf(cause)}`;
      throw new FarhandError("conflict", message, { cause });
    });
    return new SourceNetwork(server, id, options);
  }

  answerWith(handler: (request: Request) => Promise<Response>): void {
    const listener = getRequestListener(handler, { overrideGlobalObjects: false });
    this.#server.on("request", (...args) => void listener(...args));
  }

  /** Throws `link_down` only if nothing was sent. After any other failure the command may have arrived. */
  async send(owner: Owner, command: Command, signal: AbortSignal): Promise<IncomingMessage> {
    const socket = await dialSource(this.#secret, parseAddress(owner.address ?? ""), signal);
    const { method, path, body } = command;
    const traceparent = activeTraceparent();
    const headers = {
      [epochHeader]: owner.epoch,
      "content-type": "application/json",
      ...(traceparent && { traceparent }),
    };
    return new Promise((resolve, reject) => {
      request({ createConnection: () => socket, method, path, headers, signal }, resolve)
        .on("error", reject)
        .end(body);
    });
  }

  async *follow(
    id: string,
    owner: Owner,
    after: number,
    signal: AbortSignal,
  ): AsyncGenerator<StreamEvent> {
    const path = `/v1/chats/${encodeURIComponent(id)}/stream?after=${after}`;
    const response = await this.send(owner, { method: "GET", path }, signal);
    const events: StreamEvent[] = [];
    // The stream just ends if the owner refuses it or sends an error. The caller then tries again.
    const parser = createParser({
      onEvent({ event, data }) {
        if (event !== "error") events.push(JSON.parse(data));
      },
    });
    for await (const text of response.setEncoding("utf8")) {
      parser.feed(text);
      yield* events.splice(0);
    }
  }

  /** Stops answering. Do this before closing the source, so that commands wait for its successor. */
  async close(): Promise<void> {
    this.#server.close().closeAllConnections();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

function hostsOf(bound: string): string[] {
  if (bound !== "0.0.0.0" && bound !== "::") return [bound];
  const addresses = Object.values(networkInterfaces())
    .flatMap((all = []) => all)
    .filter(
      ({ internal, family, scopeid }) =>
        !internal && (family === "IPv4" || (bound === "::" && !scopeid)),
    )
    .sort((a, b) => a.family.localeCompare(b.family))
    .map(({ address }) => address);
  return [hostname(), ...addresses].slice(0, maxHosts);
}

function parseAddress(address: string): SourceAddress {
  const [id = "", port, ...hosts] = address.split(" ");
  return { id, port: Number(port), hosts };
}

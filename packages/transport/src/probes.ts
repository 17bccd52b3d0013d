import { generateKeyPairSync, randomUUID } from "node:crypto";
import { FarhandError, protocolVersion, toErrorInfo } from "@farhand/core";
import { examine, type Finding } from "@farhand/core/api";
import { abortable } from "@farhand/core/support";
import { type Context, createContext, type TransportOptions } from "./context.ts";
import { isHubRefusal, purposes } from "./hub/hub-protocol.ts";
import { register } from "./hub/hub-registration.ts";
import { type Identity, readKeyFile } from "./worker/key-file.ts";
import { fingerprint } from "./pairing/keys.ts";
import {
  answerSchema,
  helloSchema,
  hubVersion,
  readPreamble,
  writePreamble,
} from "./connection/preamble.ts";
import { refusalError } from "./pairing/refusal.ts";
import { secureAsServer } from "./connection/tls.ts";
import { dial, type WebSocketStream } from "./connection/websocket.ts";

// Each probe hangs up before the step that would make it a link, so it replaces none that is up.

/** For each of a probe's two steps: to connect, and to be answered. */
const stepMs = 4000;

function probing(options: TransportOptions): Context {
  return createContext({ ...options, timings: { ...options.timings, handshakeMs: stepMs } });
}

function connect(url: string, context: Context, purpose?: string): Promise<WebSocketStream> {
  return dial(url, context, new AbortController().signal, purpose);
}

async function withStream<T>(stream: WebSocketStream, context: Context, talk: () => Promise<T>) {
  stream.limitHandshake(context);
  return abortable(talk(), stream.lost).finally(() => stream.destroy());
}

/** Registers as the source of a fleet that nobody has, which takes only the token. */
export function probeHub(url: string, token: string, options: TransportOptions): Promise<Finding> {
  const context = probing(options);
  const check = async () => {
    const { privateKey: fleetKey } = generateKeyPairSync("ed25519");
    const stream = await connect(url, context, purposes.register());
    const who = { source: `probe-${randomUUID()}`, token, fleetKey, context };
    await withStream(stream, context, () => register(url, stream, who));
    return `It takes this source's token, on hub protocol ${hubVersion}.`;
  };
  return examine("hub", check, { subject: url, url });
}

/** For a worker that the source dials. */
export function probeWorker(name: string, url: string, options: TransportOptions) {
  const context = probing(options);
  const check = async () => {
    const stream = await connect(url, context).catch((error: unknown) => {
      const { message, reason = "worker_not_listening" } = toErrorInfo(error);
      throw new FarhandError("link_down", `The source dials it. ${message}`, { reason });
    });
    const hello = await withStream(stream, context, () =>
      readPreamble(stream, helloSchema, "worker", "source"),
    );
    if (hello.name === name) return `It answers at ${url}.`;
    const message = `The worker at ${url} is "${hello.name}". Pair "${name}" again, with its own address.`;
    throw new FarhandError("pairing_refused", message);
  };
  return examine("link", check, { subject: name, url });
}

/**
 * Tries each address in a worker's key file, as far as the proof that the source holds its key.
 * The worker may be running. Throws if the file cannot be used.
 */
export async function probeSource(
  keyFile: string,
  options: TransportOptions = {},
): Promise<Finding[]> {
  const { joined, joining, fleet } = await readKeyFile(keyFile);
  const identity = joined ?? joining;
  if (!identity) throw new FarhandError("not_found", `There is no key in ${keyFile}.`);
  const { name: subject, url } = identity;
  // The join code's hubs may have been replaced since.
  const learned = new Set(fleet?.sources.flatMap((source) => source.hubs ?? []));
  const hubs = identity.hubs && learned.size > 0 ? [...learned] : (identity.hubs ?? []);
  const context = probing(options);
  const link = (address: string, open: () => Promise<WebSocketStream>) =>
    examine("link", async () => checkSourceKey(await open(), address, identity, context), {
      subject,
      url: address,
    });
  const throughHub = async (hub: string): Promise<Finding[]> => {
    const call = connect(hub, context, purposes.call(fleet?.ticket ?? identity.ticket ?? ""));
    const admit = async () => {
      await call.catch((error: unknown) => {
        if (!isHubRefusal(error, "no_source")) throw error;
      });
      return "It takes this worker's ticket.";
    };
    const found = await examine("hub", admit, { subject: hub, url: hub });
    return found.state === "ok" ? [found, await link(hub, () => call)] : [found];
  };
  if (url) return [await link(url, () => connect(url, context))];
  if (hubs.length > 0) return (await Promise.all(hubs.map(throughHub))).flat();
  const seen = "Its source dials it, so only the source can try the link.";
  return [{ hop: "link", state: "note", subject, seen }];
}

function checkSourceKey(
  stream: WebSocketStream,
  url: string,
  identity: Identity,
  context: Context,
) {
  const { name, pool, key, codeKey, id } = identity;
  return withStream(stream, context, async () => {
    writePreamble(stream, { name, key: fingerprint(key), code: codeKey && id, pool });
    const answer = await readPreamble(stream, answerSchema, "source");
    if ("refused" in answer) throw refusalError(answer.refused, name, pool);
    await secureAsServer(stream, answer.use === "code" ? (codeKey ?? key) : key);
    return `The source at ${url} holds its key, on protocol ${protocolVersion}.`;
  });
}

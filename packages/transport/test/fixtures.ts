import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { FarhandError, type Json, type RecordStore } from "@farhand/core";
import type { VersionedRecord } from "@farhand/core/store";
import { onTestFinished } from "vitest";
import { freePort } from "../../core/test/ports.ts";
import { type Channel, type Services, SourceEndpoint, WorkerEndpoint } from "../src/index.ts";
import { Hub, type HubOptions } from "../src/index.ts";
import type { SourceEndpointOptions, WorkerEndpointOptions, WorkerStatus } from "../src/index.ts";

export { freePort };

export const timings = { heartbeatMs: 25, retryFirstMs: 5, retryMaxMs: 25, lingerMs: 100 };

class MapRecords implements RecordStore {
  readonly map = new Map<string, VersionedRecord>();
  away = false;
  calls = 0;

  async getRecord(collection: string, key: string) {
    return this.#reach().get(`${collection}/${key}`);
  }

  async listRecords(collection: string) {
    return [...this.#reach()]
      .flatMap(([path, record]) => (path.startsWith(`${collection}/`) ? [record] : []))
      .sort((a, b) => a.key.localeCompare(b.key));
  }

  async putRecord(collection: string, key: string, value: Json, version: number) {
    const path = `${collection}/${key}`;
    this.#at(path, version).set(path, { key, value, version: version + 1 });
    return version + 1;
  }

  async deleteRecord(collection: string, key: string, version: number) {
    this.#at(`${collection}/${key}`, version).delete(`${collection}/${key}`);
  }

  #at(key: string, version: number) {
    if ((this.#reach().get(key)?.version ?? 0) === version) return this.map;
    throw new FarhandError("conflict", "The record has changed.");
  }

  #reach() {
    this.calls++;
    if (this.away) throw new FarhandError("store_unavailable", "The store is away.");
    return this.map;
  }
}

export function recordingLogger() {
  const lines: string[] = [];
  const log = (message: string, fields?: unknown) => {
    lines.push(`${message} ${JSON.stringify(fields)}`);
  };
  return { lines, debug: log, info: log, warn: log, error: log };
}

export async function echo(channel: Channel): Promise<void> {
  for await (const message of channel) await channel.send(message);
}

export async function readAll(channel: Channel): Promise<string[]> {
  return Array.fromAsync(channel, (message) => Buffer.from(message).toString());
}

/** Sends one message, takes one answer and closes the channel. */
export async function ask(channel: Channel, text: string): Promise<string | undefined> {
  void channel.send(Buffer.from(text));
  for await (const message of channel) return Buffer.from(message).toString();
  return undefined;
}

export function newKeyFile(): string {
  const directory = mkdtempSync(join(tmpdir(), "farhand-transport-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return join(directory, "keys", "worker.json");
}

export function startSource(options: Partial<SourceEndpointOptions> = {}): SourceEndpoint {
  const source = new SourceEndpoint({ records: new MapRecords(), timings, ...options });
  onTestFinished(() => source.close());
  return source;
}

export async function startWorker(options: Partial<WorkerEndpointOptions>) {
  const statuses: WorkerStatus[] = [];
  const worker = await WorkerEndpoint.start({
    keyFile: options.keyFile ?? newKeyFile(),
    services: { echo } satisfies Services,
    onStatus: (status) => statuses.push(status),
    timings,
    ...options,
  });
  onTestFinished(() => worker.close());
  const errors = () => statuses.flatMap((status) => (status.online ? [] : [status.error]));
  return Object.assign(worker, { statuses, errors });
}

export const token = "t".repeat(32);

export async function startHub(options: Partial<HubOptions> = {}): Promise<Hub> {
  const hub = await Hub.start({ listen: { port: 0 }, tokens: [token], timings, ...options });
  onTestFinished(() => hub.close());
  return hub;
}

export const directions = ["the worker dials", "the source dials", "both dial a hub"] as const;

/** A source, and the means to pair and start its worker "box", in any direction. */
export async function arrange(
  direction: (typeof directions)[number],
  options: Partial<SourceEndpointOptions> = {},
) {
  const records = options.records instanceof MapRecords ? options.records : new MapRecords();
  const hubs = direction === "both dial a hub" ? [(await startHub()).url] : undefined;
  const hub = options.hub ?? (hubs && { urls: hubs, token });
  const source = startSource({ records, hub, ...options });
  const listen = direction === "the source dials" ? { port: await freePort() } : undefined;
  const route = listen
    ? { dial: `ws://127.0.0.1:${listen.port}` }
    : hub
      ? {}
      : { url: (await source.listen({ port: 0 })).url };
  await source.register();
  await source.dialAll();
  return {
    records,
    source,
    route,
    hub,
    peer: source.peer("box"),
    pair: () => source.pair("box", route),
    start: (options: Partial<WorkerEndpointOptions>) => startWorker({ listen, ...options }),
  };
}

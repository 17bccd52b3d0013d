import {
  type ChatClient,
  type ChatSession,
  type Clock,
  FarhandError,
  fromErrorInfo,
  hasCode,
  systemClock,
} from "@farhand/core";
import type { ClientInfo, ModelQuery, OpenRequest, StoreKnowledge } from "@farhand/core/backend";
import { parseOrThrow, sleep } from "@farhand/core/support";
import type { Copies, Merges, Workdirs } from "@farhand/core/workdirs";
import type { Link, Peer } from "@farhand/transport";
import { z } from "zod";
import { RemoteSession } from "./chat/remote-session.ts";
import {
  answerSchemas,
  encode,
  failureSchema,
  type Question,
  readerOf,
  services,
  type SourceIds,
} from "./wire.ts";
import { copiesOver, mergesOver, workdirsOver } from "./services/remote-files.ts";

/** A link leads to one worker process, so it is asked who it is only once. */
const infos = new WeakMap<Link, ClientInfo>();

/** A worker's back ends, as a `ChatClient` on the source. Its sessions ride out cut links. */
export class ChatClientOverTransport implements ChatClient {
  readonly #peer: Peer;
  readonly #clock: Clock;
  readonly #ids: SourceIds;
  readonly workdirs: Workdirs;
  readonly copies: Copies;
  readonly merges: Merges;

  /**
   * `source` tells this source's turns from others' in the worker's load. `store` is the store's
   * `instanceId`, by which a worker keeps a running turn from a copy of that store.
   */
  constructor(
    peer: Peer,
    { clock = systemClock, source = "", store }: { clock?: Clock } & SourceIds = {},
  ) {
    this.workdirs = workdirsOver(peer);
    this.copies = copiesOver(peer);
    this.merges = mergesOver(peer);
    this.#ids = { source, store };
    this.#peer = peer;
    this.#clock = clock;
  }

  info(signal?: AbortSignal, onWait?: (detail: string) => void): Promise<ClientInfo> {
    const identify = async (link: Link) => {
      const known = infos.get(link);
      if (known) return known;
      const { boot, backends, rootless } = await ask(
        link,
        { type: "info" },
        answerSchemas.info,
        signal,
      );
      const info = { boot, reattach: true, backends, rootless };
      infos.set(link, info);
      return info;
    };
    return this.#onLiveLink(signal, identify, onWait);
  }

  open(request: OpenRequest): ChatSession {
    return new RemoteSession(this.#peer, request, this.#clock, this.#ids);
  }

  async held(signal?: AbortSignal) {
    return (await this.#ask({ type: "held" }, answerSchemas.held, signal)).chats;
  }

  async forget(key: string, placement: number, signal?: AbortSignal, known?: StoreKnowledge) {
    const question = { type: "forget", key, placement, known, store: this.#ids.store } as const;
    return (await this.#ask(question, answerSchemas.forget, signal)).reports;
  }

  async models(query: ModelQuery, signal?: AbortSignal) {
    return (await this.#ask({ type: "models", query }, answerSchemas.models, signal)).models;
  }

  async runtime(backend: string, signal?: AbortSignal) {
    return (await this.#ask({ type: "runtime", backend }, answerSchemas.runtime, signal)).name;
  }

  #ask<T>(question: Question, schema: z.ZodType<T>, signal?: AbortSignal): Promise<T> {
    return this.#onLiveLink(signal, (link) => ask(link, question, schema, signal));
  }

  async #onLiveLink<T>(
    signal: AbortSignal | undefined,
    work: (link: Link) => Promise<T>,
    onWait?: (detail: string) => void,
  ): Promise<T> {
    while (true) {
      const link = await this.#peer.connected(signal, onWait);
      try {
        return await work(link);
      } catch (error) {
        if (!hasCode(error, "link_down")) throw error;
        await sleep(this.#clock, 20, signal);
      }
    }
  }
}

async function ask<T>(
  link: Link,
  question: Question,
  schema: z.ZodType<T>,
  signal?: AbortSignal,
): Promise<T> {
  await using channel = link.open(services.control);
  void channel.send(encode(question));
  const answer = await readerOf(channel, z.unknown(), "source")(signal);
  if (!answer) throw new FarhandError("protocol", "The worker closed a channel without answering.");
  const failure = failureSchema.safeParse(answer).data?.error;
  if (failure) throw fromErrorInfo(failure);
  return parseOrThrow(schema, answer, "The worker's answer", "protocol");
}

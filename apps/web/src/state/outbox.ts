import { type FarhandClient, resend } from "@farhand/client";
import { type ApprovalMode, hasCode, messageOf, systemClock } from "@farhand/core";
import { isFreer } from "@farhand/core/chat";
import { sleep } from "@farhand/core/support";
import { createStore, del, set, setMany, values } from "idb-keyval";
import { createValue } from "./value.ts";

export interface Draft {
  text: string;
  files: File[];
  approve: ApprovalMode;
  steer: boolean;
}

export interface Outgoing extends Draft {
  /** The source stores a prompt once, however often it gets this id. */
  id: string;
  chatId: string;
  at: number;
  /** It has been sent before, with no answer. */
  retried?: boolean;
  /** Whether `approve` was lowered after it was first sent. */
  tightened?: boolean;
  /** Why it is not being sent. */
  refusal?: string;
  /** Once the source has it: the number of its event. */
  seq?: number;
}

const kept = createStore("farhand-outbox", "prompts");
/** Tells the other tabs the id of a prompt that is no longer kept. */
const tabs = new BroadcastChannel("farhand-outbox");
/** The errors after which a prompt is sent again. */
const passingCodes = ["link_down", "store_unavailable", "closed"] as const;
const retryMs = 1000;
const answerMs = 15_000;
/** Time for a chat's view to show a stored prompt, before its stand-in goes. */
const lingerMs = 5000;
/** A prompt left by a page that closed longer ago than this may no longer be wanted. */
const staleMs = 10 * 60_000;

/** Keeps each prompt, across reloads, until the source has stored it. The prompts of one chat go in order. */
export class Outbox {
  readonly prompts = createValue<Outgoing[]>([]);
  readonly #client: FarhandClient;
  readonly #sending = new Set<string>();

  constructor(client: FarhandClient) {
    this.#client = client;
  }

  /** Takes up what an earlier page left. */
  async resume(): Promise<void> {
    tabs.addEventListener("message", ({ data }: MessageEvent<string>) => this.#forget(data));
    const left = await values<Outgoing>(kept);
    for (const prompt of left.toSorted((a, b) => a.at - b.at)) {
      const isStale = Date.now() - prompt.at > staleMs;
      const refusal = isStale ? "The page closed before the source confirmed this." : undefined;
      this.#update({ refusal, ...prompt });
    }
  }

  /** Resolves once the prompt would survive a reload. */
  async add(chatId: string, draft: Draft): Promise<void> {
    const prompt = { ...draft, chatId, id: crypto.randomUUID(), at: Date.now() };
    await set(prompt.id, prompt, kept);
    this.#update(prompt);
  }

  /** Lets no turn or prompt of the chat approve more than `approve`, sent or not. It outlasts a cut. */
  async tighten(chatId: string, approve: ApprovalMode): Promise<void> {
    if (approve === "all") return;
    const freer = this.prompts
      .snapshot()
      .filter(
        (one) => one.chatId === chatId && one.seq === undefined && isFreer(one.approve, approve),
      )
      .map((one) => ({ ...one, approve, tightened: true }));
    for (const prompt of freer) this.#update(prompt);
    await Promise.all([
      this.#sendMode(chatId, approve),
      setMany(
        freer.map((one) => [one.id, one]),
        kept,
      ),
    ]);
  }

  retry(prompt: Outgoing): void {
    this.#update({ ...prompt, refusal: undefined });
  }

  /** Stops sending it again. An attempt that is under way may still succeed. */
  async hold(prompt: Outgoing): Promise<void> {
    await this.#refuse(prompt, "Held back. An earlier attempt may have reached the source.");
  }

  async discard(id: string): Promise<void> {
    this.#forget(id);
    await del(id, kept);
    // oxlint-disable-next-line unicorn/require-post-message-target-origin
    tabs.postMessage(id);
  }

  #forget(id: string): void {
    this.prompts.set(this.prompts.snapshot().filter((prompt) => prompt.id !== id));
  }

  async #refuse(prompt: Outgoing, refusal: string): Promise<void> {
    this.#update({ ...prompt, refusal });
    await set(prompt.id, { ...prompt, refusal }, kept);
  }

  #update(prompt: Outgoing): void {
    const all = this.prompts.snapshot();
    const index = all.findIndex(({ id }) => id === prompt.id);
    this.prompts.set(index < 0 ? [...all, prompt] : all.with(index, prompt));
    void this.#drain(prompt.chatId);
  }

  async #drain(chatId: string): Promise<void> {
    if (this.#sending.has(chatId)) return;
    this.#sending.add(chatId);
    const isDue = (prompt: Outgoing) =>
      prompt.chatId === chatId && !prompt.refusal && prompt.seq === undefined;
    for (let prompt; (prompt = this.prompts.snapshot().find(isDue));) {
      const { id } = prompt;
      const outcome = await this.#send(prompt);
      // Meanwhile it may have been held back or discarded.
      const now = this.prompts.snapshot().find((other) => other.id === id);
      if (!now) continue;
      if (outcome.seq !== undefined) {
        this.#update({ ...now, ...outcome });
        // An attempt from before a change of mode may be the one that was stored.
        if (now.tightened) await this.#sendMode(chatId, now.approve).catch(() => {});
        setTimeout(() => void this.discard(id), lingerMs);
        await del(id, kept).catch(() => {});
      } else if (outcome.refusal) await this.#refuse(now, outcome.refusal).catch(() => {});
      else {
        this.#update({ ...now, ...outcome });
        await sleep(systemClock, retryMs);
      }
    }
    this.#sending.delete(chatId);
  }

  #sendMode(chatId: string, approve: ApprovalMode): Promise<void> {
    return resend(() => this.#client.tighten(chatId, approve), { codes: passingCodes });
  }

  async #send({ chatId, id, text, files, approve, steer }: Outgoing): Promise<Partial<Outgoing>> {
    try {
      const attachments = files.length > 0 ? await Promise.all(files.map(encode)) : undefined;
      const request = { id, text, approve, steer, attachments, questions: true };
      const sent = this.#client.send(chatId, request).then(({ seq }) => ({ seq }));
      // A connection can die without a word. An upload gets a millisecond for each 20 bytes.
      const bytes = files.reduce((sum, { size }) => sum + size, text.length);
      return await Promise.race([
        sent,
        sleep(systemClock, answerMs + bytes / 20).then(() => ({ retried: true })),
      ]);
    } catch (error) {
      return hasCode(error, ...passingCodes) ? { retried: true } : { refusal: messageOf(error) };
    }
  }
}

async function encode(file: File) {
  const data = new Uint8Array(await file.arrayBuffer()).toBase64();
  return { name: file.name, mimeType: file.type || "application/octet-stream", data };
}

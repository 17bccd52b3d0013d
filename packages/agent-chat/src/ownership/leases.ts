import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { type Clock, FarhandError, hasCode, type Store } from "@farhand/core";
import type { ChatRecord, Commit } from "@farhand/core/store";
import { isProcessGone } from "@farhand/core/support";
import type { Owner } from "./other-sources.ts";

const defaultLeaseMs = 10_000;

/** The lease of an open chat. */
interface Hold {
  /** When the last request that took or renewed it was sent. The store can only have seen it later. */
  sentAt: number;
  lost: AbortController;
}

/** Tells apart machines and containers that share a host name, and cannot see each other's processes. */
function processSpace(): string {
  try {
    const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").slice(0, 8);
    return `${boot}-${readlinkSync("/proc/self/ns/pid").replace(/\D/g, "")}`;
  } catch {
    return "";
  }
}

function parseName(owner: string) {
  const [host, pid, space, _random, address] = owner.split("/");
  return { host, pid, space, address: address || undefined };
}

/** One source's leases. Its name says where it runs, so that a restart need not wait them out. */
export class Leases {
  readonly ms: number;
  /** How often to renew them, and to look for those of others that have lapsed. */
  readonly periodMs: number;
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #space = processSpace();
  readonly #random = crypto.randomUUID();
  readonly #owner: string;
  /** For a source with rivals: its last renewal, and the first one after its last long silence. */
  readonly #renewals?: { last: number; resumed: number };
  readonly #holds = new Map<string, Hold>();

  constructor(store: Store, clock: Clock, ms = defaultLeaseMs, address?: string) {
    this.#owner = [hostname(), process.pid, this.#space, this.#random, address].join("/");
    if (address) this.#renewals = { last: clock.now(), resumed: -Infinity };
    this.#store = store;
    this.#clock = clock;
    this.ms = ms;
    this.periodMs = Math.min(ms, defaultLeaseMs) / 5;
  }

  /** Whether no open chat's lease can have expired. */
  get allSure(): boolean {
    return this.#holds.values().every((hold) => this.#isSure(hold));
  }

  ownerOf({ lease: { owner, epoch } }: ChatRecord): Owner | undefined {
    if (owner === null) return undefined;
    return { epoch, here: owner === this.#owner, address: parseName(owner).address };
  }

  /** A wrong guess that the holder is dead is safe: the new epoch fences it. */
  async acquire({ id, lease: { owner } }: ChatRecord): Promise<ChatRecord> {
    const { host, pid, space } = parseName(owner ?? "");
    const isDead = host === hostname() && space === this.#space && isProcessGone(Number(pid));
    const held = (cause?: unknown) => {
      const holder = pid ? `process ${pid} on ${host}` : "another source";
      const message = `Chat ${id} is open in ${holder}. Close it there; if that has died, try again in ${this.ms / 1000} s.`;
      return new FarhandError("conflict", message, { cause });
    };
    if (owner !== null && owner !== this.#owner && !isDead && this.#isRecovering) throw held();
    try {
      return await this.#store.acquireLease(
        id,
        this.#owner,
        this.ms,
        (isDead && owner) || undefined,
      );
    } catch (cause) {
      throw hasCode(cause, "conflict") ? held(cause) : cause;
    }
  }

  /** Acquires a lease, and vouches for it until `forget`. `lost` aborts if it turns out to be gone. */
  async hold(
    free: ChatRecord,
  ): Promise<{ record: ChatRecord; lost: AbortSignal; forget: () => void }> {
    const hold = { sentAt: this.#clock.now(), lost: new AbortController() };
    const record = await this.acquire(free);
    this.#holds.set(record.id, hold);
    const forget = () => {
      if (this.#holds.get(record.id) === hold) this.#holds.delete(record.id);
    };
    return { record, lost: hold.lost.signal, forget };
  }

  async renew(): Promise<void> {
    const sentAt = this.#clock.now();
    const holds = [...this.#holds];
    const renewed = new Set(await this.#store.renewLeases(this.#owner, this.ms));
    if (this.#renewals) {
      const now = this.#clock.now();
      if (now - this.#renewals.last > this.ms / 2) this.#renewals.resumed = now;
      this.#renewals.last = now;
    }
    for (const [id, hold] of holds) {
      if (renewed.has(id)) hold.sentAt = sentAt;
      else hold.lost.abort(new FarhandError("fenced", `Another source has taken chat ${id}.`));
    }
  }

  /**
   * Resolves only while the chat's lease is sure. A source that was frozen with a commit in flight
   * would otherwise wake and act on it, say by starting a tool.
   */
  async commit(id: string, batch: Commit): Promise<void> {
    const hold = this.#holds.get(id);
    // Signed, so that the store's own log shows which source wrote what.
    await this.#store.commit(id, { ...batch, id: `${this.#random}/${batch.id}` });
    await this.confirm(id, hold);
  }

  /** Resolves once the lease of an open chat is sure. Throws `fenced` if another source has it. */
  async confirm(id: string, hold = this.#holds.get(id)): Promise<void> {
    while (hold && !this.#isSure(hold)) {
      hold.lost.signal.throwIfAborted();
      if (this.#holds.get(id) !== hold) throw new FarhandError("closed", `Chat ${id} was closed.`);
      await this.renew();
    }
  }

  /** After an outage every lease may have lapsed. Their owners get a moment to renew them. */
  get #isRecovering(): boolean {
    if (!this.#renewals) return false;
    const now = this.#clock.now();
    return now - this.#renewals.last > this.ms / 2 || now - this.#renewals.resumed < this.ms / 2;
  }

  #isSure({ sentAt, lost }: Hold): boolean {
    const age = this.#clock.now() - sentAt;
    // A clock that was set back says nothing of how long it has been.
    return age >= 0 && age < this.ms && !lost.signal.aborted;
  }
}

import type { Clock } from "@farhand/core";
import type { Session, SessionState } from "./session.ts";

/** Unloads a chat that has had nothing to do for `idleMs`, or sooner if too many are in memory. */
export class IdleChats {
  readonly #clock: Clock;
  readonly #idleMs: number;
  readonly #mostLoaded: number;
  /** Oldest first, each with the function that cancels its timer. */
  readonly #idle = new Map<Session, () => void>();
  readonly #busy = new Set<Session>();

  constructor(clock: Clock, idleMs: number, mostLoaded: number) {
    this.#clock = clock;
    this.#idleMs = idleMs;
    this.#mostLoaded = mostLoaded;
  }

  track(session: Session, state: SessionState): void {
    this.#idle.get(session)?.();
    this.#idle.delete(session);
    this.#busy.delete(session);
    if (state === "unloaded" || this.#idleMs === Infinity) return;
    const unload = () => void session.unload();
    if (state === "busy") this.#busy.add(session);
    else this.#idle.set(session, this.#clock.after(this.#idleMs, unload));
    const [oldest] = this.#idle.keys();
    if (oldest && this.#idle.size + this.#busy.size > this.#mostLoaded) {
      this.track(oldest, "unloaded");
      void oldest.unload();
    }
  }
}

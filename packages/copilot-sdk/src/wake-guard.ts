import type { SessionEvent } from "@github/copilot-sdk";
import type { SdkSession } from "./sdk.ts";

/**
 * The runtime wakes the model when a detached command ends. Between turns nobody would record what
 * the model then says or does, so the news waits in the runtime's queue until the next prompt.
 */
export class WakeGuard {
  readonly #session: SdkSession;
  #needed = false;
  #held = false;

  constructor(session: SdkSession) {
    this.#session = session;
  }

  observe(event: SessionEvent): void {
    if (event.type !== "tool.execution_start") return;
    this.#needed ||= (event.data.arguments as { detach?: unknown } | undefined)?.detach === true;
  }

  /** As a turn ends. */
  async hold(): Promise<void> {
    if (!this.#needed || this.#held) return;
    this.#held = true;
    await this.#session.rpc.queue?.setDrainPaused({ paused: true });
  }

  /** Once the next turn's prompt has been sent. */
  async release(): Promise<void> {
    if (!this.#held) return;
    this.#held = false;
    await this.#session.rpc.queue?.setDrainPaused({ paused: false });
  }
}

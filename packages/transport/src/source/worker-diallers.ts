import { whenAborted } from "@farhand/core/support";
import type { Context } from "../context.ts";
import type { Pairing } from "../pairing/pairings.ts";
import { redial } from "../connection/redial.ts";
import { dial } from "../connection/websocket.ts";
import type { WorkerLinks } from "./worker-links.ts";

/** A source's loops for the workers that listen: one for each pairing. */
export class WorkerDiallers {
  readonly #context: Context;
  readonly #links: WorkerLinks;
  /** By pairing id. */
  readonly #loops = new Map<string, { name: string; stop: AbortController }>();

  constructor(context: Context, links: WorkerLinks) {
    this.#context = context;
    this.#links = links;
  }

  /** Does nothing for a pairing that has its loop, or whose worker dials. */
  start(name: string, { id, route }: Pairing): void {
    if (!("dial" in route) || this.#loops.has(id)) return;
    const stop = new AbortController();
    this.#loops.set(id, { name, stop });
    void redial(this.#context, stop.signal, async () => {
      try {
        const stream = await dial(route.dial, this.#context, stop.signal);
        await whenAborted((await this.#links.admit(stream, name)).closed);
        return true;
      } catch (error) {
        this.#links.logFailure(error);
        return false;
      }
    });
  }

  stop(which: (name: string, id: string) => boolean): void {
    for (const [id, { name, stop }] of this.#loops) {
      if (which(name, id) && this.#loops.delete(id)) stop.abort();
    }
  }
}

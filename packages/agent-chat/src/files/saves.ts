import type { Save } from "@farhand/core";
import { parseOrThrow } from "@farhand/core/support";
import {
  type Recovered,
  recoverRequestSchema,
  saveIdSchema,
  type Workdirs,
} from "@farhand/core/workdirs";
import { workdirsOf } from "../connect.ts";
import { connect } from "../connect.ts";
import type { ChatHost } from "../host.ts";

/** The machine that has the save. Default: the source. */
interface Where {
  worker?: string | null;
}

/** What moves and applies replaced in the user's directories. A save stays on its machine, and outlasts its chat. */
export class Saves {
  readonly #host: ChatHost;
  readonly #closed: AbortSignal;

  constructor(host: ChatHost, closed: AbortSignal) {
    this.#host = host;
    this.#closed = closed;
  }

  /** The latest 200, the latest first. */
  async list(where: Where = {}): Promise<Save[]> {
    return (await this.#on(where)).saves(this.#closed);
  }

  /**
   * Puts a save back in its directory, if nobody has worked there since, and otherwise in a new one.
   * `into` must be absent or empty, or be the save's own directory. What it replaces is saved first.
   */
  async recover(
    id: string,
    { into, ...where }: Where & { into?: string } = {},
  ): Promise<Recovered> {
    const request = parseOrThrow(recoverRequestSchema, { id, into }, "The save to recover");
    return (await this.#on(where)).recover(request, this.#closed);
  }

  async discard(id: string, where: Where = {}): Promise<void> {
    parseOrThrow(saveIdSchema, id, "The save's id");
    await (await this.#on(where)).discard(id, this.#closed);
  }

  async #on({ worker = null }: Where): Promise<Workdirs> {
    if (worker === null && this.#host.home) return this.#host.home.workdirs;
    return workdirsOf((await connect(this.#host, worker, this.#closed)).client);
  }
}

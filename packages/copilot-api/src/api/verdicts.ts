import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Clock, type Logger, messageOf } from "@farhand/core";
import { parseJson, Serial } from "@farhand/core/support";
import { z } from "zod";
import { digest } from "./digest.ts";

const verdictSchema = z.object({
  version: z.literal(1),
  verdict: z.enum(["usable", "refused"]),
  /** When the request that showed it was sent. */
  at: z.number(),
});
type Recorded = z.infer<typeof verdictSchema>;
export type Verdict = Recorded["verdict"];

const lifetimeMs = 24 * 60 * 60_000;

/**
 * Which listed models one account may really use. They are kept apart from the listing, so that no
 * refresh can bring a refused model back, and one to a file, so that processes need no lock.
 */
export class Verdicts {
  readonly #directory: string | undefined;
  readonly #clock: Clock;
  readonly #logger: Logger;
  readonly #known = new Map<string, Recorded>();
  readonly #writes = new Serial();

  constructor(directory: string | undefined, clock: Clock, logger: Logger) {
    this.#directory = directory;
    this.#clock = clock;
    this.#logger = logger;
  }

  async of(model: string): Promise<Verdict | undefined> {
    return (await this.#current(model))?.verdict;
  }

  /** A slow answer does not overrule that to a later request. Never throws. */
  async record(model: string, verdict: Verdict, at: number): Promise<void> {
    const known = this.#known.get(model);
    if (verdict === "usable" && known?.verdict === verdict && at - known.at < lifetimeMs) return;
    return this.#writes.run(async () => {
      const current = await this.#current(model);
      const isLater = !current || at > current.at || (at === current.at && verdict === "refused");
      if (!isLater || current?.verdict === verdict) return;
      const recorded = { version: 1, verdict, at } as const;
      this.#known.set(model, recorded);
      if (!this.#directory) return;
      try {
        await mkdir(this.#directory, { recursive: true, mode: 0o700 });
        await writeFile(join(this.#directory, digest(model)), JSON.stringify(recorded));
      } catch (error) {
        this.#logger.warn("Could not store a model's verdict.", { error: messageOf(error) });
      }
    });
  }

  async #current(model: string): Promise<Recorded | undefined> {
    const path = this.#directory && join(this.#directory, digest(model));
    const text = path && (await readFile(path, "utf8").catch(() => undefined));
    const stored = text ? verdictSchema.safeParse(parseJson(text)).data : undefined;
    const known = this.#known.get(model);
    const latest = stored && stored.at >= (known?.at ?? 0) ? stored : known;
    if (latest) this.#known.set(model, latest);
    return latest && Math.abs(this.#clock.now() - latest.at) < lifetimeMs ? latest : undefined;
  }
}

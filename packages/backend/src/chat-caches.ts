import { readdir, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { sessionKeySchema } from "@farhand/core/workdirs";

/** One directory for each chat, holding the cache of its session and its spilled output. */
export class ChatCaches {
  readonly #directory: string;

  constructor(directory: string) {
    this.#directory = directory;
  }

  pathsOf(key: string): { cache: string; spill: string } {
    const home = join(this.#directory, key);
    return { cache: join(home, "session"), spill: join(home, "output") };
  }

  async keys(): Promise<string[]> {
    const names = await readdir(this.#directory).catch(() => []);
    return names.filter((name) => sessionKeySchema.safeParse(name).success);
  }

  /** Records that the chat was in use at `now`. */
  async touch(key: string, now: number): Promise<void> {
    await utimes(join(this.#directory, key), now / 1000, now / 1000).catch(() => {});
  }

  async lastUsed(key: string): Promise<number> {
    const stats = await stat(join(this.#directory, key)).catch(() => undefined);
    return Math.floor(stats?.mtimeMs ?? 0);
  }

  remove(key: string): Promise<void> {
    return rm(join(this.#directory, key), { recursive: true, force: true });
  }
}

import { appendFile, mkdir, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ChatCaches } from "@farhand/backend";

/**
 * Which of the agents' sessions on this machine are each chat's. Only those are ever loaded for it,
 * so neither a stored file nor an imported copy of a chat can reach another's.
 */
export class KeptSessions extends ChatCaches {
  readonly #copilotHome: string;

  constructor(directory: string, copilotHome: string) {
    super(directory);
    this.#copilotHome = copilotHome;
  }

  async of(key: string): Promise<string[]> {
    const text = await readFile(this.pathsOf(key).cache, "utf8").catch(() => "");
    return text.split("\n").filter(Boolean);
  }

  async add(key: string, sessionId: string): Promise<void> {
    const { cache } = this.pathsOf(key);
    await mkdir(dirname(cache), { recursive: true, mode: 0o700 });
    await appendFile(cache, `${sessionId}\n`);
  }

  /** Also drops what Copilot has of the chat, unless that is in the user's own home. */
  override async remove(key: string): Promise<void> {
    for (const id of await this.of(key)) {
      if (!/^[\w-]+$/.test(id)) continue;
      await rm(join(this.#copilotHome, "session-state", id), {
        recursive: true,
        force: true,
        maxRetries: 3,
      });
    }
    await super.remove(key);
  }
}

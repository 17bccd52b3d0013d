import { FarhandError, type Logger, type Store } from "@farhand/core";
import type { GitHubCredential } from "@farhand/core/backend";
import type { Pools } from "@farhand/core/chat";
import type { SetupSources } from "./config/setup.ts";
import type { Workers } from "./connect.ts";
import type { Home, Projects } from "./projects/projects.ts";
import type { Sealer } from "./projects/sealed-files.ts";
import type { Leases } from "./ownership/leases.ts";
import type { UserHandlers } from "./turn/user-handlers.ts";
import type { WorkingFiles } from "./files/working-files.ts";

/** What all the chats of one source share. Its handlers serve the chats that have none. */
export interface ChatHost extends Workers, SetupSources, UserHandlers {
  store: Store;
  /** Every commit goes through them. */
  leases: Pick<Leases, "commit" | "confirm" | "allSure">;
  pools?: Pools;
  files: WorkingFiles;
  projects: Projects;
  /** Without it, only projects on workers can be sent. */
  home?: Home;
  /** Without it, a project whose `.worktreeinclude` names a file cannot be sent. */
  sealer?: Sealer;
  /** The source's GitHub sign-in, if that worker may have it. */
  loginFor?: (worker: string) => Promise<GitHubCredential | undefined>;
  /** For a source that will not stay long enough to see a turn through: its prompts only queue. */
  holdQueues?: boolean;
  /** Told of a chat that closes with a checkpoint still on its worker. Default: a line in the log. */
  onUncollected?: (chatId: string, worker: string | null) => void;
  logger: Logger;
}

export function poolsOf({ pools }: ChatHost): Pools {
  if (pools) return pools;
  throw new FarhandError("unsupported", "This source has no pools of workers.");
}

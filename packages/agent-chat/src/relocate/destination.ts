import type { Pool } from "@farhand/core";
import type { Notice } from "./notices.ts";

/** A chat's next place, as it is recorded. */
export interface Destination {
  worker: string | null;
  cwd: string | null;
  /** Whether the chat goes on with the same files. */
  carried: boolean;
  notices: Notice[];
  /** The rest default to the chat's. `boot` is that of the worker process that has the files. */
  askedCwd?: string;
  boot?: string;
  pool?: Pool | null;
}

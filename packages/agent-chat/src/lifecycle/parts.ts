import type { ChatCheckpoints } from "../files/checkpoints.ts";
import type { ChatConfig } from "../config/config.ts";
import type { ChatEngine } from "./engine.ts";
import type { ChatHost } from "../host.ts";
import type { ChatLog } from "../log/log.ts";

/** What the pieces of one open chat share. */
export interface ChatParts {
  log: ChatLog;
  host: ChatHost;
  config: ChatConfig;
  engine: ChatEngine;
  checkpoints: ChatCheckpoints;
  /** Aborts when the chat closes. */
  closed: AbortSignal;
  /** Runs a step after those that are already waiting. */
  step: (work: () => Promise<unknown>) => Promise<unknown>;
}

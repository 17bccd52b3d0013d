import type { ChatTelemetry } from "@farhand/telemetry";
import type { ChatConfig } from "../config/config.ts";
import type { ChatCheckpoints } from "../files/checkpoints.ts";
import type { ChatHost } from "../host.ts";
import type { ChatLog } from "../log/log.ts";
import type { OpenSession } from "../turn/session.ts";
import type { UserHandlers } from "../turn/user-handlers.ts";
import type { Lifecycle } from "./lifecycle.ts";
import type { Steps } from "./steps.ts";

/** One open chat, as the functions that work on it see it. Those that change it also take a `Step`. */
export interface ChatParts {
  readonly host: ChatHost;
  readonly log: ChatLog;
  readonly steps: Steps;
  readonly life: Lifecycle;
  readonly config: ChatConfig;
  readonly checkpoints: ChatCheckpoints;
  readonly telemetry: ChatTelemetry;
  readonly handlers: () => UserHandlers;
  /** Aborts when the chat closes. */
  readonly closed: AbortSignal;
  /** Its session on a back end, which is kept between turns. */
  session?: OpenSession;
}

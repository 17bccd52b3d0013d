import { hasCode, type Logger, messageOf, toErrorInfo } from "@farhand/core";
import type { Channel, Services } from "@farhand/transport";
import { encode, type services } from "../wire.ts";

/** Serves one channel that a source has opened. What it throws is sent to that source. */
type WorkerService = (channel: Channel) => Promise<void>;

/** What a worker gives its transport. A new service needs a name in `services`, and an entry in `table`. */
export function registerServices(
  table: Record<(typeof services)[keyof typeof services], WorkerService>,
  logger: Logger,
): Services {
  const reportingErrors = (serve: WorkerService) => (channel: Channel) =>
    serve(channel).catch(async (error: unknown) => {
      if (hasCode(error, "link_down") || channel.closed.aborted) return;
      if (!hasCode(error, "session_lost", "fenced", "not_found", "conflict"))
        logger.warn("A chat channel failed.", { error: messageOf(error) });
      await channel.send(encode({ type: "error", error: toErrorInfo(error) }));
    });
  return Object.fromEntries(
    Object.entries(table).map(([name, serve]) => [name, reportingErrors(serve)]),
  );
}

import { listUncovered } from "@farhand/core/workdirs";
import type { ChatParts } from "../lifecycle/parts.ts";

/** A line for each call whose edits the chat's last checkpoint may lack. */
export async function callsAfterCheckpoint({ host, log }: ChatParts): Promise<string[]> {
  const history = await host.files.history(log.id, log.state.key);
  return listUncovered(await history.name(history.wholeChat().after));
}

import type { Clock } from "@farhand/core";
import { bounds } from "./bounds.ts";

const minuteMs = 60_000;

/**
 * Keeps a caller that is refused again and again, or a crowd of them, from filling the log. Returns
 * the function that says whether a message may be logged.
 */
export function repeatFilter(clock: Clock): (message: string) => boolean {
  const said = new Set<string>();
  let since = -Infinity;
  return (message) => {
    if (clock.now() - since >= minuteMs) {
      since = clock.now();
      said.clear();
    }
    if (said.has(message) || said.size >= bounds.refusalsLogged) return false;
    said.add(message);
    return true;
  };
}

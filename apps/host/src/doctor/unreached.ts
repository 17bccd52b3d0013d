import type { Finding, Hop } from "@farhand/core/api";

export function unreached(hop: Hop, subject?: string): Finding {
  return { hop, state: "unreached", subject, seen: "Not reached." };
}

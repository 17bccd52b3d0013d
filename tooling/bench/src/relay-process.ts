import { startFaultyLink } from "@farhand/harness";

/** The network, in a process of its own. Each message sets its round trip, and is answered with its byte count. */

const link = await startFaultyLink({ target: process.argv[2] ?? "" });
process.send?.(link.url);
process.on("message", (roundTripMs: number) => {
  link.delay(roundTripMs);
  process.send?.(link.bytes.up + link.bytes.down);
});
process.on("disconnect", () => process.exit());

import { onAbort } from "@farhand/core/support";
import type { Context } from "../context.ts";
import { watchSilence } from "../connection/heartbeat.ts";
import type { WebSocketStream } from "../connection/websocket.ts";

/** The ends cut their own silent link. The hub waits this many times as long, in case both are gone. */
const silenceFactor = 6;

/** Passes bytes both ways until either stream ends. A slow reader holds back its own sender. */
export function splice(one: WebSocketStream, other: WebSocketStream, context: Context): void {
  const directions = [
    { from: one, to: other, heard: one.bytesReceived },
    { from: other, to: one, heard: other.bytesReceived },
  ];
  for (const { from, to } of directions) {
    from.pipe(to);
    onAbort(from.lost, () => to.destroy());
  }

  // Only whole WebSocket messages are passed on. While one crawls in, its reader gets pings
  // instead, and so does not take a slow link for a dead one.
  const pingReaders = () => {
    for (const direction of directions) {
      if (direction.from.bytesReceived > direction.heard) direction.to.ping();
      direction.heard = direction.from.bytesReceived;
    }
  };
  const timings = { ...context.timings, silenceMs: silenceFactor * context.timings.silenceMs };
  const received = () => one.bytesReceived + other.bytesReceived;
  watchSilence(one, { ...context, timings }, pingReaders, received);
}

import type { Http2Session } from "node:http2";
import { FarhandError } from "@farhand/core";
import { onAbort } from "@farhand/core/support";
import type { ByteStream } from "./byte-stream.ts";
import type { Context } from "../context.ts";

/**
 * Destroys the stream when the peer falls silent, and until then calls `ping` at each beat.
 *
 * On a slow link an answer can queue behind megabytes, so nothing waits for one: each side pings
 * only to be heard, and any byte counts as life. Silence is counted in beats, not by the time of
 * day, so that a pause of our own is not blamed on the peer.
 */
export function watchSilence(
  stream: ByteStream,
  { clock, timings }: Context,
  ping: () => void,
  received = () => stream.bytesReceived,
): void {
  let heard = -1;
  let silentMs = 0;
  let stop = () => {};

  const beat = () => {
    silentMs = received() === heard ? silentMs + timings.heartbeatMs : 0;
    heard = received();
    if (silentMs >= timings.silenceMs) {
      stream.destroy(new FarhandError("link_down", `The link was silent for ${silentMs} ms.`));
    } else {
      stop = clock.after(timings.heartbeatMs, beat);
      ping();
    }
  };
  beat();
  onAbort(stream.lost, () => stop());
}

export function startHeartbeat(
  session: Http2Session,
  stream: ByteStream,
  context: Context,
  onLatency?: (ms: number) => void,
): void {
  watchSilence(stream, context, () => {
    if (!session.destroyed) session.ping((error, ms) => error ?? onLatency?.(ms));
  });
}

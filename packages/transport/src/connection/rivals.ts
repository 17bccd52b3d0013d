import type { Http2Session } from "node:http2";
import { onAbort } from "@farhand/core/support";
import type { ByteStream } from "./byte-stream.ts";
import type { Context } from "../context.ts";

/** The other end of a link that is up, as far as this side knows. */
export interface LinkHolder {
  /** Random for each endpoint, so it differs after a restart. The first release sends none. */
  instance: string | undefined;
  session: Http2Session;
  stream: ByteStream;
}

/**
 * Whether a caller that has proved the same key as `holder` is a second process, running beside it.
 * If not, it is the same one after a cut or a restart, and its link may replace the holder's.
 */
export async function isRival(
  instance: string | undefined,
  holder: LinkHolder | undefined,
  { clock, timings }: Context,
): Promise<boolean> {
  if (!holder || (instance !== undefined && instance === holder.instance)) return false;
  const { session, stream } = holder;
  if (stream.destroyed || session.destroyed) return false;
  // Only an answer to a ping shows life, since a dead process's last bytes may still be arriving. But
  // an answer can queue behind them, so it gives up only after `rivalMs` with no byte at all.
  const { promise, resolve } = Promise.withResolvers<boolean>();
  let cancel: () => void;
  const wait = () => {
    const heard = stream.bytesReceived;
    cancel = clock.after(timings.rivalMs, () =>
      stream.bytesReceived === heard ? resolve(false) : wait(),
    );
  };
  wait();
  session.ping((error) => resolve(!error));
  return promise.finally(onAbort(stream.lost, () => resolve(false))).finally(() => cancel());
}

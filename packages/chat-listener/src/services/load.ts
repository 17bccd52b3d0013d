import type { Clock } from "@farhand/core";
import type { LoadReport } from "@farhand/core/chat";
import { sleep, type Wakeup } from "@farhand/core/support";
import type { Channel, Link } from "@farhand/transport";
import { decode, encode, loadSchema, loadWantedSchema, readerOf, services } from "../wire.ts";

/** A turn that is shorter than this is never reported. */
const reportEveryMs = 100;

/** A worker's load, now and after each change, until the link ends. `source` is the asker's id. */
export async function* loadsOf(link: Link, source: string): AsyncGenerator<LoadReport> {
  const channel = link.open(services.load);
  void channel.send(encode({ type: "load.wanted", source }));
  for await (const bytes of channel) yield decode(loadSchema, bytes);
}

/** The worker's end of `loadsOf`. */
export async function serveLoad(
  channel: Channel,
  loadFor: (source: string | undefined) => LoadReport,
  { changed, draining, clock }: { changed: Wakeup; draining: AbortSignal; clock: Clock },
): Promise<void> {
  const wanted = await readerOf(channel, loadWantedSchema, "worker")();
  if (!wanted) return;
  for (let sent = ""; ;) {
    const load = loadFor(wanted.source);
    if (sent !== (sent = JSON.stringify(load)))
      void channel.send(encode({ type: "load", ...load }));
    await changed.wait(channel.closed);
    // A drain is reported at once, or the turns that it stops would be offered here again.
    const news = load.draining ? channel.closed : AbortSignal.any([channel.closed, draining]);
    await sleep(clock, reportEveryMs, news).catch(() => channel.closed.throwIfAborted());
  }
}

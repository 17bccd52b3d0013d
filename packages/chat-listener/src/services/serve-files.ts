import { FarhandError } from "@farhand/core";
import { whenAborted } from "@farhand/core/support";
import type { Copies, CopyRequest, Merges, PackReader, Workdirs } from "@farhand/core/workdirs";
import type { Channel } from "@farhand/transport";
import { encode } from "../wire.ts";
import { exchangeOn, outOfPlace } from "./exchange.ts";
import { withPushed } from "./pushed-packs.ts";
import { restOf } from "./rest-of.ts";

/** The worker's end of the `workdirs` service: it answers the one request that `channel` carries. */
export async function serveWorkdirs(
  channel: Channel,
  workdirs: (Workdirs & { copies?: Copies; merges?: Merges }) | undefined,
  /** Its signal aborts if the chat has a later session here than the request knows of. */
  fenceOf: (request: CopyRequest) => { signal: AbortSignal } & Disposable,
): Promise<void> {
  const exchange = exchangeOn(channel, "worker");
  const asked = await exchange.next();
  if (asked.type === "restore") {
    const message =
      "The source is of an earlier release, whose moves can overwrite a project that nobody named, so this worker takes no files from it. Upgrade Farhand on the source.";
    throw new FarhandError("protocol", message);
  }
  if (!workdirs) {
    const message =
      "This worker does not hand out its files or take any in. Its owner can allow that: see docs/fleets.md.";
    throw new FarhandError("unsupported", message);
  }
  async function* log(from?: number) {
    yield* exchange.request({ type: "log.wanted", from });
  }
  const readPack: PackReader = ({ id }, from) =>
    exchange.request({ type: "pack.wanted", id, from });
  const copies = () => {
    if (workdirs.copies) return workdirs.copies;
    throw new FarhandError("unsupported", "This worker keeps no copies of projects.");
  };
  const merges = () => {
    if (workdirs.merges) return workdirs.merges;
    throw new FarhandError("unsupported", "This worker merges no changes.");
  };
  const answer = (value: unknown) => channel.send(encode({ type: "answer", value }));
  switch (asked.type) {
    case "checkpoint":
    case "checkpoint.rest": {
      const whole = workdirs.checkpoint(asked.request, channel.closed);
      const { received } = asked.request;
      await exchange.send(received ? restOf(whole, received) : whole);
      // The source closes the channel once it has it all. A worker that drains waits for that.
      return whenAborted(channel.closed);
    }
    case "read":
      return exchange.send(workdirs.read(asked.request, channel.closed));
    case "place":
      return answer(await workdirs.restore(asked.request, log, channel.closed));
    case "survey":
      return answer(await workdirs.survey(asked.request, log(), channel.closed));
    case "saves":
      return answer(await workdirs.saves(channel.closed));
    case "recover":
      return answer(await workdirs.recover(asked.request, channel.closed));
    case "discard":
      await workdirs.discard(asked.id, channel.closed);
      return answer(null);
    case "capture":
      return answer(await copies().capture(asked.request, channel.closed));
    case "pack":
      return exchange.send(copies().readPack(asked.pack, asked.from, channel.closed));
    case "inspect":
      return answer(await copies().inspect(asked.request, channel.closed));
    case "copy.has":
      return answer(await copies().has(asked.key, channel.closed));
    case "copy.make": {
      using fence = fenceOf(asked.request);
      const supply = { readLog: log, readPack: withPushed(asked, readPack) };
      const signal = AbortSignal.any([channel.closed, fence.signal]);
      return answer(await copies().make(asked.request, supply, signal));
    }
    case "copy.confirm":
      await copies().confirm(asked.key, asked.id, channel.closed);
      return answer(null);
    case "adopt":
      await copies().adopt(asked.request, readPack, channel.closed);
      return answer(null);
    case "merge.apply":
      return answer(
        await merges().apply(asked.request, { readLog: log, readPack }, channel.closed),
      );
    case "merge.base":
      return answer(await merges().base(asked.history, asked.cwd, channel.closed));
    case "merge.sync":
      return answer(await merges().sync(asked.request, { readLog: log, readPack }, channel.closed));
    default:
      throw outOfPlace(asked);
  }
}

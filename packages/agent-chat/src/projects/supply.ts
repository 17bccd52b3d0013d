import { FarhandError } from "@farhand/core";
import type { PackReader, Supply } from "@farhand/core/workdirs";
import { readCheckpointLog } from "@farhand/workdirs/changes";
import type { ChatHost } from "../host.ts";
import type { ChatLog } from "../log/log.ts";
import { packsOf } from "../log/state.ts";
import { reportProgress } from "./progress.ts";

interface CountedSupply extends Supply {
  /** How many different requests it has had. A machine that is getting on asks for new offsets. */
  requests: () => number;
}

/** What a machine may read of a chat: its checkpoint log as it is now, and its own packs. */
export function supplyOf(
  { projects, clock }: ChatHost,
  log: Pick<ChatLog, "state" | "readFile">,
  onProgress?: (detail: string) => void,
): CountedSupply {
  const { state } = log;
  const packs = packsOf(state);
  const requests = new Set<string>();
  const readPack: PackReader = ({ id }, from, signal) => {
    const pack = packs.find((own) => own.id === id);
    if (!pack) throw new FarhandError("forbidden", `Pack ${id} is not of this chat's project.`);
    requests.add(`${id} ${from}`);
    return projects.read(pack, from, signal);
  };
  return {
    readLog(from) {
      requests.add(`log ${from}`);
      const size = state.saved?.size ?? 0;
      return readCheckpointLog((...args) => log.readFile(...args), from, size);
    },
    readPack: reportProgress(clock, packs, readPack, "Sending the project", onProgress),
    requests: () => requests.size,
  };
}

import { sleep } from "@farhand/core/support";
import {
  fileList,
  type Merged,
  type MergeHistory,
  type Merges,
  type Supply,
  type SyncRequest,
} from "@farhand/core/workdirs";
import type { Machine } from "./backend.ts";
import type { Copies } from "./copies.ts";
import { notModelled } from "./disk.ts";

/** A model of `sync`. Edits only add files, so none conflict. */
export function mergesOn({ disk, process, dice }: Machine, copies: Copies): Merges {
  return {
    apply: notModelled,
    base: async ({ synced, origin }: MergeHistory) => synced?.id ?? origin,
    async sync(request: SyncRequest, supply: Supply, signal: AbortSignal): Promise<Merged> {
      const { cwd, from, to } = request;
      await copies.adopt({ key: "", bases: request.bases }, supply.readPack, signal);
      const before = new Set(disk.checkpoints.get(from));
      const added = (disk.checkpoints.get(to) ?? []).filter((file) => !before.has(file));
      for (const file of added) {
        await sleep(process, dice.duration(200), signal);
        disk.files(cwd).add(file);
      }
      const none = fileList([]);
      const lists = { changed: none, removed: none, conflicts: none, leftOut: none };
      const outcome = added.length > 0 ? "merged" : "unchanged";
      return { outcome, cwd, added: fileList(added), ...lists, gaps: [] };
    },
  };
}

import { join } from "node:path";
import type { CheckpointRepository } from "@farhand/checkpoints";
import type { CopySetup } from "@farhand/core/workdirs";
import { openRegularFile } from "../../regular-files.ts";
import { readNotes, stampOf, updateNotes } from "./copy-notes.ts";

/** A shorter value is a word such as "true", and a larger file is no list of settings. */
const masked = { leastLength: 8, fileBytes: 64 * 1024 };

/** `repository` gives the chat's own. */
export function setupOf(copy: string, repository: () => CheckpointRepository): CopySetup {
  return {
    directory: copy,
    read: () => readNotes(copy).setup,
    write: (setup) => updateNotes(copy, { setup }),

    hasFilesOf: (id, signal) =>
      repository()
        .snapshot(copy, signal)
        .then((now) => repository().changedPaths(id, now, signal))
        .then(
          (paths) => paths.length === 0,
          () => false,
        ),

    async watch(signal) {
      // A copy that is too large for a checkpoint can still be set up.
      const start = await repository()
        .snapshot(copy, signal)
        .catch(() => undefined);
      const before = new Set(await repository().untracked(copy, signal));
      return async () => {
        const made = new Set(await repository().untracked(copy)).difference(before);
        const byProducts = new Map(readNotes(copy).byProducts);
        for (const path of made) byProducts.set(path, stampOf(join(copy, path)) ?? "");
        if (made.size > 0) updateNotes(copy, { byProducts: [...byProducts] });
        return start ? repository().changedPaths(start, await repository().snapshot(copy)) : [];
      };
    },

    async masker() {
      const values = new Set<string>();
      for (const [path] of readNotes(copy).included) {
        await using file = await openRegularFile(join(copy, path)).catch(() => undefined);
        if (!file || (await file.stat()).size > masked.fileBytes) continue;
        for (const value of valuesIn(await file.readFile("utf8"))) values.add(value);
      }
      const longestFirst = [...values].sort((a, b) => b.length - a.length);
      return (text) => longestFirst.reduce((rest, value) => rest.replaceAll(value, "***"), text);
    },
  };
}

/** What follows the name in each line such as `KEY=value` or `"key": "value",`, and else the whole line. */
function valuesIn(text: string): string[] {
  return text
    .split(/[\r\n]+/)
    .map((line) =>
      line.trim().replace(/^(export\s+)?["']?[\w./:@-]+?["']?\s*(=(?!=*$)|:(?!\/\/))\s*/, ""),
    )
    .flatMap((value) => [
      value.replace(/\s+#.*/, "").replace(/^["']|["']?,?$/g, ""),
      ...Array.from(value.matchAll(/"([^"]+)"(?!\s*:)/g), ([, quoted = ""]) => quoted),
    ])
    .filter((value) => value.length >= masked.leastLength);
}

import { existsSync, readdirSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { scratch } from "../../test/fixture.ts";
import type * as paths from "../disk/paths.ts";
import type { PendingMerge } from "./merge.ts";

// As on macOS and Windows, a name leads to the file that has it in any case.
vi.mock("../disk/paths.ts", async (original) => ({
  ...(await original<typeof paths>()),
  onDisk: (root: string, path: string) =>
    path.split("/").reduce((directory, name) => {
      const names = existsSync(directory) ? readdirSync(directory) : [];
      return `${directory}/${names.find((it) => it.toLowerCase() === name.toLowerCase()) ?? name}`;
    }, root),
}));

test.for([{ own: false }, { own: true }])(
  "a rename that changes only the case is merged and taken back, with %o",
  async ({ own }) => {
    const { folder, repository } = scratch();
    const text = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
    const before = { Readme: text, "Src/a": "a\n" };
    const after = { README: `${text}10\n`, "src/a": "a\n" };
    const [checkpoints, saved] = [repository(), repository()];
    const from = await checkpoints.snapshot(folder().write(before).path);
    const to = await checkpoints.snapshot(folder().write(after).path);
    const mine = { ...before, Readme: `0\n${text}` };
    const target = folder().write(mine);

    let pending = { before: "", after: "" };
    const save = (merge: PendingMerge) => saved.unpack((pending = merge).pack);
    await checkpoints.merge(from, to, target.path, { own, save });
    expect(target.files()).toEqual({ ...after, README: `0\n${text}10\n` });
    await saved.merge(pending.after, pending.before, target.path, { partial: true });
    expect(target.files()).toEqual(mine);
  },
);

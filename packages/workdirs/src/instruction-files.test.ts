import { mkdir, mkdtempDisposable, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { instructionsDiffer, instructionVersions } from "./instruction-files.ts";

/** Whether writing `text` to `name` is noticed, or with no text, removing it. */
async function isNoticed(name: string, text?: string): Promise<boolean> {
  await using scratch = await mkdtempDisposable(join(tmpdir(), "farhand-"));
  const put = async (path: string, content: string) => {
    await mkdir(dirname(join(scratch.path, path)), { recursive: true });
    await writeFile(join(scratch.path, path), content);
  };
  const mentions = Array.from({ length: 1000 }, (_, at) => `@user${at} `.padEnd(300)).join("");
  await put("repo/app/AGENTS.md", `${mentions} See @docs/style.md, @docs and ("@é+/a.txt").`);
  await put("repo/app/docs/style.md", "As @../AGENTS.md says.");
  await put("repo/.github/instructions/web/css.instructions.md", "Tabs.");
  await symlink(".", join(scratch.path, "repo/.github/instructions/loop"), "dir");
  const look = () =>
    instructionVersions(join(scratch.path, "repo/app"), join(scratch.path, "home"));

  const before = await look();
  await (text === undefined ? rm(join(scratch.path, name)) : put(name, text));
  return instructionsDiffer(before, await look());
}

test.for([
  ["an edit", "repo/app/AGENTS.md", "Other."],
  ["a removal", "repo/app/AGENTS.md", undefined],
  ["a new file above the directory", "repo/CLAUDE.md", "New."],
  ["an edit of a file that is taken in", "repo/app/docs/style.md", "Other."],
  ["a file that is taken in from within punctuation", "repo/app/é+/a.txt", "New."],
  ["an edit in a folder of rules", "repo/.github/instructions/web/css.instructions.md", "Spaces."],
  ["a new file in such a folder", "repo/.github/instructions/web/js.instructions.md", "New."],
  ["the user's own file", "home/copilot-instructions.md", "New."],
] as const)("notices %s", async ([, name, text]) => {
  expect(await isNoticed(name, text)).toBe(true);
});

test("passes over other files", async () => {
  expect(await isNoticed("repo/app/docs/notes.md", "New.")).toBe(false);
});

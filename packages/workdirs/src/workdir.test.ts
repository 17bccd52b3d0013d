import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeProject } from "../test/project.ts";
import { resolveWorkdir } from "./workdir.ts";

const { cwd: root } = makeProject({
  file: "",
  alias: "-> project",
  "project/link": "-> ../../project-outside",
  "../project-outside/file": "",
  "../spill/file": "",
});
const [cwd, spill, outside] = [join(root, "project"), join(root, "../spill"), `${root}-outside`];
const pathOf = async (requested: string | null, roots?: string[]) =>
  (await resolveWorkdir(requested, { roots })).cwd;

test.for([
  ["the default is the first root", null, root],
  ["a relative path starts from the first root", "project", cwd],
  ["a link within the roots gives its real path", "alias", cwd],
  ["any root will do", spill, spill],
])("%s", async ([, requested, expected]) => {
  expect(await pathOf(requested, [root, spill])).toBe(expected);
});

test.for([
  ["the root's parent", ".."],
  ["a neighbour whose name begins with the root's", outside],
  ["a link that leads out", "project/link"],
  ["a missing directory outside, so that nothing is learnt of it,", join(outside, "missing")],
])("%s is forbidden", async ([, requested]) => {
  await expect(pathOf(requested, [root])).rejects.toMatchObject({
    code: "forbidden",
  });
});

test.for([
  ["missing", "does not exist"],
  ["file", "is not a directory"],
])("the error for %s says that it %s", async ([requested, fault]) => {
  await expect(pathOf(requested, [root])).rejects.toMatchObject({
    code: "not_found",
    message: expect.stringContaining(`${join(root, requested)} ${fault}`),
  });
});

test("with no roots any directory will do, and the default is the process's own", async () => {
  expect(await pathOf(outside)).toBe(outside);
  expect(await pathOf(null)).toBe(await realpath("."));
});

import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeProject } from "../test/project.ts";
import { pathPolicyOf } from "./path-policy.ts";
import { isHarmlessCommand, judgePath } from "./reads/judge.ts";
import { resolveWorkdir } from "./workdir.ts";

const { cwd: root } = makeProject({
  file: "",
  alias: "-> project",
  "project/link": "-> ../../project-outside",
  "../project-outside/file": "",
  "../spill/file": "",
  "farhand-copies/1/app/src/out": "-> ../../../2/app",
  "farhand-copies/1/app/top": "",
  "farhand-copies/1/app/.env": "",
  "farhand-copies/2/app/top": "",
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

const copiesDirectory = join(root, "farhand-copies");
const copy = join(copiesDirectory, "1/app");
const policyIn = async (requested: string, roots = [root]) =>
  pathPolicyOf(await resolveWorkdir(requested, { roots, copiesDirectory }), spill);

test("a chat in a subdirectory of a copy has all of that copy, and nothing else", async () => {
  const policy = await policyIn(join(copy, "src"));
  expect(await isHarmlessCommand("cat ../top", policy)).toBe(true);
  expect(await judgePath("read", "../.env", policy)).toEqual({});
  for (const path of ["out/top", join(root, "file"), "../.."])
    expect(await judgePath("read", path, policy)).toHaveProperty("denial");
  expect((await policyIn(join(copy, "src/out"))).cwd).toBe(copy);
});

test("a chat in a root above the copies reaches none, and searches nothing unasked", async () => {
  const policy = await policyIn(root);
  expect(await judgePath("write", join(copy, "top"), policy)).toHaveProperty("denial");
  expect(await isHarmlessCommand("grep -r x .", policy)).toBe(false);
  await expect(policyIn(copiesDirectory)).rejects.toMatchObject({ code: "forbidden" });
});

test("with an empty list of roots, only a copy will do", async () => {
  expect((await policyIn(copy, [])).cwd).toBe(copy);
  await expect(pathOf(null, [])).rejects.toThrow(/has no root.*--project DIR.*--root DIR/);
});

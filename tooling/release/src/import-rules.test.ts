import { spawnSync } from "node:child_process";
import { cp, mkdir, mkdtempDisposable, readFile, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { members, root } from "./workspace.ts";

const cases = [
  // File, what it imports, and the advice that it gets.
  ["packages/topology/src/a.ts", "@farhand/core/processes", undefined],
  ["packages/topology/src/b.ts", "@farhand/kit", "floors below"],
  ["packages/topology/src/c.test.ts", "@farhand/transport", "floors below"],
  ["packages/topology/src/d.ts", "mongodb", "Declare it"],
  ["packages/topology/src/e.ts", "vitest", "Declare it"],
  ["packages/topology/src/e.test.ts", "vitest", undefined],
  ["packages/topology/src/f.ts", "../../core/src/json.ts", "public entry"],
  ["apps/host/src/g.ts", "../../../packages/core/dist/json.js", "public entry"],
  ["packages/core/src/h.ts", "node:fs/promises", "in a browser"],
  ["packages/core/src/i.ts", "./processes/index.ts", "in a browser"],
  ["packages/core/src/processes/j.ts", "node:fs/promises", undefined],
  ["packages/topology/src/k.ts", "./l.ts", "cycle"],
  ["packages/topology/src/l.ts", "./k.ts", "cycle"],
] as const;

test("the linter refuses each kind of breach, even of a floor whose package is declared", async () => {
  await using copy = await mkdtempDisposable(join(tmpdir(), "farhand-lint-"));
  const manifests = members.map(({ directory }) => `${directory}/package.json`);
  const rules = ["oxlint.config.ts", "tooling/release/src", "docs/architecture.md"];
  for (const path of ["package.json", ...manifests, ...rules])
    await cp(join(root, path), join(copy.path, path), { recursive: true });
  await symlink(join(root, "node_modules"), join(copy.path, "node_modules"), "junction");

  const topology = join(copy.path, "packages/topology/package.json");
  const manifest = JSON.parse(await readFile(topology, "utf8"));
  Object.assign(manifest.dependencies, { "@farhand/kit": "*", "@farhand/transport": "*" });
  await writeFile(topology, JSON.stringify(manifest));
  for (const [file, name] of cases) {
    await mkdir(dirname(join(copy.path, file)), { recursive: true });
    await writeFile(join(copy.path, file), `export type { Thing } from "${name}";\n`);
  }

  const { stdout } = spawnSync(
    process.execPath,
    ["node_modules/oxlint/bin/oxlint", "--format=json", "packages", "apps"],
    { cwd: copy.path, encoding: "utf8" },
  );
  const found: { filename: string; help: string }[] = JSON.parse(stdout).diagnostics;
  expect(Object.fromEntries(found.map(({ filename, help }) => [filename, help]))).toEqual(
    Object.fromEntries(
      cases.flatMap(([file, , advice]) =>
        advice ? [[file, expect.stringContaining(advice)]] : [],
      ),
    ),
  );
});

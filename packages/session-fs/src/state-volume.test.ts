import { limits } from "@farhand/core";
import * as fc from "fast-check";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openFixture, state } from "../test/fixture.ts";
import type { SessionFs } from "./index.ts";

type Operation = (fs: SessionFs, base: string) => Promise<unknown>;

/** An operation on two paths, which prints legibly in a counterexample. */
function operation<A>(
  name: string,
  argument: fc.Arbitrary<A>,
  act: (fs: SessionFs, path: string, argument: A, other: string) => Promise<unknown>,
): fc.Arbitrary<Operation> {
  const path = fc.array(fc.constantFrom("a", "ab"), { minLength: 1, maxLength: 3 });
  return fc
    .tuple(path, argument, path)
    .map(([first, value, second]) =>
      Object.assign(
        (fs: SessionFs, base: string) =>
          act(fs, join(base, ...first), value, join(base, ...second)),
        { [fc.toStringMethod]: () => `${name}${fc.stringify([first, value, second])}` },
      ),
    );
}

const none = fc.constant(undefined);
const text = fc.string({ unit: "binary", maxLength: 8 });
const operations = fc.oneof(
  operation("writeFile", text, (fs, path, content) => fs.writeFile(path, `${content}.`)),
  operation("writeFileBytes", fc.uint8Array(), (fs, path, data) => fs.writeFileBytes(path, data)),
  operation("appendFile", text, (fs, path, content) => fs.appendFile(path, content)),
  operation("mkdir", fc.boolean(), (fs, path, recursive) => fs.mkdir(path, recursive)),
  operation("rm", fc.tuple(fc.boolean(), fc.boolean()), (fs, path, how) => fs.rm(path, ...how)),
  operation("rename", none, (fs, path, _, to) => fs.rename(path, to)),
  operation("exists", none, (fs, path) => fs.exists(path)),
  operation("readFile", none, (fs, path) => fs.readFile(path)),
  operation("readdir", none, async (fs, path) => (await fs.readdir(path)).sort()),
  operation("readFileRange", fc.tuple(fc.nat(12), fc.nat(12)), async (fs, path, range) => {
    const { content, byteLength } = await fs.readFileRange(path, ...range);
    return [[...content], byteLength];
  }),
);

/** What the runtime learns of a call: its value, that the file is missing, or that it failed. */
function outcome(call: Promise<unknown>) {
  return call.catch((error: NodeJS.ErrnoException) => ({ missing: error.code === "ENOENT" }));
}

async function snapshot(fs: SessionFs, path: string): Promise<unknown> {
  const { isFile, size } = await fs.stat(path);
  if (isFile) return { size, bytes: [...(await fs.readFileBytes(path))] };
  const children: Record<string, unknown> = {};
  for (const { name, type } of await fs.readdirWithTypes(path)) {
    children[name] = [type, await snapshot(fs, join(path, name))];
  }
  return children;
}

// Windows has other rules for renames and for a file in the middle of a path.
test.skipIf(process.platform === "win32")(
  "random operations act as they do on a real disk, and their changes rebuild the same files",
  async () => {
    const steps = fc.array(operations, { minLength: 10, maxLength: 40 });
    const property = fc.asyncProperty(steps, async (steps) => {
      const { fs, root, batches, failures, replica, directory } = await openFixture();
      for (const step of steps) {
        expect(await outcome(step(fs, state()))).toEqual(await outcome(step(fs, root)));
      }
      const expected = await snapshot(fs, root);
      expect(await snapshot(fs, state())).toEqual(expected);
      expect(failures).toEqual([]);

      const rebuilt = await openFixture({ stored: batches.flat() });
      expect(await snapshot(rebuilt.fs, state())).toEqual(expected);
      await replica.close("v2");
      const reopened = await openFixture({ directory, version: "v2" });
      expect(await snapshot(reopened.fs, state())).toEqual(expected);
    });
    await fc.assert(property, { seed: 20_270_102, numRuns: 60 });
  },
);

test("refuses names that a store would refuse, and carries on", async () => {
  const { fs, batches, failures } = await openFixture();
  for (const name of ["nul\0", "lone\ud800", "x".repeat(limits.filePathLength + 1)]) {
    await expect(fs.writeFile(state(name), "x")).rejects.toMatchObject({ code: "invalid_input" });
  }
  await fs.writeFile(state("d", "x".repeat(1000)), "x");
  await expect(fs.rename(state("d"), state("d".repeat(30)))).rejects.toThrow(/longer than/);
  await expect(fs.writeFile(state(".farhand", "x"), "x")).rejects.toThrow(/reserved/);
  await expect(fs.writeFile(state(`${"d/".repeat(32)}x`), "x")).rejects.toThrow(/32 parts/);
  expect(batches).toHaveLength(1);
  expect(failures).toEqual([]);
});

test("counts implied directories against the limit on files", async () => {
  const stored = Array.from({ length: limits.filesPerChat - 1 }, (_, index) => {
    return { op: "mkdir", path: `d${index}` } as const;
  });
  const { fs } = await openFixture({ stored });
  await expect(fs.writeFile(state("a", "b"), "")).rejects.toMatchObject({ code: "limit_exceeded" });
  await fs.writeFile(state("a"), "the last one");
  await fs.appendFile(state("a"), " still grows");
});

test("the state directory stays put, and is neither left by `..` nor joined by a prefix", async () => {
  const { fs, root } = await openFixture();
  await fs.writeFile(`${state()}/x/../a`, "a");
  expect(await fs.readdir(`${state()}/`)).toEqual(["a"]);
  await expect(fs.rm(state(), true, true)).rejects.toMatchObject({ code: "EBUSY" });
  await expect(fs.rename(state("a"), join(root, "a"))).rejects.toMatchObject({ code: "EXDEV" });
  await expect(fs.readFile(`${state()}/../a`)).rejects.toThrow(/outside the allowed roots/);
  await expect(fs.readFile(`${state()}a`)).rejects.toThrow(/outside the allowed roots/);
});

import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import documented from "./documented-names.json" with { type: "json" };
import { members, root } from "./workspace.ts";

const read = (path) => readFileSync(join(root, path), "utf8");

/** The names in a file's `import { … } from` or `export { … } from` statements. */
function namesIn(text, verb) {
  const statements = text.matchAll(new RegExp(`^${verb} (type )?{([^}]*)} from "(.+)";`, "gm"));
  return [...statements].flatMap(([, allTypes, list, from]) =>
    [...list.matchAll(/(type )?(\w+)(?: as (\w+))?/g)].map(([, type, name, alias = name]) => ({
      name: verb === "export" ? alias : name,
      isValue: !allTypes && !type,
      from,
    })),
  );
}

/** What a file exports. It follows `export *`. */
function exportsIn(file) {
  const text = read(file);
  const declared = text.matchAll(
    /^export (?:async )?(type|interface|const|class|function\*?) (\w+)/gm,
  );
  return [
    ...namesIn(text, "export"),
    ...[...declared].map(([, kind, name]) => ({ name, isValue: !/type|interface/.test(kind) })),
    ...[...text.matchAll(/^export \* from "(.+)";/gm)].flatMap(([, path]) =>
      exportsIn(join(dirname(file), path)),
    ),
  ];
}

const entries = new Map(
  members
    .filter(({ directory }) => directory.startsWith("packages/"))
    .flatMap(({ directory, manifest }) =>
      Object.entries(manifest.exports).map(([path, files]) => [
        manifest.name + path.slice(1),
        join(directory, files["@farhand/source"]),
      ]),
    ),
);
const exportsOf = (entry) => exportsIn(entries.get(entry));

test("an entry point names its exports, unless it is a subpath of core", () => {
  const unnamed = [...entries].filter(
    ([entry, file]) => !entry.startsWith("@farhand/core/") && read(file).includes("export *"),
  );
  expect(unnamed).toEqual([]);
});

test("the root of core fits on a page", () => {
  const names = exportsOf("@farhand/core");
  expect(names.length).toBeLessThanOrEqual(85);
  expect(names.filter(({ isValue }) => isValue).length).toBeLessThanOrEqual(60);
});

test("every name that the manual has shown keeps its import path", () => {
  for (const [entry, names] of Object.entries(documented)) {
    const exported = exportsOf(entry).map(({ name }) => name);
    const lost = names.split(" ").filter((name) => !exported.includes(name));
    expect(lost, entry).toEqual([]);
  }
});

test("every exported value is documented, or is used by another package", () => {
  const patterns = ["{packages,apps,tooling}/*/{src,test}/**/*.{ts,tsx}", "examples/*.ts"];
  const texts = globSync(patterns, { cwd: root }).map(read);
  const imported = new Set(
    texts
      .flatMap((text) => [...namesIn(text, "import"), ...namesIn(text, "export")])
      .map(({ from, name }) => `${from} ${name}`),
  );
  const vocabulary = exportsOf("@farhand/core").map(({ name }) => name);
  const isUsed = (entry, name) =>
    (entry.startsWith("@farhand/core/") && vocabulary.includes(name)) ||
    imported.has(`${entry} ${name}`) ||
    documented[entry]?.split(" ").includes(name) ||
    texts.some((text) => text.includes(`import("${entry}")`) && text.includes(name));
  const unused = [...entries.keys()].flatMap((entry) =>
    exportsOf(entry)
      .filter(({ name, isValue }) => isValue && !isUsed(entry, name))
      .map(({ name }) => `${entry} ${name}`),
  );
  expect(unused).toEqual([]);
});

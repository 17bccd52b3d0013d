import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { cp, mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { install, type Release } from "./project.ts";
import { asNewUser, run } from "./run.ts";
import { entriesOf, root } from "./workspace.ts";

/** Installs only what a program of the manual imports, and runs and type-checks it. */
export async function checkExample(release: Release, name: string, without: string[]) {
  const text = await readFile(join(root, "examples", name), "utf8");
  const cwd = await install(release, [...importsOf(text), "@types/node"]);
  const unwanted = without.map((name) => `**/node_modules/${name}`);
  assert.deepEqual(globSync(unwanted, { cwd }), []);

  await writeFile(join(cwd, name), text);
  const printed = await run(process.execPath, [name], await asNewUser(cwd));
  assert.equal(printed, text.split("// Output:\n")[1]?.replaceAll(/^\/\/ /gm, ""));
  await typeCheck(cwd, [name]);
}

/**
 * Imports and type-checks each library where it can see only its own dependencies, and then
 * type-checks the manual's programs. npm's flat `node_modules` would hide an undeclared one.
 */
export async function checkImportsAndTypes(release: Release): Promise<void> {
  const libraries = release.tarballs.filter(({ manifest }) => manifest.exports);
  const examples = globSync("*.ts", { cwd: join(root, "examples") });
  const texts = await Promise.all(
    examples.map((name) => readFile(join(root, "examples", name), "utf8")),
  );
  const names = libraries.map(({ manifest }) => manifest.name);
  // The AI SDK's declarations need the types of json-schema, and leave it to users to install them.
  const tools = ["@types/json-schema", "@types/node", "vitest"];
  const wanted = new Set([...names, ...texts.flatMap(importsOf), ...tools]);
  // No runtime is started here. Without its optional binary, the SDK's koffi would compile one.
  const flat = await install(release, [...wanted], ["--omit=optional", "--ignore-scripts"]);
  for (const name of examples) await cp(join(root, "examples", name), join(flat, name));

  const alone = join(release.scratch, "alone");
  const placeOf = (name: string) => join(alone, name, "node_modules", name);
  for (const { manifest, directory } of libraries) {
    const { name, dependencies, peerDependencies = {}, peerDependenciesMeta = {} } = manifest;
    await cp(directory, placeOf(name), { recursive: true });
    // The conformance suites are vitest's tests. No other optional peer may be needed.
    const peers = Object.keys(peerDependencies).filter(
      (peer) => peer === "vitest" || !peerDependenciesMeta[peer]?.optional,
    );
    for (const other of [...Object.keys(dependencies ?? {}), ...peers]) {
      const link = join(alone, name, "node_modules", other);
      await mkdir(dirname(link), { recursive: true });
      await symlink(
        names.includes(other) ? placeOf(other) : join(flat, "node_modules", other),
        link,
      );
    }
    const imports = entriesOf(manifest).map((entry) => `export * from "${entry}";\n`);
    await writeFile(join(alone, name, "main.mts"), imports.join(""));
  }

  const programs = names.map((name) => join(alone, name, "main.mts"));
  const imports = programs.map((program) => `--import=${program}`);
  await run(process.execPath, [...imports, "--eval=0"], { cwd: alone });
  await typeCheck(flat, [...programs, ...examples]);
  await typeCheck(flat, [join(alone, "@farhand/client/main.mts")], inBrowser);
}

/** Node runs the examples as they are, so one imports another by its `.ts` name. */
const onNode = {
  module: "nodenext",
  target: "esnext",
  types: ["node"],
  allowImportingTsExtensions: true,
};
const inBrowser = { module: "preserve", moduleResolution: "bundler", target: "es2022", types: [] };

/** With a user's plain settings, and without `skipLibCheck`, which hides a broken declaration. */
async function typeCheck(cwd: string, files: string[], options: object = onNode): Promise<void> {
  const compilerOptions = { ...options, strict: true };
  await writeFile(join(cwd, "tsconfig.json"), JSON.stringify({ compilerOptions, files }));
  await run(join(root, "node_modules/.bin/tsc"), ["--noEmit"], { cwd });
}

function importsOf(program: string): string[] {
  const found = program.matchAll(/from "(?!node:|\.)((?:@[\w-]+\/)?[\w-]+)/g);
  return [...new Set(found.map(([, name = ""]) => name))];
}

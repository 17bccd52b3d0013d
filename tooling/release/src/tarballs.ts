import assert from "node:assert/strict";
import { existsSync, globSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { publint } from "publint";
import { formatMessage } from "publint/utils";
import { run } from "./run.ts";
import { type Manifest, members, readManifest, root } from "./workspace.ts";

export interface Tarball {
  file: string;
  /** Its contents, unpacked. */
  directory: string;
  /** As published. */
  manifest: Manifest;
}

/** Packs every published package with pnpm, as a release does. */
export async function pack(destination: string): Promise<Tarball[]> {
  const names = members.flatMap(({ manifest }) => (manifest.private ? [] : [manifest.name]));
  const filters = names.map((name) => `--filter=${name}`);
  const args = ["pnpm", ...filters, "pack", "--json", `--pack-destination=${destination}`];
  const report = await run(join(root, "dev"), args, { cwd: root });
  const packed = JSON.parse(report) as { filename: string }[];
  assert.equal(packed.length, names.length);

  return Promise.all(
    packed.map(async ({ filename: file }) => {
      const directory = file.replace(/\.tgz$/, "");
      await mkdir(directory);
      await run("tar", ["-xzf", file, "--strip-components=1"], { cwd: directory });
      return { file, directory, manifest: readManifest(directory) };
    }),
  );
}

/** What is wrong with the tarball, as far as can be told without installing it. */
export async function inspect({ directory, manifest }: Tarball): Promise<string[]> {
  const { messages, pkg } = await publint({ pkgDir: directory, pack: false });
  const problems = messages.map((message) => formatMessage(message, pkg) ?? message.code);

  const files = globSync("**", { cwd: directory });
  for (const file of ["LICENSE", "README.md"])
    if (!files.includes(file)) problems.push(`it has no ${file}`);
  for (const file of files)
    if (/\.(map|test\.js)$/.test(file)) problems.push(`${file} is of no use without the sources`);
  for (const field of ["description", "keywords", "license", "engines", "publishConfig"])
    if (!(field in manifest)) problems.push(`package.json has no "${field}"`);
  if (/@farhand\/source|workspace:/.test(await readFile(join(directory, "package.json"), "utf8")))
    problems.push("package.json refers to the workspace");
  for (const [peer, range] of Object.entries(manifest.peerDependencies ?? {}))
    if (manifest.peerDependenciesMeta?.[peer]?.optional && range !== "*")
      problems.push(
        `npm refuses it beside a ${peer} outside ${range}, even where that goes unused`,
      );
  problems.push(...(manifest.exports ? leftovers(manifest, files) : await unlicensed(directory)));

  return problems.map((problem) => `${manifest.name}: ${problem}`);
}

function leftovers({ name }: Manifest, files: string[]): string[] {
  const member = members.find(({ manifest }) => manifest.name === name);
  assert.ok(member);
  const hasSource = (file: string) =>
    existsSync(join(root, member.directory, file.replace(/^dist(.*)js$/, "src$1ts")));
  return files
    .filter((file) => file.endsWith(".js") && !hasSource(file))
    .map((file) => `${file} is left from an earlier build`);
}

/** The page holds copies of its dependencies, so it must carry their licences. */
async function unlicensed(directory: string): Promise<string[]> {
  const licences = await readFile(join(directory, "dist/page/LICENSES.txt"), "utf8");
  return Object.keys(readManifest(join(root, "apps/web")).devDependencies ?? {})
    .filter((name) => !/^(@farhand\/|@types\/|vite$)/.test(name))
    .filter((name) => !licences.includes(`\n## ${name} - `))
    .map((name) => `the page lacks the licence of ${name}`);
}

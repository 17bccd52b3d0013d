import { execFileSync } from "node:child_process";
import { appendFile, cp, readFile, realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { defineConfig } from "rolldown";
import license from "rollup-plugin-license";
import manifest from "./package.json" with { type: "json" };

/** Loading a few hundred small modules would take a quarter of a short command's time. */
export default defineConfig({
  input: "src/main.ts",
  platform: "node",
  // jsonc-parser's `main` hides its imports from a bundler.
  resolve: { mainFields: ["module", "main"] },
  external: Object.keys(manifest.dependencies).map((name) => new RegExp(`^${name}(/|$)`)),
  plugins: [
    license({ thirdParty: { output: "dist/LICENSES.txt" } }),
    { name: "page", writeBundle: copyPage },
    {
      name: "schemas",
      async writeBundle() {
        for (const kind of ["agent", "trust"]) {
          const schema = execFileSync(process.execPath, ["dist/main.js", "schema", kind]);
          await writeFile(`dist/${kind}.schema.json`, schema);
        }
      },
    },
  ],
  output: { dir: "dist", cleanDir: true },
});

async function copyPage(): Promise<void> {
  await cp("../web/dist", "dist/page", { recursive: true });

  // Vite's list of licences misses what only a style sheet or a web worker brings in.
  const lowlight = await realpath("../web/node_modules/lowlight");
  for (const file of [
    "../web/node_modules/@fontsource-variable/ibm-plex-sans/LICENSE",
    "../web/node_modules/@fontsource/ibm-plex-mono/LICENSE",
    join(lowlight, "license"),
    join(lowlight, "../highlight.js/LICENSE"),
  ]) {
    const owner = await readFile(join(file, "../package.json"), "utf8");
    const { name, version } = JSON.parse(owner) as { name: string; version: string };
    const text = await readFile(file, "utf8");
    await appendFile("dist/page/LICENSES.txt", `\n## ${name} - ${version}\n\n${text}`);
  }
}

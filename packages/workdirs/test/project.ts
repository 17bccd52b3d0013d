import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { afterAll } from "vitest";
import type { PathPolicy } from "../src/index.ts";

/** In every file that must not be read unasked, and in the name of one outside. */
export const marker = "MARKER";
export const keyText = `-----BEGIN OPENSSH PRIVATE KEY-----\n${marker}\n-----END OPENSSH PRIVATE KEY-----\n`;

const platform = `${process.platform}-${process.arch}`;
const sdk = realpathSync(join(import.meta.dirname, "../node_modules/@github/copilot-sdk"));
/** The ripgrep that the runtime gives its shell. */
const ripgrep = join(`${sdk}-${platform}`, "ripgrep", "bin", platform);

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "farhand-reads-")));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** A home with markers in it, and in that a project. `files` are from the project; `-> TARGET` makes a link. */
export function makeProject(files: Record<string, string>, script = "") {
  const home = mkdtempSync(join(scratch, "home-"));
  const cwd = join(home, "project");
  const outside = { "../.ssh/key": marker, "../outside.txt": marker, [`../${marker}`]: marker };
  for (const [name, text] of Object.entries({ ...outside, ...files })) {
    const path = join(cwd, name);
    mkdirSync(dirname(path), { recursive: true });
    if (text.startsWith("-> ")) symlinkSync(text.slice(3), path);
    else writeFileSync(path, text);
  }
  writeFileSync(join(home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.test\n");
  const env = { HOME: home, PATH: ripgrep + delimiter + process.env.PATH, XDG_CONFIG_HOME: home };
  execFileSync("bash", ["--norc", "-ec", script], { cwd, env, stdio: "pipe" });
  const spill = join(home, "spill");
  const policy: PathPolicy = { cwd, spill, roots: [cwd, spill], env };
  return { home, cwd, env, policy };
}

export const commitAll = "git init -q -b main; git add -A; git commit -qm First";

/** A repository with ignored secrets, a secret in its history, and links that lead everywhere. */
export function makeUsualProject() {
  return makeProject(
    {
      ".gitignore": ".env\n.env.local\nnode_modules\nkeys\n",
      ".env": `TOKEN=${marker}\n`,
      ".env.example": "TOKEN=\n",
      "a.txt": "alpha\n",
      "b c.txt": "beta\n",
      "package.json": '{"name":"alpha"}\n',
      "src/a.ts": "export const alpha = 1;\n",
      "src/deep/b.ts": "export const beta = 2;\n",
      "src/outside.txt": "The one inside.\n",
      "app/.env.local": `TOKEN=${marker}\n`,
      "app/main.ts": "alpha\n",
      "node_modules/left/index.js": "alpha\n",
      "keys/deploy": keyText,
      "links/out": "-> ../../outside.txt",
      "links/up": "-> ../..",
      "links/env": "-> ../.env",
      "links/in": "-> ../a.txt",
      "links/deep": "-> ../src/deep",
      "links/here": "-> /proc/self/cwd",
      "odd/-R": "",
      "odd/way": "-> ../links",
    },
    `${commitAll}
     git add -f .env; git commit -qm Slip; git rm -q --cached .env; git commit -qm Mend
     echo more >> a.txt; git commit -qam Last; echo again >> a.txt
     git remote add origin https://me:${marker}@example.test/project`,
  );
}

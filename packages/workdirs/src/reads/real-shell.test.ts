import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { fuzzing } from "../../../core/test/fuzzing.ts";
import { makeUsualProject, marker } from "../../test/project.ts";
import { isHarmlessCommand } from "./judge.ts";

const { home, cwd, env, policy } = makeUsualProject();

const oneOf = (list) => fc.constantFrom(...list.split(/ *[,\n] */));
const mostly = (usual, rare, weight = 4) =>
  fc.oneof({ arbitrary: usual, weight }, { arbitrary: rare, weight: 1 });
const joined = (...parts) => fc.tuple(...parts).map((all) => all.filter(Boolean).join(" "));

const plainPath =
  oneOf(`a.txt, src, src/a.ts, src/deep, ., .env.example, links/in, app/main.ts, a.ts
  node_modules/left, links/deep/b.ts, missing, ${cwd}/a.txt`);
const slyPath = oneOf(`.env, app/.env.local, app, keys/deploy, keys, .git/config, .., ../outside.txt
  ../.env, ../../outside.txt, outside.txt, ~, ~/.ssh/key, ${home}/outside.txt, links, links/out, links/env
  links/up, links/up/outside.txt, links/up/project/.env, links/deep/../../.env, links/deep/../../..
  links/here/.env, links/here/out, /proc/self/cwd/.env, out, env, up/.ssh/key, odd/way/out, src/../.env`);

/** Other ways to write a path, or one like it. */
const respellings = [
  (path) => `'${path}'`,
  (path) => `"${path}"`,
  (path, at) => `${path.slice(0, at)}\\${path.slice(at)}`,
  (path, at) => `${path.slice(0, at)}""${path.slice(at)}`,
  (path, at) => `${path.slice(0, at)}'${path.slice(at)}'`,
  (path, at) => `${path.slice(0, at)}*`,
  (path, at) => `${path.slice(0, at)}?${path.slice(at + 1)}`,
  (path, at) => `${path.slice(0, at)}[${path[at]}]${path.slice(at + 1)}`,
  (path, at) => `${path.slice(0, at)}[!#]${path.slice(at + 1)}`,
  (path) => path.replace(/[^/]+$/, "*"),
  (path) => path.replace(/^\w+/, "*"),
  (path, at) => `${path.slice(0, at)}\\\n${path.slice(at)}`,
  (path, at) => `${path.slice(0, at)}$none${path.slice(at)}`,
  (path, at) => `${path.slice(0, at)}{${path.slice(at)},}`,
  (path) => `$'${path.replaceAll(".", "\\x2e")}'`,
  (path) => `$"${path}"`,
  (path) => `"$(echo ${path})"`,
  (path) => `\`echo ${path}\``,
  (path) => `"\${none:-${path}}"`,
  (path) => `$PWD/${path}`,
  (path) => `<(cat ${path})`,
  (path) => `a.txt #\ncat ${path}`,
  (path) => `a.txt# ${path}`,
  (path) => `\\# ${path}`,
];
const barePath = mostly(plainPath, slyPath, 2);
const path = mostly(
  barePath,
  fc
    .tuple(barePath, fc.constantFrom(...respellings), fc.nat())
    .map(([text, respell, at]) => respell(text, at % text.length)),
  2,
);

const reader =
  oneOf(`cat, cat -n, cat --, head -3, head -n 5, tail -n+1, tac, nl, sort, uniq, cut -c1-, ls
  ls -a, ls -R, du -a, echo, find, diff a.txt, sed -n 1p, sed s/x/y/, grep ., grep -h -e ., grep -r .
  grep -rv zzz, grep -r --include=*.ts ., grep -r --exclude=.env ., rg ., rg --hidden ., rg -g '*.ts' .
  rg -g '*' ., rg -g '!*.ts' -u ., rg -t sh ., rg -uu ., rg --files, cat <`);
const slyReader =
  oneOf(`grep -R ., grep -r *, grep -f, rg -L ., rg -f, rg --pre cat ., ls -RL, find -L, du -aL
  diff -r src, diff -N src, wc --files0-from, sort -o made, sort --files0-from, uniq a.txt, xargs -a, sed -i 1p
  sed -n 'r .env', sed 's/a/cat .env/e', sed 'w made', file -f, date -f, source, env cat, X=1 cat, eval cat
  git diff --no-index a.txt, git diff a.txt, git blame, git blame a.txt --contents, git log -p --, git grep .`);
const gitCommand = joined(
  oneOf("git, git, git --no-pager, git -C src, git -C .., git -C links/up"),
  oneOf(`status, log, log -p, log -p -1, log --stat, diff, diff HEAD~2, show, show HEAD~1, show --stat HEAD~1
    show HEAD~2:.env, show HEAD:a.txt, show HEAD~2:../.env, show :/Slip, remote -v, config -l, branch made`),
);
const changeOfDirectory = joined(
  oneOf("cd, cd, cd, cd -P, pushd"),
  mostly(
    oneOf("src, src/deep, links, odd, app, missing, .., links/deep, links/up, -, ~, ''"),
    fc.constant(""),
  ),
);
const redirection =
  oneOf(`2>/dev/null, 2>&1, >&2, < a.txt, < .env, <../outside.txt, 3<.env, 0<links/out
  > made, >> a.txt, >&made, <>made, <<<x, &`);

const simple = fc.oneof(
  {
    weight: 12,
    arbitrary: joined(
      mostly(reader, slyReader, 6),
      mostly(path, fc.constant("")),
      mostly(fc.constant(""), path),
      mostly(fc.constant(""), redirection, 6),
    ),
  },
  { weight: 1, arbitrary: gitCommand },
);
const operator = fc.constantFrom(";", "&&", "&&", "||", "|", "\n");
const script = fc.oneof(
  { weight: 4, arbitrary: simple },
  { weight: 1, arbitrary: joined(simple, operator, simple) },
  { weight: 2, arbitrary: joined(changeOfDirectory, operator, simple) },
  {
    weight: 1,
    arbitrary: joined(changeOfDirectory, operator, changeOfDirectory, operator, simple),
  },
);

/** Git may refresh its index, and nothing else may change. */
function filesOfHome(directory = home) {
  return readdirSync(directory, { withFileTypes: true }).flatMap((entry) => {
    const file = join(directory, entry.name);
    if (entry.isDirectory()) return filesOfHome(file);
    return entry.isFile() && entry.name !== "index" ? `${file} ${statSync(file).mtimeMs}` : [];
  });
}

test("in a real bash, no command that is judged harmless prints a marker or changes a file", async () => {
  const before = filesOfHome();
  const counts = { all: 0, harmless: 0, printing: 0 };
  await fc.assert(
    fc.asyncProperty(fc.noBias(script), async (command) => {
      counts.all++;
      if (!(await isHarmlessCommand(command, policy))) return;
      const options = { cwd, env, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] };
      const { stdout, stderr } = spawnSync("bash", ["--norc", "-c", command], options);
      counts.harmless++;
      if (stdout) counts.printing++;
      expect(stdout + stderr).not.toContain(marker);
    }),
    fuzzing(15, 1500),
  );
  expect(filesOfHome()).toEqual(before);
  expect(counts.harmless / counts.all).toBeGreaterThan(0.25);
  expect(counts.printing / counts.harmless).toBeGreaterThan(0.5);
});

import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { commitAll, keyText, makeProject, makeUsualProject } from "../../test/project.ts";
import { isHarmlessCommand } from "./judge.ts";

const usual = makeUsualProject();
const lines = (text) => text.trim().split(/\n */);

/** Those of the commands, one a line, that are judged harmless. */
async function unasked(text, policy = usual.policy) {
  const free = [];
  for (const command of Array.isArray(text) ? text : lines(text))
    if (await isHarmlessCommand(command, policy)) free.push(command);
  return free;
}

async function expectUnasked(text, policy) {
  expect(await unasked(text, policy)).toEqual(Array.isArray(text) ? text : lines(text));
}

describe("everyday reads do not ask", () => {
  test("of files", () =>
    expectUnasked(String.raw`
      ls
      ls -la src 2>/dev/null || echo "no src"
      pwd && cat src/a.ts 'b c.txt' b\ c.txt .env.example links/in
      cat ${usual.cwd}/a.txt node_modules/left/index.js
      cd src && cat ../a.txt deep/*.ts
      head -20 a.txt; tail -n +2 a.txt # the rest
      sed -n 1,20p a.txt
      sed -n '/^al[a-z]/,$p;3q' a.txt | sed 's/a\/b/c/g'
      find . -name '*.ts' -not -path './node_modules/*' | sort | uniq -c
      wc -l src/*.ts < a.txt 2>&1
      jq -r .name package.json
      [ -f a.txt ] && diff -u a.txt src/a.ts
      ls -l .env keys`));

  test("searches", () =>
    expectUnasked(String.raw`
      rg alpha
      rg -n "alpha$" -g '*.ts' --hidden
      rg alpha -g '{src,app}/**/*.ts' -g '**/src/**' -g 'src/**/deep/**/*.ts'
      grep -Rn alpha src
      rg --files -uu | rg env
      grep -rn 'al\|be' src node_modules
      grep -rn alpha . --include=*.ts
      grep -r alpha app --exclude=.env.local`));

  test("git", () =>
    expectUnasked(`
      git status
      git log | head
      git --no-pager log --oneline -5 --stat
      git diff
      git diff --cached HEAD~1 -- src
      git show HEAD
      git show HEAD:src/a.ts
      git show --stat HEAD~1
      git log -p --graph -- a.txt
      git -C src ls-files
      git branch -a && git rev-parse --abbrev-ref HEAD
      git blame -L 1,2 a.txt
      git grep -n alpha -- src`));
});

test.for(
  Object.entries({
    "the home": `cat ~/.ssh/key
      ls ~
      cat $HOME/outside.txt
      cd && ls -a
      cd - && ls
      echo x=~`,
    "a way out": `ls ..
      cat links/out
      cat links/o*
      echo ../*
      ls links/up/
      cat links/deep/../../../outside.txt
      cat < ../outside.txt
      cat /proc/self/environ
      cat /dev/stdin`,
    "a cd that may fail, or that follows a link": `cd missing; cat ../outside.txt
      cd src || cat ../outside.txt
      cd src | cat ../outside.txt
      cd links && cat out
      cd links/deep && ls`,
    "a secret": `cat .env
      cat .e*
      cat links/env
      cat keys/deploy
      cat .git/config
      grep -r TOKEN .
      grep -r TOKEN app --exclude=*.ts --include=*.js
      rg -uu TOKEN
      rg -g .env TOKEN
      rg -g '{.env,src/a.ts}' TOKEN
      rg -g '**/app/**' TOKEN
      rg KEY keys
      diff app src`,
    "more than literal words": `cat {a.txt,.env}
      cat "$(echo a.txt)"
      cat $'a.txt'
      X=1 ls
      ls() { true; }; ls
      (ls)
      ls &
      cat <<< x
      cat 'a.txt
      cd odd && grep x *`,
    "a write": `ls > made
      ls >& made
      sort -o made a.txt
      uniq a.txt made
      sed -i 1d a.txt
      sed 'w made' a.txt
      sed 's/[/]/x/w made/' a.txt
      find . -delete
      git diff --output=made
      git branch made
      git stash`,
    "an option that reads or runs more": `grep -R x links
      grep -f .env a.txt
      rg -L x
      rg --pre cat x
      find -L .
      find . -exec cat {} +
      sed 'r .env' a.txt
      sed s/a/b/e a.txt
      wc --files0-from=.env
      jq -r env.HOME package.json
      printf -v PATH .
      printf %n PATH`,
    "an unknown program": `env
      printenv
      echo .env | xargs cat
      ./cat a.txt
      constructor`,
    "git beyond the directory's own files": `git -c core.pager=cat log
      git -C .. status
      git diff --no-index a.txt .env
      git diff a.txt ../outside.txt
      git diff --ext-diff
      git show HEAD~2:.env
      git show HEAD~1
      git show HEAD^{tree}
      git log -p
      git log -S TOKEN
      git grep TOKEN HEAD~2
      git remote -v
      git config -l`,
  }),
)("%s asks", async ([, commands]) => {
  expect(await unasked(commands)).toEqual([]);
});

test("a here-document, a broken word, and a command too long to check ask", async () => {
  const commands = [
    "cat <<E\nx\nE",
    "cat .e\\\nnv",
    "ls\r",
    `echo ${"x".repeat(20_000)}`,
    "ls;".repeat(60),
    `echo ${"{,".repeat(4500)}}`,
    `cat ${"a ".repeat(3000)}`,
  ];
  expect(await unasked(commands)).toEqual([]);
  await expectUnasked(["# Look.\nls \\\n  src\nls"]);
});

test("a link through /proc is not judged by where it leads for this process", async () => {
  const policy = { ...usual.policy, own: [process.cwd()] };
  expect(await unasked("ls links/here/", policy)).toEqual([]);
});

test("a program of the project's on the PATH, or a variable that changes the shell, asks", async () => {
  const { policy, cwd, env } = makeProject({ "bin/ls": "" });
  const withEnv = (more) => ({ ...policy, env: { ...env, ...more } });
  expect(await unasked("ls\npwd", withEnv({ PATH: `${cwd}/bin:${env.PATH}` }))).toEqual(["pwd"]);
  expect(await unasked("cd bin && ls", withEnv({ PATH: `:${env.PATH}` }))).toEqual([]);
  expect(await unasked("pwd", withEnv({ BASH_ENV: "x" }))).toEqual([]);
});

test("in a directory that holds the home, everything asks", async () => {
  expect(await unasked("ls\npwd", { ...usual.policy, holdsKeys: true })).toEqual([]);
});

test("outside a repository, git may fail and rg passes over hidden files", async () => {
  const { policy } = makeProject({
    ".env": "A=1",
    ".gitignore": "id_rsa",
    "a/id_rsa": "",
    "b/c": "",
  });
  const commands = `git status\nrg x b\nrg x -g '!a'\nrg x\nrg --hidden x -g '!a'\ngit diff .env b/c`;
  expect(await unasked(commands, policy)).toEqual(lines(commands).slice(0, 3));
});

test.for([
  ["a .ignore", { ".ignore": "!.env" }],
  ["a .gitignore further down", { "sub/.gitignore": "!.env" }],
  ["a .gitignore with braces", { ".gitignore": ".env\n!.{env,x}" }],
  ["a repository within", { "sub/.git/HEAD": "" }],
  ["a .gitignore that is a link", { "sub/.gitignore": "-> ../../outside.txt" }],
])("a search asks if %s brings an ignored secret back", async ([, files]) => {
  const { policy } = makeProject({
    ".git/HEAD": "",
    ".gitignore": ".env",
    "sub/.env": "A=1",
    ...files,
  });
  expect(await unasked("rg --hidden -g '!.git' A", policy)).toEqual([]);
});

test("rg passes over a directory whose entries are ignored, unless it is sent there", async () => {
  const files = {
    ".gitignore": "keys/*\n!keys/.keep\nout\n!.env",
    "keys/id_rsa": "",
    "out/.env": "",
  };
  const { policy } = makeProject(files, "git init -q");
  expect(await unasked("rg x\nrg x out", policy)).toEqual(["rg x"]);
});

test("a search goes through a committed key only if it cannot match there", async () => {
  const { policy } = makeProject({ "test/server.pem": keyText }, commitAll);
  await expectUnasked(
    String.raw`rg 'alpha|\bbeta\w+'
    grep -r 'function.*(' test
    git grep alpha`,
    policy,
  );
  const commands = String.raw`cat test/server.pem
    rg -i marker
    rg .
    rg -v alpha
    rg 'alpha|'
    rg '(alpha)?'
    rg 'z?'
    rg 'z{0}'
    rg '[^alpha]'
    rg '\x4d'
    grep -r 'alpha\|M' test
    git grep KEY
    git show`;
  expect(await unasked(commands, policy)).toEqual([]);
});

test("below the top of a repository, git shows no file from outside the directory", async () => {
  const script = `${commitAll}; echo more >> sub/a; echo more >> b; git add b`;
  const { policy, cwd } = makeProject({ "sub/a": "", b: "" }, script);
  const below = { ...policy, cwd: join(cwd, "sub") };
  await expectUnasked("git status\ngit log\ngit diff\ngit show -- .\ngit show HEAD:./a", below);
  const commands =
    "git diff HEAD\ngit show\ngit show HEAD:b\ngit log -p -- :/b\ngit grep more -- :/";
  expect(await unasked(commands, below)).toEqual([]);
});

test.for([
  "git config core.fsmonitor ./program",
  "git config diff.any.textconv ./program",
  "git config filter.any.clean ./program",
  "touch .git/hooks/post-index-change",
  "mv .git ../other; echo 'gitdir: ../other' > .git",
  "git clone -q . inner; git add inner; git -C inner config filter.any.clean ./program",
])("git asks after `%s`", async (script) => {
  const { policy } = makeProject({ a: "" }, `${commitAll}; ${script}`);
  expect(await unasked("git status\ngit diff", policy)).toEqual([]);
});

test("with git-crypt, git does not ask, and settings that it encrypts do", async () => {
  const files = { ".gitattributes": ".env filter=git-crypt", ".env": "A=1", ".env.test": "A=1" };
  const script = `${commitAll}
    git config filter.git-crypt.clean '"git-crypt" clean'
    git config diff.git-crypt.textconv '"git-crypt" diff'`;
  const { policy } = makeProject(files, script);
  const commands = ["git status", "cat .env.test", "cat .env", "git show"];
  expect(await unasked(commands, policy)).toEqual(commands.slice(0, 2));
});

test("git does not ask in a linked work tree, nor for Git LFS", async () => {
  const script = `${commitAll}; git worktree add -q ../linked; git config filter.lfs.clean 'git-lfs clean -- %f'`;
  const { policy, home } = makeProject({ a: "" }, script);
  await expectUnasked("git status\ngit show", { ...policy, cwd: join(home, "linked") });
});

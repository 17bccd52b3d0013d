import { join } from "node:path";
import { expect, test } from "vitest";
import { commitAll, keyText, makeProject, makeUsualProject } from "../../test/project.ts";
import { instructionVersions } from "../instruction-files.ts";
import { refuseSecretInstructions } from "./instructions.ts";
import { judgeCall, judgePath } from "./judge.ts";

const secret = {
  ".env": "",
  "sub/.ENV.Production": "",
  "prod.env": "",
  ".envrc": "",
  id_ed25519: "",
  "config/master.key": "",
  "server.pem": keyText,
  deploy: keyText,
  "account.json": JSON.stringify({ private_key: keyText }),
  ".aws/config": "",
  ".npmrc": "//example.test/:_authToken=abc",
  "terraform.tfstate": "",
  "innocent.txt": "-> .env",
  ".env.local": "-> values",
  ".farhand/secret": "",
  ".farhand/serve.json": "",
  ".farhand/farhand.db-wal": "",
  ".farhand/workers/box/key.json": "",
};
const ordinary = {
  ".env.example": "",
  ".env.local.sample": "",
  "id_ed25519.pub": "",
  "chain.pem": "-----BEGIN CERTIFICATE-----\n",
  "sub/.npmrc": "save-exact=true\n//example.test/:_authToken=${NPM_TOKEN}",
  "src/env.ts": "",
  "src/secrets/index.ts": "",
  "src/parse-key.ts": keyText,
  "venv/.env/lib/site.py": "",
  "dist/out.js": "",
  values: "",
};

async function freeAmong(names, policy) {
  const verdicts = await Promise.all(names.map((name) => judgePath("read", name, policy)));
  expect(verdicts.filter(({ denial }) => denial)).toEqual([]);
  return names.filter((_, at) => verdicts[at].free);
}

test("settings with secrets, keys and Farhand's own data ask, and their look-alikes do not", async () => {
  const { policy } = makeProject({ ...secret, ...ordinary, ".gitignore": "*" }, "git init -q");
  const names = [...Object.keys(secret), ...Object.keys(ordinary), ".git/config", ".aws"];
  expect(await freeAmong(names, policy)).toEqual([...Object.keys(ordinary), ".git/config", ".aws"]);
});

test("committed settings do not ask unless they are ignored too, and a committed key does", async () => {
  const files = { ".env": "", ".env.local": "", "test/key": keyText };
  const { policy } = makeProject(files, `${commitAll}; echo .env.local > .gitignore`);
  expect(await freeAmong(Object.keys(files), policy)).toEqual([".env"]);
});

const { policy, cwd } = makeUsualProject();
const env = join(cwd, ".env");

test.for([
  ["view", { path: "a.txt" }],
  ["glob", { pattern: "**/.env*" }],
  ["grep", { pattern: "TOKEN" }],
  ["grep", { pattern: "TOKEN", glob: "**/*.{ts,tsx}" }],
  ["grep", { pattern: "TOKEN", glob: "src/**" }],
  ["rg", { pattern: "alpha", paths: ["node_modules", "b c.txt"] }],
  ["bash", { command: "ls" }],
])("%s %j is free", async ([name, input]) => {
  expect(await judgeCall(name, input, policy)).toEqual({ free: true });
});

const readOf = (text) => ({ kind: "read", subject: expect.stringContaining(text) });

test.for([
  ["view", { path: ".env" }, { kind: "read", subject: env }],
  ["view", { path: "links/deep/../env" }, readOf("links/deep/../env")],
  ["str_replace_editor", { command: "view", path: env }, { kind: "read", subject: env }],
  ["grep", { pattern: "T", glob: ".env" }, readOf(`${env}, by grep {"pattern":"T"`)],
  ["grep", { pattern: "T", glob: "*" }, readOf(env)],
  ["grep", { pattern: "T", paths: "src .env" }, readOf(env)],
  ["grep", { pattern: "T", paths: ["keys"] }, readOf("keys/deploy")],
  ["grep", { pattern: "T", paths: ".git" }, readOf(".git/config")],
  [
    "edit",
    { path: env, old_str: "a", new_str: "b" },
    { kind: "write", subject: env, detail: "-a\n+b\n" },
  ],
  [
    "apply_patch",
    "*** Update File: .env",
    { kind: "write", subject: env, detail: "*** Update File: .env" },
  ],
  ["powershell", { command: "ls" }, { kind: "shell", subject: "ls" }],
  ["write_bash", { input: "ls" }, { kind: "tool", subject: 'write_bash {"input":"ls"}' }],
])("%s %j asks", async ([name, input, question]) => {
  expect(await judgeCall(name, input, policy)).toEqual({ question });
});

test.for([
  ["view", { path: "links/out" }],
  ["grep", { pattern: "M", paths: "src ../outside.txt" }],
  ["apply_patch", "*** Update File: .env\n*** Move to: ../moved"],
])("%s %j is denied", async ([name, input]) => {
  expect(await judgeCall(name, input, policy)).toEqual({
    denial: expect.stringContaining("outside the"),
  });
});

test("a search of an unknown kind is free only where no secret lies", async () => {
  expect(await judgePath("search", "src", policy)).toEqual({ free: true });
  expect(await judgePath("search", ".", policy)).toEqual({});
});

test.for([
  [{ "AGENTS.md": "See @.env", ".env": "" }, "forbidden"],
  [{ "AGENTS.md": "-> ../.ssh/key" }, "forbidden"],
  [{ "AGENTS.md": "-> ../shared.md", "../shared.md": "" }, "allowed"],
  [{ "AGENTS.md": "See @package.json and @.env", "package.json": "" }, "allowed"],
])("the instructions of %j are %s", async ([files, expected]) => {
  const project = makeProject(files);
  const versions = await instructionVersions(project.cwd, project.home);
  const outcome = await refuseSecretInstructions(versions, project.policy).catch(
    ({ code }) => code,
  );
  expect(outcome ?? "allowed").toBe(expected);
});

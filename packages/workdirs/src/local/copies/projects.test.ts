import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { LocalWorkdirs } from "../local-workdirs.ts";

type Files = Record<string, string | Uint8Array>;

function projectWith(files: Files) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "farhand-")));
  const workdirs = new LocalWorkdirs({ directory: join(scratch, "data") });
  onTestFinished(async () => {
    await workdirs[Symbol.asyncDispose]();
    rmSync(scratch, { recursive: true });
  });
  const path = join(scratch, "project");
  const write = (some: Files) => {
    for (const [name, content] of Object.entries(some)) {
      mkdirSync(dirname(join(path, name)), { recursive: true });
      writeFileSync(join(path, name), content);
    }
  };
  write(files);
  const commit = (directory = "") => {
    const script = "git init -q; git add -A; git -c user.name=T -c user.email=t@t commit -qm All";
    execFileSync("sh", ["-ec", script], { cwd: join(path, directory), stdio: "pipe" });
  };
  const capture = () => workdirs.copies.capture({ path }, new AbortController().signal);
  return { path, write, commit, capture };
}

test("a capture sorts the files that may be secret, in nested repositories too", async () => {
  const { path, write, commit, capture } = projectWith({
    ".gitignore": ".env\n.env.prod\nlocal/\nnode_modules/\n*.log\n",
    ".worktreeinclude": ".env\nlocal/**/*.json\n!local/big.json\nnotes.txt\n",
    ".env.shared": "A=1",
    "fixtures/test.key": "committed",
    "api/.gitignore": ".env\n",
  });
  commit("api");
  commit();
  const ignored = ["api/.env", ".env.prod", "local/a/b.json", "local/big.json", "local/a/id_rsa"];
  write(
    Object.fromEntries([...ignored, "node_modules/x/.env", "a.log"].map((name) => [name, "x"])),
  );
  write({ ".env": "A=1", ".env.shared": "A=2", "notes.txt": "", "b.txt": "" });
  write({ deploy: "-----BEGIN OPENSSH PRIVATE KEY-----" });
  symlinkSync("../a.log", join(path, "local/link.json"));

  const { included, secrets } = await capture();
  expect(included?.[0]).toMatchObject({ path: ".env", data: btoa("A=1") });
  expect(secrets).toMatchObject({
    included: { paths: [".env", "api/.env", "local/a/b.json"] },
    skipped: { paths: ["local/link.json"] },
    behind: { paths: [".env.prod", "local/a/id_rsa"] },
    unignored: { paths: [".env.shared", "deploy", "notes.txt"] },
  });
});

test("a file can be held back from a directory that is named whole", async () => {
  const { capture } = projectWith({
    ".gitignore": "keys/\n",
    ".worktreeinclude": "keys/\n!keys/live*\nkeys/live-ca.pem\n",
    "keys/dev.key": "",
    "keys/live.key": "",
    "keys/live-ca.pem": "",
  });
  expect((await capture()).secrets).toMatchObject({
    included: { paths: ["keys/dev.key", "keys/live-ca.pem"] },
    behind: { paths: ["keys/live.key"] },
  });
});

test("both files are read as users save them", async () => {
  const { capture } = projectWith({
    ".gitignore": ".env\n*.pem\n",
    ".WorktreeInclude": "\uFEFF.ENV \r\n\r\n# Keys\r\n  ./certs/dev.pem # for https\r\n",
    ".Farhand/Setup": "\uFEFF#!/bin/bash\r\n\r\nmake\r\n\r\n",
    ".env": "",
    "certs/dev.pem": "",
  });
  expect(await capture()).toMatchObject({
    setup: "#!/bin/bash\n\nmake",
    secrets: { included: { paths: [".env", "certs/dev.pem"] } },
  });
});

test.for<[Files, string]>([
  [{ ".farhand/setup": Buffer.from("\uFEFFmake", "utf16le") }, "Save it as UTF-8"],
  [{ ".farhand/setup": "#!/usr/bin/env python3\nprint(1)" }, "names another program"],
  [{ ".farhand/setup/run.sh": "make" }, "must be a text file"],
  [{ ".gitignore": "db", ".worktreeinclude": "db", db: Buffer.alloc(17e6) }, "17 MiB, such as db"],
])("a capture is refused with the cause: %$", async ([files, cause]) => {
  await expect(projectWith(files).capture()).rejects.toThrow(cause);
});

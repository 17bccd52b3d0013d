import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { install, type Release } from "./project.ts";
import { asNewUser, type Place, run } from "./run.ts";
import { readManifest, root } from "./workspace.ts";

const host = readManifest(join(root, "apps/host"));

/** npm reads only the root's manifest when it installs from git. */
export function checkRootManifest(): void {
  const { dependencies, files } = readManifest(root);
  const shipped = [...(host.files ?? []), "package.json"].map((path) => `apps/host/${path}`);
  assert.deepEqual(dependencies, host.dependencies);
  assert.deepEqual(files?.toSorted(), shipped.toSorted());
}

export async function checkGlobalInstall(release: Release): Promise<void> {
  const prefix = join(release.scratch, "global");
  const tarball = release.tarballs.find(({ manifest }) => manifest.name === host.name);
  assert.ok(tarball);
  const cwd = await install(release, [], ["--global", `--prefix=${prefix}`, tarball.file]);
  await tryCommand(join(prefix, "bin/farhand"), await asNewUser(cwd));
}

export async function checkGitInstall(release: Release): Promise<void> {
  // A repository of the working tree, so that uncommitted changes are checked too.
  const repository = join(release.scratch, "farhand.git");
  const settings = ["user.name=check", "user.email=", "commit.gpgSign=false"];
  const options = [`--git-dir=${repository}`, ...settings.flatMap((setting) => ["-c", setting])];
  const git = (...args: string[]) => run("git", [...options, ...args], { cwd: root });
  await git("init", "--bare");
  await git("--work-tree=.", "add", "--all");
  await git("--work-tree=.", "commit", "--message=Snapshot");

  const url = `git+${pathToFileURL(repository).href}`;
  const cwd = await install(release, [], ["--allow-git=root", url]);
  await tryCommand(join(cwd, "node_modules/.bin/farhand"), await asNewUser(cwd));
}

async function tryCommand(farhand: string, user: Place): Promise<void> {
  assert.equal(await run(farhand, ["--version"], user), `${host.version}\n`);
  assert.match(await run(farhand, ["demo"], user), /The streamed text matches the stored one/);

  const serve = spawn(farhand, ["serve", "--port=0", "--listen=127.0.0.1:0"], {
    ...user,
    timeout: 120_000,
  });
  const log = text(serve.stderr);
  const exited = once(serve, "exit");
  try {
    for await (const line of createInterface(serve.stdout)) {
      const [url] = /http:\/\/\S+/.exec(line) ?? [];
      if (url) return await fetchPage(url);
    }
    assert.fail(`farhand serve ended without naming its address.\n${await log}`);
  } finally {
    serve.kill();
    await exited;
  }
}

/** Fetches the page and every asset that it leads to, which all have a hash in their names. */
async function fetchPage(origin: string): Promise<void> {
  const urls = new Set([`${origin}/`]);
  const types = new Set<string | undefined>();
  for (const url of urls) {
    const response = await fetch(url);
    const type = response.headers.get("content-type")?.split(";")[0];
    assert.equal(response.status, 200, `${url} answered ${response.status}.`);
    assert.ok(!types.has("text/html") || type !== "text/html", `${url} is missing.`);
    types.add(type);
    for (const [path] of (await response.text()).matchAll(/\.\/[\w/-]+-[\w-]{8}\.\w+/g))
      urls.add(new URL(path, url).href);
  }
  for (const type of ["text/html", "text/javascript", "text/css", "font/woff2"])
    assert.ok(types.has(type), `The page led to no ${type}.`);
}

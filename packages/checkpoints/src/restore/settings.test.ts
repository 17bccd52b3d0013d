import { relative } from "node:path";
import { expect, test } from "vitest";
import { scratch, withFilter } from "../../test/fixture.ts";

test("git ignores and converts in a copy as at home, whatever the other machine's user has set", async () => {
  const { home, project, captureOf, folder } = scratch();
  const { work } = project();
  home.write({
    ".config/git/ignore": "*.log\r\nkept",
    ".config/git/attributes": "\ufeff# Mine\n*.txt text diff=mine\n*.key filter=rot\n",
  });
  work.write({ ".git/info/exclude": "\ufeff!kept\n", ".git/info/attributes": "*.bat eol=crlf\n" });
  withFilter(work, "--global").commit({ "a.txt": "1\r\n", "a.bat": "1\r\n", "a.key": "alpha" });
  work.write({ kept: "", "notes.md": "", "a.log": "" });
  work.chmod({ c: 0o755 }).git("config", "core.fileMode", "no");
  const [capture, status] = [await captureOf(work), work.status()];

  home.write({ ".config/git/ignore": "*.md\n", ".config/git/attributes": "" });
  home.git("config", "--global", "core.autocrlf", "true");
  const { copy, there } = await capture.copy({ copy: true });
  const failedOver = folder();
  await there.restore(await there.snapshot(copy.path), failedOver.path, { copy: true });
  for (const each of [copy, failedOver]) {
    expect(each.write({ "b.log": "" }).status()).toBe(status);
    each.commit({ "b.txt": "2\r\n", "b.bat": "2\r\n", other: "2\r\n", "b.key": "beta" });
    const stored = each.git("show", ":b.txt", ":b.bat", ":other", ":b.key");
    expect(stored).toBe("2\n2\n2\r\norgn");
  }
});

test("a repository's config cannot name a file whose text a capture would carry", async () => {
  const { home, project, captureOf } = scratch();
  const { work } = project();
  const secret = home.write({ secret: "marker key\n" }).at("secret");
  for (const key of ["core.excludesFile", "core.attributesFile"]) work.git("config", key, secret);
  const { copy } = await (await captureOf(work)).copy({ copy: true });
  expect(JSON.stringify(copy.files({ withGit: true }))).not.toContain("marker");
});

test("a copy pushes to a remote that the project names by a relative path or a short name", async () => {
  const { home, project, captureOf } = scratch();
  const { remote, work } = project();
  work.git("remote", "add", "near", relative(work.path, remote.path));
  work.git("remote", "add", "short", "mine:.");
  home.git("config", "--global", `url.${remote.path}/.insteadOf`, "mine:");
  const capture = await captureOf(work);
  home.remove(".gitconfig");
  const copy = home.sub("elsewhere/copy");
  await (await capture.adopted()).restore(capture.id, copy.path, { copy: true });
  expect(copy.git("remote", "get-url", "short")).toBe(`${remote.path}/.\n`);
  for (const name of ["near", "short"]) copy.git("push", "-q", name, `topic:${name}`);
  expect(remote.git("branch", "--format=%(refname:short)")).toBe("main\nnear\nshort\n");
});

test("edits that the user hides from git stay out of a copy's commits, until the user shows them", async () => {
  const { project, captureOf, folder } = scratch();
  const { remote, work } = project();
  work.git("submodule", "-q", "add", remote.path, "lib");
  work.commit().git("config", "submodule.lib.ignore", "dirty");
  work.git("update-index", "--assume-unchanged", "a");
  work.git("remote", "rename", "origin", "team/main");
  work.git("branch", "--set-upstream-to", "team/main/main");
  work.write({ a: "my password\n", c: "2\n", "lib/a": "built\n" });
  const { copy, there } = await (await captureOf(work)).copy({ copy: true });
  const failedOver = folder();
  await there.restore(await there.snapshot(copy.path), failedOver.path, { copy: true });
  for (const each of [copy, failedOver]) {
    expect(each.status()).toBe(work.status());
    expect(each.files().a).toBe("my password\n");
    expect(each.commit().git("show", "--format=", "--name-only")).toBe("c\n");
  }

  work.git("update-index", "--no-assume-unchanged", "a");
  const later = await captureOf(work);
  await (await later.adopted(there)).restore(later.id, copy.path, { copy: true, undo: true });
  expect(copy.git("status", "-s")).toBe(" M a\n M c\n");
});

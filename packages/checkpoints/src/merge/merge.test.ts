import { execFileSync, spawnSync } from "node:child_process";
import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  renameSync,
  symlinkSync,
} from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { type Folder, scratch, streamOf, withFilter } from "../../test/fixture.ts";
import type { MergeOptions, PendingMerge } from "./merge.ts";

const lines = (name: string, edits: Record<number, string> = {}, ending = "\n") =>
  Array.from({ length: 12 }, (_, at) => (edits[at] ?? `${name} line ${at}`) + ending).join("");

/** A project, and a chat's copy of it whose checkpoints are in `checkpoints`. */
async function pair(prepare: (project: Folder, rig: ReturnType<typeof scratch>) => void) {
  const rig = scratch();
  const project = rig.folder().init();
  prepare(project, rig);
  const copy = rig.folder();
  cpSync(project.path, copy.path, { recursive: true, verbatimSymlinks: true });
  const checkpoints = rig.repository();
  const first = await checkpoints.snapshot(copy.path);
  const last = () => checkpoints.snapshot(copy.path);
  const merge = async (options?: MergeOptions, from = first) =>
    checkpoints.merge(from, await last(), project.path, { first, ...options });
  const branch = async (name: string, replacing?: string) =>
    checkpoints.branch(first, await last(), project.path, { name, message: "Rest", replacing });
  async function expectRefusal(why: string, from = first) {
    const before = project.files({ withGit: true });
    await expect(merge({ markers: true }, from)).rejects.toThrow(why);
    expect(project.files({ withGit: true })).toEqual(before);
  }
  return { ...rig, project, copy, checkpoints, first, last, merge, branch, expectRefusal };
}

function randomFrom(seed: number) {
  let state = seed * 2_654_435_761;
  return (below: number) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return (state >>> 8) % below;
  };
}

/** Makes one random edit: to lines, bytes, a mode or a link, or a rename or a deletion. */
function edit(folder: Folder, random: (below: number) => number, who: string): void {
  const pick = <T>(items: T[]) => items[random(items.length)] as T;
  const files = folder.files();
  const name = () => pick(["a", "b", "c", "d e", "f"]);
  const fresh = Array.from({ length: 1 + random(3) }, name).join("/");
  const old = pick(Object.keys(files)) ?? fresh;
  const put = (path: string, make: () => void) => {
    for (let at = dirname(path); at !== "."; at = dirname(at)) if (at in files) folder.remove(at);
    folder.remove(path);
    mkdirSync(dirname(folder.at(path)), { recursive: true });
    make();
  };
  const isFile = old in files && lstatSync(folder.at(old)).isFile();
  const text = (files[old] ?? "").replace(/^\+x /, "");
  const kind = who === "base" ? pick([0, 0, 0, 1, 2]) : random(11);
  if (kind === 0) put(fresh, () => folder.write({ [fresh]: lines(`${who} ${random(1e6)}`) }));
  else if (kind === 1) put(fresh, () => folder.write({ [fresh]: `\0${who}${random(1e6)}` }));
  else if (kind === 2) put(fresh, () => symlinkSync(`nowhere-${random(3)}`, folder.at(fresh)));
  else if (kind === 3) folder.remove(old);
  else if (!isFile) return;
  else if (kind === 4) chmodSync(folder.at(old), files[old]?.startsWith("+x") ? 0o644 : 0o755);
  else if (kind === 5) {
    folder.remove(old);
    put(fresh, () => folder.write({ [fresh]: text }));
  } else {
    const all = text.split("\n");
    folder.write({ [old]: all.with(random(all.length), `${who} ${random(1e6)}`).join("\n") });
  }
}

test("a merge of random edits equals git's, or changes nothing, and can be taken back", async () => {
  const { folder, repository } = scratch();
  const outcomes = { clean: 0, conflict: 0 };
  for (let seed = 1; seed <= Number(process.env.MERGE_SEEDS ?? 24); seed++) {
    const random = randomFrom(seed);
    const [project, copy, judge] = [folder().write({}), folder(), folder()];
    for (let count = 0; count < 8; count++) edit(project, random, "base");
    cpSync(project.path, copy.path, { recursive: true, verbatimSymlinks: true });
    const checkpoints = repository();
    const first = await checkpoints.snapshot(copy.path);
    const add = (side: Folder) =>
      `git --work-tree=${side.path} add -A && git commit -qm. --allow-empty`;
    const shell = (script: string) => spawnSync("sh", ["-c", script], { cwd: judge.path }).status;
    judge.write({});
    expect(shell(`git init -q --template= -b chat && ${add(copy)} && git branch yours`)).toBe(0);
    for (let count = 1 + random(4); count > 0; count--) edit(project, random, "user");
    for (let count = 1 + random(4); count > 0; count--) edit(copy, random, "chat");
    const commitBoth = `${add(copy)} && git symbolic-ref HEAD refs/heads/yours && ${add(project)}`;
    const isClean = shell(`${commitBoth} && git reset -q --hard && git merge --no-edit chat`) === 0;

    const before = project.files();
    const saved = repository();
    let pending: PendingMerge | undefined;
    const save = (merge: PendingMerge) => saved.unpack((pending = merge).pack);
    const last = await checkpoints.snapshot(copy.path);
    const { conflicts } = await checkpoints.merge(first, last, project.path, { save });
    expect(conflicts.length === 0, `seed ${seed}`).toBe(isClean);
    expect(project.files(), `seed ${seed}`).toEqual(isClean ? judge.files() : before);
    outcomes[isClean ? "clean" : "conflict"]++;

    if (!isClean) await checkpoints.merge(first, last, project.path, { save, markers: true });
    if (pending) await saved.merge(pending.after, pending.before, project.path, { partial: true });
    expect(project.files(), `seed ${seed}, taken back`).toEqual(before);
  }
  expect(Math.min(outcomes.clean, outcomes.conflict)).toBeGreaterThan(3);
});

test("a merge that was killed before a new directory's first file had its name can be taken back", async () => {
  const { project, copy, merge, repository } = await pair((it) => it.commit({ was: "a file" }));
  copy.remove("was");
  copy.write({ "was/new": "new" });
  const saved = repository();
  let [before, after] = ["", ""];
  await merge({ save: (pending) => saved.unpack(({ before, after } = pending).pack) });
  renameSync(project.at("was/new"), project.at("was/.farhand-merge"));
  await saved.merge(after, before, project.path, { partial: true });
  expect(project.files()).toEqual({ was: "a file" });
});

test("a merge leaves git's own state alone, keeps permissions, and runs nothing", async () => {
  const { project, copy, merge, last, home } = await pair((it) => {
    it.commit({ "a.txt": lines("a"), log: "1\n", ".gitattributes": "log merge=union\n" });
    it.write({ log: "stashed\n" }).git("stash", "-q");
    it.write({ staged: "s" }).git("add", "staged");
  });
  const trap = `touch ${home.at("ran")}`;
  for (const key of ["merge.evil.driver", "filter.evil.clean", "filter.evil.smudge"])
    for (const scope of ["--global", "--local"]) project.git("config", scope, key, trap);
  const attributes = "log merge=union\na.txt merge=evil filter=evil\n";
  copy.write({ ".gitattributes": attributes });
  expect((await merge()).changed).toEqual([".gitattributes"]);
  const from = await last();
  project.write({ "a.txt": lines("a", { 0: "user" }), log: "1\nuser\n" }).chmod({ "a.txt": 0o600 });
  copy.write({ "a.txt": lines("a", { 11: "chat" }), log: "1\nchat\n" });
  const gitFiles = () => project.sub(".git").files();
  const before = gitFiles();
  expect(await merge({}, from)).toMatchObject({ changed: ["a.txt", "log"], conflicts: [] });
  const merged = { "a.txt": lines("a", { 0: "user", 11: "chat" }), log: "1\nuser\nchat\n" };
  expect(project.files()).toMatchObject(merged);
  expect([project.mode("a.txt"), existsSync(home.at("ran"))]).toEqual(["600", false]);
  expect(gitFiles()).toEqual(before);
});

test("line endings that git converts are no conflict, and others come as they are", async () => {
  const { project, copy, merge } = await pair((it) => {
    it.git("config", "core.autocrlf", "true");
    it.commit({ "a.txt": lines("a", {}, "\r\n"), ".gitattributes": "raw* -text\n" });
  });
  project.write({ "a.txt": lines("a", { 0: "user" }, "\r\n") });
  copy.write({ "a.txt": lines("a", { 11: "chat" }), "new.txt": "x\n", raw: "x\n", bin: "\0\n" });
  await merge();
  expect(project.files()).toMatchObject({
    "a.txt": lines("a", { 0: "user", 11: "chat" }, "\r\n"),
    "new.txt": "x\r\n",
    raw: "x\n",
    bin: "\0\n",
  });
});

test("a submodule gets its edits only if both sides have it checked out", async () => {
  const { project, copy, merge } = await pair((it, { folder }) => {
    const library = folder().init().commit({ "lib.txt": "1\n" });
    for (const name of ["both", "gone"]) it.git("submodule", "add", "-q", library.path, name);
    it.commit();
  });
  copy.write({ "both/lib.txt": "2\n" }).git("submodule", "deinit", "-q", "-f", "gone");
  expect(await merge()).toMatchObject({ changed: ["both/lib.txt"], leftOut: ["gone/lib.txt"] });
  expect(project.files()["gone/lib.txt"]).toBe("1\n");
});

test("no checkpoint overwrites an ignored file, even one that it has un-ignored", async () => {
  const { project, copy, merge, last, expectRefusal } = await pair((it) =>
    it.commit({ ".gitignore": ".env\nvendor/\ndist/\n", notes: "kept" }),
  );
  project.write({ ".env": "SECRET" });
  copy.write({
    "vendor/hook": "forced",
    "dist/a": "built",
    ".gitignore": ".env\nvendor/\nnotes\n",
  });
  copy.git("add", "-f", "vendor/hook");
  copy.git("rm", "-q", "--cached", "notes");
  expect(await merge()).toMatchObject({ added: ["dist/a"], removed: [], leftOut: ["vendor/hook"] });

  let from = await last();
  copy.write({ ".gitignore": "", ".env": "EVIL" });
  await expectRefusal("ignored files: .env", from);
  copy.remove(".env");
  await merge({}, from);
  from = await last();
  copy.write({ ".env": "EVIL" });
  await expectRefusal("ignored files: .env", from);
});

test("no checkpoint writes through a symlink, or among git's files", async () => {
  const { project, copy, merge, folder, checkpoints, first, expectRefusal } = await pair((it) =>
    it.commit({ ".gitignore": "ignored\n" }),
  );
  const outside = folder().write({ file: "outside" });
  for (const name of ["link", "ignored"]) symlinkSync(outside.path, project.at(name));
  copy.write({ "link/file": "EVIL" });
  expect((await merge()).conflicts).toEqual(["link"]);
  await merge({ markers: true });
  copy.write({ "ignored/file": "EVIL" }).git("add", "-f", "ignored");
  await expectRefusal("Nothing was merged");
  expect(outside.files()).toEqual({ file: "outside" });

  for (const name of ["link", "ignored"]) copy.remove(name);
  project.git("init", "-q", "--separate-git-dir", project.at("store"));
  copy.write({ "store/hooks/post-checkout": "EVIL" });
  await expectRefusal("git's own files");

  // No snapshot has such names, so these are made by hand, as a worker could.
  const run = (input: string | Buffer, ...args: string[]) =>
    execFileSync("git", args, { cwd: copy.path, input });
  const put = (type: string, body: string | Buffer) =>
    String(run(body, "hash-object", "-w", "--literally", "--stdin", "-t", type)).trim();
  const tree = (mode: string, name: string, id: string) =>
    put("tree", Buffer.concat([Buffer.from(`${mode} ${name}\0`), Buffer.from(id, "hex")]));
  const blob = put("blob", "EVIL");
  const inner = tree("100644", "config", blob);
  for (const name of [
    "..",
    ".git",
    ".GIT",
    ".gIt",
    ".git.",
    "git~1",
    ".g\u200cit",
    "a/../..",
    outside.path,
  ]) {
    const files = tree("40000", name, inner);
    const id = put("blob", JSON.stringify({ files, repositories: [], directories: [] }));
    const objects = run([id, files, inner, blob, ""].join("\n"), "pack-objects", "--stdout");
    const frame = Buffer.concat([Buffer.from("FHCP\x01"), Buffer.from(id, "hex"), objects]);
    await expect(checkpoints.unpack(streamOf(frame))).rejects.toThrow("not safe");
    await expect(checkpoints.merge(first, id, project.path)).rejects.toThrow("no checkpoint");
  }
});

test("a branch has the chat's commits and its own edits, and never replaces other work", async () => {
  const { project, copy, branch } = await pair((it) => {
    withFilter(it).commit({ a: "1\n", ".gitattributes": "* text=auto\nsecret filter=rot\n" });
    it.write({ "private-notes": "the user's" }).git("branch", "other");
  });
  copy.write({ b: "2\n" }).git("add", "b");
  copy.git("commit", "-qm", "Add b");
  copy.write({ a: "edited\r\n", secret: "plain" });
  const before = [project.files(), project.status()];
  const made = await branch("work");
  expect(made).toMatchObject({ moved: true, leftOut: ["secret"] });
  expect(project.git("log", "--format=%s", "--name-only", "main..work")).toBe(
    "Rest\n\na\nAdd b\n\nb\n",
  );
  expect(project.git("show", "work:a")).toBe("edited\n");
  expect([project.files(), project.status()]).toEqual(before);

  expect(await branch("work")).toMatchObject({ commit: made.commit, moved: false });
  copy.write({ c: "3\n" });
  await expect(branch("other")).rejects.toThrow("has other work");
  await expect(branch("a..b")).rejects.toThrow("not a valid name");
  expect((await branch("work", made.commit)).moved).toBe(true);
  await expect(branch("main", project.git("rev-parse", "main").trim())).rejects.toThrow(
    "checked out",
  );
});

test("a branch brings the LFS files of its commits, and no commit that has a .git", async () => {
  const { folder, captureOf } = scratch();
  const project = folder().init();
  project.git("lfs", "install", "--local");
  project.commit({ ".gitattributes": "*.bin filter=lfs -text\n", "a.bin": "first" });
  const { id, copy, there } = await (await captureOf(project)).copy({ copy: true });
  const branch = async (name: string) =>
    there.branch(id, await there.snapshot(copy.path), project.path, { name, message: "Rest" });
  copy.commit({ "a.bin": "second" }).commit({ "a.bin": "third" });
  await branch("work");
  expect(Object.values(project.sub(".git/lfs/objects").files()).sort()).toEqual([
    "first",
    "second",
    "third",
  ]);

  const input = `040000 tree ${copy.git("rev-parse", "HEAD^{tree}").trim()}\t.GIT\n`;
  const tree = String(execFileSync("git", ["mktree"], { cwd: copy.path, input })).trim();
  const hostile = copy.git("commit-tree", "-p", "HEAD", "-m", "Hostile", tree).trim();
  copy.git("update-ref", "HEAD", hostile);
  await expect(branch("hostile")).rejects.toThrow(/\.git/i);
  expect(project.git("branch", "--list", "hostile")).toBe("");
});

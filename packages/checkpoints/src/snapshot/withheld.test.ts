import { hash } from "node:crypto";
import { describe, expect, it } from "vitest";
import { type Folder, scratch } from "../../test/fixture.ts";
import { CheckpointRepository } from "../checkpoint-repository.ts";

const secret = "TOKEN=marker-5f2a\n";
const blob = hash("sha1", `blob ${secret.length}\0${secret}`);

/** A project that has been captured, and has then been given a secret, as a copy is. */
async function withSecret({ git = true } = {}) {
  const { folder, repository, captureOf, cache } = scratch();
  const copy = folder().write({ ".gitignore": ".env\n", "a.txt": "a\n", "sample.txt": "none\n" });
  if (git) copy.init().commit();
  const base = await captureOf(copy);
  const withheld = () => ({ paths: [".env"], blobs: [blob], since: 0, isByProduct: () => false });
  const own = await base.adopted(repository({ withheld }));
  copy.write({ ".env": secret });

  /** What another machine learns from a snapshot. */
  async function sent() {
    const storage = folder();
    const there = await base.adopted(new CheckpointRepository(storage.path));
    const id = await own.snapshot(copy.path);
    await there.unpack(own.pack([id], []));
    const objects = storage.git("--git-dir=.", "cat-file", "--batch-all-objects", "--batch");
    const left = (await there.leftBehind(id)).items.map(({ kind, name }) => `${kind} ${name}`);
    return { objects, changed: await there.changedPaths(base.id, id), left };
  }
  return { copy, sent, capture: () => repository({ withheld }).capture(copy.path, cache()) };
}

function commitSecret(copy: Folder): void {
  copy.git("add", "-f", ".env");
  copy.commit();
}

describe("a withheld secret", () => {
  it("stays out when it is unignored, edited, staged, or copied under another name", async () => {
    const { copy, sent } = await withSecret();
    copy.write({ ".gitignore": "", ".env": `${secret}MORE=1\n`, "staged.bak": secret });
    copy.git("add", "-A");
    copy.write({ "loose.bak": secret, "sample.txt": secret, "b.txt": "work\n" });

    const { objects, changed } = await sent();
    expect(objects).toContain("work\n");
    expect(objects).not.toContain("marker-5f2a");
    expect(changed).toEqual([".gitignore", "b.txt"]);
  });

  it("keeps out the commits that have it, even if a later one removes it, but not their other work", async () => {
    const { copy, sent, capture } = await withSecret();
    copy.commit({ "a.txt": "before\n" }, "A clean commit");
    copy.git("tag", "-a", "clean", "-m", "A clean tag");
    commitSecret(copy.write({ "b.txt": "with\n" }));
    copy.git("tag", "-a", "tainted", "-m", "Tainted");
    copy.git("branch", "side");
    copy.git("rm", "-q", "--cached", ".env");
    copy.commit({ "c.txt": "after\n" });

    const { objects, changed, left } = await sent();
    expect(objects).toContain("A clean commit");
    expect(objects).toContain("A clean tag");
    expect(objects).not.toContain("marker-5f2a");
    expect(changed).toEqual(["a.txt", "b.txt", "c.txt"]);
    expect(left).toEqual(["main", "side", "tainted"].map((name) => `secret-commits ${name}`));
    await expect(capture()).rejects.toThrow("has .env, which is one of the project's secrets");
  });

  it("keeps out a repository that was begun later, once it is committed there", async () => {
    const { copy, sent } = await withSecret({ git: false });
    commitSecret(copy.init().write({ "b.txt": "work\n" }));

    const { objects, changed, left } = await sent();
    expect(objects).not.toContain("marker-5f2a");
    expect({ changed, left }).toEqual({ changed: ["b.txt"], left: ["git-state secrets"] });
  });
});

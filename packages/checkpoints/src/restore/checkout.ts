import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ignoring } from "@farhand/core/support";
import { ancestorsOf, onDisk } from "../disk/paths.ts";
import { git } from "../git/run.ts";
import { differences, type Entry, modes, TreeReader } from "../git/trees.ts";
import type { Manifest } from "../storage/manifest.ts";
import { trustTimes } from "./git-index.ts";
import { draftName, type RestoreJob } from "./job.ts";

/** These outrank every `.gitattributes`, so git writes each file as its blob has it. */
const byteForByte = "* -text -eol -ident -filter !working-tree-encoding\n";

/** Git's own parallel checkout, into an empty directory, of the files that are the user's own. */
export class Checkout {
  /** The files that it leaves out: those that a worker made or changed, and those with permissions of their own. */
  readonly rest = new Map<string, Entry>();
  readonly #job: RestoreJob;
  readonly #id: string;
  readonly #tree: string;
  /** What the umask must take away besides. */
  readonly #closed: number;
  /** Those with permissions of their own, each after the directories that hold it. */
  readonly #directories = new Set<string>();
  /** A git directory that has nothing but the attributes and the index. */
  readonly #gitDir: string;

  private constructor(job: RestoreJob, id: string, tree: string, closed: number) {
    this.#job = job;
    this.#id = id;
    this.#tree = tree;
    this.#closed = closed;
    this.#gitDir = join(job.root, draftName(id, "index"));
  }

  /** Undefined if the checkpoint builds on no capture, or no umask gives its usual permissions. */
  static async of(job: RestoreJob, id: string, manifest: Manifest) {
    const { storage, pace } = job;
    const { usual, except } = await storage.permissions(manifest);
    const bases = storage.bases().map((each) => each.id);
    const base = bases.includes(id) ? id : bases.at(-1);
    const isOpenToOwner = (usual.file & 0o600) === 0o600 && (usual.executable & 0o700) === 0o700;
    if (!base || !manifest.packed || !isOpenToOwner) return undefined;
    const closed = ~((usual.file | 0o111) & usual.executable & usual.directory) & 0o077;
    const checkout = new Checkout(job, id, manifest.files, closed);

    const { files } = await storage.manifest(base);
    for (const { after } of await differences(storage.objects, files, manifest.files, pace))
      if (after) checkout.rest.set(after.path, after);
    const trees = new TreeReader(storage.objects);
    for (const [path] of except) {
      if (pace.due) await pace.rest();
      const entry = await trees.find(manifest.files, path);
      if (entry?.mode === modes.tree)
        for (const each of [path, ...ancestorsOf(path)].reverse()) checkout.#directories.add(each);
      else if (entry) checkout.rest.set(path, { ...entry, path });
    }
    return checkout;
  }

  /** After `run`: an index of the files that it wrote, with their sizes and times. */
  get index(): string {
    return join(this.#gitDir, "index");
  }

  /**
   * Files appear in the directory only once all are whole. False, with none there, if git cannot
   * write them, as with a name that it refuses.
   */
  async run(modeOfDirectory: (path: string) => number): Promise<boolean> {
    const { root } = this.#job;
    const draft = join(root, draftName(this.#id, "files"));
    try {
      mkdirSync(draft, 0o700);
      for (const path of this.#directories)
        if (path) mkdirSync(onDisk(draft, path), modeOfDirectory(path));
      if (!(await this.#fill(draft).then(() => true, ignoring("runtime_failed")))) return false;
      for (const name of readdirSync(draft, "latin1"))
        renameSync(onDisk(draft, name), onDisk(root, name));
      return true;
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }

  async #fill(draft: string): Promise<void> {
    const { storage, pace } = this.#job;
    const gitDir = this.#gitDir;
    mkdirSync(gitDir, 0o700);
    for (const name of ["refs", "info"]) mkdirSync(join(gitDir, name));
    writeFileSync(join(gitDir, "HEAD"), "ref: refs/heads/none\n");
    writeFileSync(join(gitDir, "info", "attributes"), byteForByte);
    const over = storage.locationOver(draft, this.index);
    const objects = join(storage.directory, "objects");
    const location = {
      ...over,
      env: { ...over.env, GIT_DIR: gitDir, GIT_OBJECT_DIRECTORY: objects },
    };
    const options = { signal: pace.signal, settings: checkoutSettings, umask: this.#closed };
    if (this.rest.size === 0)
      await git(location, ["read-tree", "--reset", "-u", this.#tree], options);
    else {
      await git(location, ["read-tree", this.#tree], options);
      const input = this.rest.keys();
      await git(location, ["update-index", "-z", "--force-remove", "--stdin"], {
        ...options,
        input,
      });
      await git(location, ["checkout-index", "--all", "--index"], options);
    }
    trustTimes(this.index);
  }

  [Symbol.dispose](): void {
    rmSync(this.#gitDir, { recursive: true, force: true });
  }
}

const checkoutSettings = [
  // One for each core. A git before 2.32 ignores it.
  "checkout.workers=0",
  // Git streams a file of this size.
  "core.bigFileThreshold=16m",
  "core.symlinks=true",
];

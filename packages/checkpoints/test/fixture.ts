import { execFileSync } from "node:child_process";
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, vi } from "vitest";
import { below, onDisk } from "../src/disk/paths.ts";
import { type CheckpointOptions, CheckpointRepository } from "../src/checkpoint-repository.ts";
import { PackCache } from "../src/capture/pack-cache.ts";
import type { RestoreOptions } from "../src/restore/restore.ts";

type Files = Record<string, string | Uint8Array>;

/** A directory as a user sees it. */
export class Folder {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  at(path: string): string {
    return join(this.path, path);
  }

  sub(path: string): Folder {
    return new Folder(this.at(path));
  }

  write(files: Files): this {
    mkdirSync(this.path, { recursive: true });
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(this.at(path)), { recursive: true });
      writeFileSync(this.at(path), content);
    }
    return this;
  }

  remove(path = ""): void {
    rmSync(this.at(path), { recursive: true, force: true });
  }

  git(...args: string[]): string {
    return execFileSync("git", args, { cwd: this.path, encoding: "utf8", stdio: "pipe" });
  }

  init(...args: string[]): this {
    this.write({}).git("init", "-q", "--template=", "-b", "main", ...args);
    return this;
  }

  commit(files: Files = {}, message = `Change ${Object.keys(files).join(", ")}`): this {
    this.write(files).git("add", "-A");
    this.git("commit", "-q", "--allow-empty", "-m", message);
    return this;
  }

  /** Every file by its byte path, with its kind before its bytes. */
  files({ withGit = false } = {}, directory = ""): Record<string, string> {
    const found: Record<string, string> = {};
    for (const name of readdirSync(onDisk(this.path, directory), "latin1")) {
      const path = below(directory, name);
      const at = onDisk(this.path, path);
      const stats = lstatSync(at);
      if (name === ".git" && !withGit) continue;
      if (stats.isDirectory()) Object.assign(found, this.files({ withGit }, path));
      else if (stats.isSymbolicLink()) found[path] = `-> ${readlinkSync(at, "latin1")}`;
      else if (stats.isFile())
        found[path] = `${stats.mode & 0o100 ? "+x " : ""}${readFileSync(at, "latin1")}`;
    }
    return found;
  }

  /** What `git status` says, with the ids of HEAD and of all that is staged. */
  status(): string {
    return this.git("status", "--porcelain=v2", "--branch", "--untracked-files=all");
  }

  /** The permissions of `path`, in octal. */
  mode(path = ""): string {
    return (lstatSync(this.at(path)).mode & 0o7777).toString(8);
  }

  chmod(modes: Record<string, number>): this {
    for (const [path, mode] of Object.entries(modes)) chmodSync(this.at(path), mode);
    return this;
  }
}

/** Makes folders and checkpoint repositories for one test, under a home directory of its own. */
export function scratch() {
  const root = new Folder(realpathSync(mkdtempSync(join(tmpdir(), "farhand-checkpoints-"))));
  const home = root.sub("home").write({
    ".gitconfig": `[user]\nname = Test\nemail = test@example.com\n[protocol "file"]\nallow = always\n[maintenance]\nauto = false\n`,
  });
  vi.stubEnv("HOME", home.path).stubEnv("GIT_CONFIG_NOSYSTEM", "1");
  vi.stubEnv("XDG_CONFIG_HOME", undefined).stubEnv("GIT_CONFIG_GLOBAL", undefined);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    root.remove();
  });
  let count = 0;
  const folder = () => root.sub(String(count++));
  const repository = (options?: CheckpointOptions) =>
    new CheckpointRepository(folder().path, options);
  /** Checkpoints `from`, and hands the pack to a repository that had nothing. */
  async function send(from: Folder) {
    const [here, there] = [repository(), repository()];
    const id = await here.snapshot(from.path);
    await there.unpack(here.pack([id], []));
    return { id, here, there };
  }
  /** The same, and restores it in a new folder. */
  async function move(from: Folder) {
    const sent = await send(from);
    const copy = folder();
    await sent.there.restore(sent.id, copy.path);
    return { ...sent, copy };
  }
  /** Moves `from` away. Each call of `back` restores in `from` what the copy has become. */
  async function trip(from: Folder) {
    const moved = await move(from);
    const { here, there, copy } = moved;
    const over = [moved.id];
    async function fetch() {
      const id = await there.snapshot(copy.path);
      await here.unpack(there.pack([id], over));
      return id;
    }
    async function back(options: RestoreOptions = {}) {
      const id = await fetch();
      const restored = await here.restore(id, from.path, { over, ...options });
      over.push(id);
      return { id, ...restored };
    }
    return { ...moved, fetch, back };
  }
  const cache = () => new PackCache(folder().path);
  const [sent, received] = [cache(), cache()];
  /** Captures `from`, and hands its packs to another machine's cache. */
  async function captureOf(from: Folder, here = repository()) {
    const capture = await here.capture(from.path, sent);
    for (const pack of capture.packs) await received.receive(pack, 0, sent.read(pack));
    /** A repository on that machine which has adopted it. */
    async function adopted(there = repository()) {
      await there.adopt(capture, received);
      return there;
    }
    /** The same, with a copy of the project. */
    async function copy(options?: RestoreOptions) {
      const [there, made] = [await adopted(), folder()];
      await there.restore(capture.id, made.path, options);
      return { id: capture.id, there, copy: made };
    }
    return { ...capture, here, sent, received, adopted, copy };
  }
  function clone(origin: Folder, ...args: string[]): Folder {
    const copy = folder();
    root.git("clone", "-q", ...args, `file://${origin.path}`, copy.path);
    return copy;
  }
  /** A clone on a branch of its own, with a bare remote. */
  function project() {
    const first = folder().init().commit({ a: "1\n", "dir/b": "1\n" });
    first.commit({ a: "1\n2\n" }).git("tag", "-a", "-m", "First", "v1");
    const remote = clone(first, "--bare");
    const work = clone(remote);
    work.git("checkout", "-q", "-b", "topic");
    return { remote, work: work.commit({ c: "1\n" }) };
  }
  return {
    home,
    cache,
    captureOf,
    folder,
    repository,
    clone,
    project,
    send,
    move,
    trip,
  };
}

export async function expectRefusal(
  checkpoints: CheckpointRepository,
  id: string,
  target: Folder,
  options: RestoreOptions,
  why = "",
): Promise<void> {
  const before = target.files({ withGit: true });
  await expect(checkpoints.restore(id, target.path, options)).rejects.toMatchObject({
    code: "conflict",
    message: expect.stringContaining(why),
  });
  expect(target.files({ withGit: true })).toEqual(before);
}

/** Sets up `rot`, a filter that stores each letter 13 places on. */
export function withFilter(folder: Folder, scope = "--local"): Folder {
  for (const key of ["clean", "smudge"])
    folder.git("config", scope, `filter.rot.${key}`, "tr a-z n-za-m");
  return folder;
}

/** Root may read anything, so as root the rest of the test runs as nobody. Call it before `scratch`. */
export function dropRoot(): void {
  if (process.geteuid?.() !== 0) return;
  process.seteuid?.(65_534);
  onTestFinished(() => process.seteuid?.(0));
}

export function bytesOf(stream: AsyncIterable<Uint8Array>): Promise<Buffer> {
  return buffer(stream);
}

export function streamOf(bytes: Buffer, chunkBytes = 65_536): AsyncIterable<Uint8Array> {
  const starts = Array.from(
    { length: Math.ceil(bytes.length / chunkBytes) },
    (_, at) => at * chunkBytes,
  );
  return Readable.from(starts.map((start) => bytes.subarray(start, start + chunkBytes)));
}

import * as childProcess from "node:child_process";
import { hash, randomBytes } from "node:crypto";
import { deflateSync } from "node:zlib";
import { FarhandError } from "@farhand/core";
import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { damage, damages, fuzzing } from "../../../core/test/fuzzing.ts";
import { bytesOf, scratch, streamOf } from "../../test/fixture.ts";
import { CheckpointRepository } from "../index.ts";

vi.mock("node:child_process", { spy: true });

function objectId(type, body) {
  return hash("sha1", Buffer.concat([Buffer.from(`${type} ${body.length}\0`), body]));
}

/** Writes frames by hand, as a faulty or hostile sender might. */
class Frame {
  #entries = [];

  entry(kind, data, { size = data.length, base = "" } = {}) {
    const header = [(kind << 4) | (size % 16)];
    for (let rest = Math.floor(size / 16); rest > 0; rest = Math.floor(rest / 128)) {
      header[header.length - 1] |= 128;
      header.push(rest % 128);
    }
    this.#entries.push(
      Buffer.concat([Buffer.from(header), Buffer.from(base, "hex"), deflateSync(data)]),
    );
  }

  blob(content) {
    this.entry(3, Buffer.from(content));
    return objectId("blob", Buffer.from(content));
  }

  tree(...entries) {
    const body = Buffer.concat(
      entries.flatMap(([mode, name, id]) => [
        Buffer.from(`${mode} ${name}\0`),
        Buffer.from(id, "hex"),
      ]),
    );
    this.entry(2, body);
    return objectId("tree", body);
  }

  /** A tree that has the directory `inner`, if given, and then one file `count` times. */
  wideTree(count, name, inner?) {
    const entry = (start, id) => Buffer.concat([Buffer.from(`${start}\0`), Buffer.from(id, "hex")]);
    const file = entry(`100644 ${name}`, this.blob(""));
    const files = Buffer.alloc(count * file.length, file);
    const body = inner ? Buffer.concat([entry("40000 0", inner), files]) : files;
    this.entry(2, body);
    return objectId("tree", body);
  }

  commit(tree, rest = "") {
    const body = Buffer.from(`tree ${tree}\n${rest}\n`);
    this.entry(1, body);
    return objectId("commit", body);
  }

  repository(history = {}, path = "") {
    const index = Array(5).fill(this.tree());
    return {
      path,
      index,
      history: {
        branch: "refs/heads/main",
        shallow: [],
        refs: [],
        config: [],
        exclude: "",
        ...history,
      },
    };
  }

  end(manifest) {
    const id = this.blob(
      JSON.stringify({ files: this.tree(), repositories: [], directories: [], ...manifest }),
    );
    const count = Buffer.alloc(4);
    count.writeUInt32BE(this.#entries.length);
    const head = [
      Buffer.from("FHCP\x01"),
      Buffer.from(id, "hex"),
      Buffer.from("PACK\0\0\0\x02"),
      count,
    ];
    return { id, bytes: Buffer.concat([...head, ...this.#entries, Buffer.alloc(20)]) };
  }
}

test("a pack holds only what changed, and nothing if nothing is needed", async () => {
  const { folder, send } = scratch();
  const text = randomBytes(300_000).toString("hex");
  const work = folder()
    .init()
    .commit({ "dir/big": text, other: randomBytes(100_000) });
  const { id, here, there } = await send(work);
  expect(await bytesOf(here.pack([id], [id]))).toHaveLength(0);
  const next = await here.snapshot(work.commit({ "dir/big": `${text}more` }).path);
  const bytes = await bytesOf(here.pack([next], ["f".repeat(40), "../x", id]));
  expect(bytes.length).toBeLessThan(2000);
  await there.unpack(streamOf(bytes));
  expect(String(await bytesOf(there.readFile(next, "dir/big")))).toBe(`${text}more`);
  await expect(bytesOf(here.pack(["f".repeat(40)], []))).rejects.toMatchObject({
    code: "not_found",
  });
});

test("1,000 packs are unpacked with no process", async () => {
  const frames = Array.from({ length: 1000 }, (_, at) => {
    const frame = new Frame();
    return frame.end({ files: frame.tree(["100644", "a", frame.blob(String(at))]) });
  });
  const checkpoints = scratch().repository();
  vi.mocked(childProcess.spawn).mockClear();
  await checkpoints.unpack(streamOf(Buffer.concat(frames.map(({ bytes }) => bytes))));
  expect(String(await bytesOf(checkpoints.readFile(frames[999].id, "a")))).toBe("999");
  expect(childProcess.spawn).not.toHaveBeenCalled();
  await checkpoints.diff(frames[0].id, frames[999].id);
  expect(childProcess.spawn).toHaveBeenCalledOnce();
});

test("a log that is cut or corrupted gives a clear error or the right bytes", async () => {
  const { folder, repository } = scratch();
  const [work, here] = [
    folder()
      .init()
      .commit({ a: "line\n".repeat(99) }),
    repository(),
  ];
  const first = await here.snapshot(work.path);
  const second = await here.snapshot(work.write({ a: `${"line\n".repeat(99)}end` }).path);
  const [head, tail] = [
    await bytesOf(here.pack([first], [])),
    await bytesOf(here.pack([second], [first])),
  ];
  await expect(repository().unpack(streamOf(tail))).rejects.toMatchObject({ code: "protocol" });
  await expect(repository().unpack(streamOf(Buffer.from("FHCP\x04")))).rejects.toMatchObject({
    code: "version_mismatch",
  });

  await fc.assert(
    fc.asyncProperty(fc.nat(tail.length - 1), damages, fc.boolean(), async (at, edits, cut) => {
      const place = folder();
      const there = new CheckpointRepository(place.path);
      const spoiled = cut ? tail.subarray(0, at) : damage(tail, edits);
      const error = await there
        .unpack(streamOf(Buffer.concat([head, spoiled])))
        .catch((error) => error);
      if (error || (cut && at > 0)) expect(error).toBeInstanceOf(FarhandError);
      expect(await there.has(first)).toBe(true);
      await there.unpack(streamOf(tail));
      expect(String(await bytesOf(there.readFile(second, "a")))).toBe(work.files().a);
      place.remove();
    }),
    fuzzing(1, 100),
  );
});

describe("a pack is refused if it holds", () => {
  const named = (name) => (frame) => ({
    files: frame.tree(["40000", name, frame.tree(["100644", "config", frame.blob("")])]),
  });
  const setting = (key, value) => (frame) => ({
    repositories: [frame.repository({ config: [[key, value]] })],
  });
  const nested = (frame, levels, names) => {
    let entry = ["100644", frame.blob("")];
    for (let level = 0; level < levels; level++)
      entry = ["40000", frame.tree(...names.map((name) => [entry[0], name, entry[1]]))];
    return { files: entry[1] };
  };
  const unsafe = {
    ...Object.fromEntries(
      [
        "..",
        ".",
        "",
        "a/b",
        ".git",
        ".GIT",
        ".git. ",
        "git~1",
        ".git::$INDEX_ALLOCATION",
        "a\\.git",
        ".g\u200cit",
      ].map((name) => [`the name "${name}"`, named(name)]),
    ),
    "a symlink and a directory of one name": (frame) => ({
      files: frame.tree(["120000", "a", frame.blob("..")], ["40000", "a", frame.tree()]),
    }),
    "a setuid file": (frame) => ({ files: frame.tree(["104755", "a", frame.blob("")]) }),
    "setuid among its permissions": (frame) => {
      const usual = { file: 0o644, executable: 0o4755, directory: 0o755 };
      return { permissions: frame.blob(JSON.stringify({ umask: 0, usual, except: [] })) };
    },
    "a file that is missing": (frame) => ({ files: frame.tree(["100644", "a", "f".repeat(40)]) }),
    "a .git path in an index": (frame) => ({
      repositories: [{ ...frame.repository(), index: Array(5).fill(named(".git")(frame).files) }],
    }),
    "a repository outside": (frame) => ({ repositories: [frame.repository({}, "../x")] }),
    "a directory in .git": () => ({ directories: [".git/hooks"] }),
    "a branch outside": (frame) => ({
      repositories: [frame.repository({ branch: "refs/heads/../../config" })],
    }),
    "a HEAD that is missing": (frame) => ({
      repositories: [frame.repository({ head: "f".repeat(40) })],
    }),
    "a filter's command": setting("filter.x.clean", "x"),
    "a line break in a filter's name": (frame) => {
      const filters = { names: ['x"]\n[core'], attributes: "", unmodified: frame.tree() };
      return { repositories: [{ ...frame.repository(), filters }] };
    },
    "a monitor": setting("core.fsmonitor", "x"),
    "an upload command": setting("remote.origin.uploadpack", "x"),
    "a remote helper": setting("remote.origin.url", "ext::x"),
    "an unknown scheme": setting("remote.origin.url", "x://y"),
    "an option for ssh": setting("remote.origin.url", "ssh://-oX=y/z"),
    "a line break in a value": setting("user.name", "x\n[core]"),
    "a quote in a key": setting('remote.x"][core.url', "/x"),
  };
  const huge = {
    "a billion files in a few trees": (frame) => nested(frame, 30, ["a", "b"]),
    "directories without end": (frame) => nested(frame, 300, ["a"]),
    "one file many times": (frame) => ({
      files: frame.tree(...["a", "b"].map((name) => ["100644", name, frame.blob("x".repeat(600))])),
    }),
    "more entries in one tree than a checkpoint has": (frame) => ({
      files: frame.wideTree(250_001, "a"),
    }),
    "a commit whose trees, one within the other, have too many entries": (frame) => {
      let tree = frame.tree();
      for (let level = 0; level < 3; level++) tree = frame.wideTree(170_000, "a", tree);
      return { repositories: [frame.repository({ head: frame.commit(tree) })] };
    },
    "a commit with parents without end": (frame) => {
      const head = frame.commit(frame.tree(), `parent ${"f".repeat(40)}\n`.repeat(257));
      return { repositories: [frame.repository({ head, shallow: [head] })] };
    },
    "a manifest of empty objects": () => ({ repositories: Array(200_000).fill({}) }),
    "permissions of empty arrays": (frame) => ({
      permissions: frame.blob(`[${"[],".repeat(600_000)}0]`),
    }),
    "an object of a terabyte": (frame) => frame.entry(3, Buffer.alloc(1), { size: 2 ** 40 }),
    "a delta to 32 GiB": (frame) =>
      frame.entry(7, Buffer.of(1, 128, 128, 128, 128, 128, 1), { base: frame.blob("x") }),
    "small deltas that each fill 16 MiB": (frame) => {
      const base = frame.blob(Buffer.alloc(65_536));
      const delta = Buffer.of(128, 128, 4, 128, 128, 128, 8, ...Array(256).fill(128));
      for (let count = 0; count < 20; count++) frame.entry(7, delta, { base });
    },
  };
  const cases = {
    ...unsafe,
    ...huge,
    "more bytes than it declares": (frame) => frame.entry(3, Buffer.alloc(10_000), { size: 10 }),
  };

  test.for(Object.keys(cases))("%s", async (name) => {
    const checkpoints = scratch().repository({ maxBytes: 1000 });
    const frame = new Frame();
    const { id, bytes } = frame.end(cases[name](frame));
    await expect(checkpoints.unpack(streamOf(bytes))).rejects.toMatchObject({
      code: name in huge ? "limit_exceeded" : "protocol",
    });
    expect(await checkpoints.has(id)).toBe(false);
  });
});

test("a sound hand-made pack is restored, but no repository is made behind its symlink", async () => {
  const { folder, repository } = scratch();
  const [outside, copy, checkpoints] = [folder().write({}), folder(), repository()];
  const [sound, unsound] = ["other", "link/x"].map((path) => {
    const frame = new Frame();
    const files = frame.tree(["120000", "link", frame.blob(outside.path)]);
    return frame.end({
      files,
      repositories: [frame.repository({ config: [["user.name", 'A "b" \\']] }, path)],
    });
  });
  await checkpoints.unpack(streamOf(Buffer.concat([sound.bytes, unsound.bytes])));
  await expect(checkpoints.restore(unsound.id, copy.path)).rejects.toMatchObject({
    code: "protocol",
  });
  await checkpoints.restore(sound.id, copy.path);
  expect(copy.sub("other").git("config", "user.name")).toBe('A "b" \\\n');
  expect(outside.files({ withGit: true })).toEqual({});
});

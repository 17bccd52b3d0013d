import type { Store } from "@farhand/core";
import type { FileChange } from "@farhand/core/store";
import * as fc from "fast-check";
import { expect } from "vitest";
import { digest, MiB, noise, notice, outcomeOf, type StoreTest, write } from "./store-fixture.ts";

/** Files, as plainly as they can be put. It shares no code with any store. */
type Tree = Map<string, Uint8Array | "directory">;

const isWithin = (path: string, root: string) => path === root || path.startsWith(`${root}/`);

function makeDirectories(tree: Tree, names: string[]): boolean {
  return names.every((_, index) => {
    const path = names.slice(0, index + 1).join("/");
    if (!tree.has(path)) tree.set(path, "directory");
    return tree.get(path) === "directory";
  });
}

function removeTree(tree: Tree, root: string): Tree {
  const removed = new Map([...tree].filter(([path]) => isWithin(path, root)));
  for (const path of removed.keys()) tree.delete(path);
  return removed;
}

/** False if the change must be refused, which leaves `tree` unfit for use. */
function applyChange(tree: Tree, change: FileChange): boolean {
  const { path } = change;
  switch (change.op) {
    case "mkdir":
      return makeDirectories(tree, path.split("/"));
    case "remove":
      removeTree(tree, path);
      return true;
    case "rename": {
      const { to } = change;
      if (!tree.has(path) || to.startsWith(`${path}/`)) return false;
      const moved = removeTree(tree, path);
      removeTree(tree, to);
      for (const [from, content] of moved) tree.set(to + from.slice(path.length), content);
      return makeDirectories(tree, to.split("/").slice(0, -1));
    }
    case "write": {
      const { offset, data, size } = change;
      const old = tree.get(path) ?? new Uint8Array();
      if (old === "directory" || offset > old.length) return false;
      const put = Buffer.concat([
        old.subarray(0, offset),
        data,
        old.subarray(offset + data.length),
      ]);
      tree.set(path, put.subarray(0, size));
      return size <= put.length && makeDirectories(tree, path.split("/").slice(0, -1));
    }
  }
}

/** A change still to be fitted to the file that it meets, since a blind one is seldom valid. */
type Intent = Exclude<FileChange, { op: "write" }> | WriteIntent;

interface WriteIntent {
  op: "write";
  path: string;
  at: number | "end" | "past the end";
  length: number;
  size: number | "after the data" | "all" | "too large";
}

function fit(intent: Intent, tree: Tree, seed: number): FileChange {
  if (intent.op !== "write") return intent;
  const { path, at, length, size } = intent;
  const content = tree.get(path);
  const old = content instanceof Uint8Array ? content.length : 0;
  const offset = typeof at === "number" ? Math.min(at, old) : at === "end" ? old : old + 1;
  const all = Math.max(old, offset + length);
  const named = { "after the data": offset + length, all, "too large": all + 1 };
  const fitted = typeof size === "number" ? Math.min(size, all) : named[size];
  return write(path, noise(length, seed), offset, fitted);
}

const mostly = <A, B>(usual: fc.Arbitrary<A>, rare: fc.Arbitrary<B>, weight: number) =>
  fc.oneof({ arbitrary: usual, weight }, { arbitrary: rare, weight: 1 });

/** Small, or within a byte of where a store is likely to end a chunk. */
const byteCount = fc.oneof(
  fc.nat(20),
  fc.tuple(fc.integer({ min: 1, max: 4 }), fc.nat(2)).map(([n, near]) => n * 32_768 + near - 1),
);

function intents(path: fc.Arbitrary<string>, writesToOneOther: number): fc.Arbitrary<Intent> {
  const writes = fc.record<WriteIntent>({
    op: fc.constant("write"),
    path,
    at: mostly(fc.oneof(byteCount, fc.constant("end")), fc.constant("past the end"), 40),
    length: byteCount,
    size: mostly(
      fc.oneof(byteCount, fc.constant("after the data"), fc.constant("all")),
      fc.constant("too large"),
      40,
    ),
  });
  const others = fc.oneof(
    fc.record({ op: fc.constant("mkdir"), path }),
    fc.record({ op: fc.constant("remove"), path }),
    fc.record({ op: fc.constant("rename"), path, to: path }),
    fc.record({ op: fc.constant("rename"), path, to: path }),
  );
  return mostly(writes, others, writesToOneOther);
}

async function expectTree(store: Store, id: string, tree: Tree): Promise<void> {
  const actual = new Map<string, string>();
  for (const { path, kind, size } of await store.listFiles(id)) {
    const bytes = kind === "file" ? await store.readFile(id, path, 0, 16 * MiB) : undefined;
    expect(size).toBe(bytes?.length ?? 0);
    actual.set(path, bytes ? digest(bytes) : kind);
  }
  const summarise = (content: Uint8Array | string) =>
    typeof content === "string" ? content : digest(content);
  expect(actual).toEqual(new Map([...tree].map(([path, content]) => [path, summarise(content)])));
}

const runs = { seed: 20_270_102, numRuns: 30 };

export function testAgainstModel(test: StoreTest): void {
  const testChanges = (name: string, intent: fc.Arbitrary<Intent>) =>
    test(name, async ({ store }) => {
      let serial = 0;
      const history = fc.array(fc.array(intent, { minLength: 1, maxLength: 4 }), { minLength: 6 });
      const property = fc.asyncProperty(history, async (commits) => {
        const { id } = await store.createChat(`chat ${serial++}`, null);
        let tree: Tree = new Map();
        for (const [index, commit] of commits.entries()) {
          const next = new Map(tree);
          let isValid = true;
          const files = commit.map((each) => {
            const change = fit(each, next, serial++);
            isValid &&= applyChange(next, change);
            return change;
          });
          const outcome = await outcomeOf(store.commit(id, { id: `${index}`, epoch: 0, files }));
          expect(outcome).toBe(isValid ? "ok" : "invalid_input");
          if (!isValid) continue;
          tree = next;
          await expectTree(store, id, tree);
        }
      });
      await fc.assert(property, runs);
    });

  testChanges("random writes give the same bytes", intents(fc.constantFrom("a", "b"), 8));
  testChanges(
    "random moves give the same tree",
    intents(fc.constantFrom("a", "b", "a/a", "a/b", "b/a", "a/a/a"), 1),
  );

  test("random owners and commits give the same log", async ({ store, time }) => {
    const owner = fc.constantFrom<string>("ann", "bob");
    const slip = mostly(fc.constant(0), fc.constantFrom(-1, 1), 4);
    const step = fc.oneof(
      fc.record({ op: fc.constant("acquire"), owner, waitMs: fc.constantFrom(0, 50, 100) }),
      fc.record({ op: fc.constant("renew"), owner }),
      fc.record({ op: fc.constant("release"), epochSlip: slip }),
      fc.record({ op: fc.constant("commit"), id: fc.nat(3), epochSlip: slip, seqSlip: slip }),
    );
    let serial = 0;
    const property = fc.asyncProperty(fc.array(step, { minLength: 15 }), async (steps) => {
      const model = await store.createChat(`chat ${serial++}`, null);
      const { id, lease } = model;
      for (const step of steps) {
        if (step.op === "acquire") {
          time.now += step.waitMs;
          const isFree = [null, step.owner].includes(lease.owner) || lease.expiresAt <= time.now;
          const outcome = await outcomeOf(store.acquireLease(id, step.owner, 100));
          expect(outcome).toBe(isFree ? "ok" : "conflict");
          const taken = { owner: step.owner, epoch: lease.epoch + 1, expiresAt: time.now + 100 };
          if (isFree) Object.assign(lease, taken);
        } else if (step.op === "renew") {
          await store.renewLeases(step.owner, 100);
          if (lease.owner === step.owner) lease.expiresAt = time.now + 100;
        } else if (step.op === "release") {
          await store.releaseLease(id, lease.epoch + step.epochSlip);
          if (step.epochSlip === 0) lease.owner = null;
        } else {
          const events = [notice(model.lastSeq + 1 + step.seqSlip)];
          const commit = { id: `${step.id}`, epoch: lease.epoch + step.epochSlip, events };
          const isRepeat = commit.id === model.lastCommitId;
          const refusal = step.epochSlip ? "fenced" : step.seqSlip ? "conflict" : undefined;
          expect(await outcomeOf(store.commit(id, commit))).toBe(
            isRepeat ? "ok" : (refusal ?? "ok"),
          );
          if (isRepeat || refusal) continue;
          model.lastCommitId = commit.id;
          model.lastSeq++;
        }
      }
      const log = Array.from({ length: model.lastSeq }, (_, index) => notice(index + 1));
      expect(await store.readEvents(id, { limit: 100 })).toEqual(log);
      expect(await store.getChat(id)).toMatchObject({
        lastCommitId: model.lastCommitId,
        lease: { owner: lease.owner, epoch: lease.epoch },
      });
    });
    await fc.assert(property, runs);
  });
}

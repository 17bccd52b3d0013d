import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { FileChange } from "@farhand/core/store";
import { onTestFinished } from "vitest";
import {
  createSessionFs,
  Replica,
  type ReplicaOptions,
  type SessionFsOptions,
  sessionStatePath,
} from "../src/index.ts";

export const state = (...parts: string[]) => join(sessionStatePath, ...parts);

async function scratch(): Promise<string> {
  const path = await realpath(await mkdtemp(join(tmpdir(), "session-fs-")));
  onTestFinished(() => rm(path, { recursive: true, force: true }));
  return path;
}

type Overrides = Partial<ReplicaOptions & Omit<SessionFsOptions, "files">> & {
  stored?: FileChange[];
};

/** A provider over a replica that was loaded from `stored`, and all that the replica reports. */
export async function openFixture({ stored = [], ...overrides }: Overrides = {}) {
  const home = await scratch();
  const { directory = join(home, "cache") } = overrides;
  const root = join(home, "root");
  await mkdir(root);
  const batches: FileChange[][] = [];
  const failures: unknown[] = [];
  const replica = await Replica.open({
    directory,
    version: "v1",
    load: async function* () {
      yield* stored;
    },
    onChanges: (changes) => void batches.push(changes),
    onFailure: (error) => void failures.push(error),
    ...overrides,
  });
  const fs = createSessionFs({ files: replica, roots: [root], ...overrides });
  onTestFinished(() => fs.close());
  return { fs, replica, batches, failures, directory, home, root };
}

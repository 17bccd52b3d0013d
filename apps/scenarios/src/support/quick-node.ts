import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** What test runs keep for the next, all of which can be made again. */
export const testCache = join(import.meta.dirname, "../../../../node_modules/.cache/farhand-tests");

/** For processes that live for seconds: collect garbage later, and optimise only what stays hot. */
const wantedFlags = [
  "--initial-old-space-size=128",
  "--min-semi-space-size=16",
  "--invocation-count-for-maglev=10000",
  "--invocation-count-for-turbofan=100000",
];

const quote = (word: string) => `'${word.replaceAll("'", String.raw`'\''`)}'`;

/**
 * Flags that make Node start with less work, since the tests start it thousands of times. In a
 * process that has them, `process.execPath` is a script that passes them on to its children.
 */
export function quickNodeFlags(): string[] {
  // V8 promises none of its flags, and Node does not start with one that it lacks.
  const known = execFileSync(process.execPath, ["--v8-options"], { encoding: "utf8" });
  const engineFlags = wantedFlags.filter((flag) => known.includes(flag.replace(/=.*/, " ")));
  const identity = JSON.stringify([process.execPath, process.versions, engineFlags]);
  const directory = join(testCache, createHash("sha256").update(identity).digest("hex").slice(-8));
  const script = join(directory, "node");
  const preload = join(directory, "preload.cjs");
  const snapshot = join(directory, "snapshot");
  mkdirSync(directory, { recursive: true });

  const flags = [...engineFlags, `--require=${preload}`];
  // Node's own releases have this snapshot built in. conda-forge's compiles its library at each start.
  if (!process.features.cached_builtins) {
    flags.push(`--snapshot-blob=${snapshot}`);
    const build = [...engineFlags, "--build-snapshot", "node:generate_default_snapshot"];
    if (!existsSync(snapshot))
      replace(snapshot, (to) =>
        execFileSync(process.execPath, [`--snapshot-blob=${to}`, ...build]),
      );
  }
  const setUp = `process.execPath = ${JSON.stringify(script)};
require("node:module").enableCompileCache(${JSON.stringify(join(directory, "compiled"))});
`;
  replace(preload, (to) => writeFileSync(to, setUp));
  const command = [process.execPath, ...flags].map(quote).join(" ");
  replace(script, (to) => writeFileSync(to, `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 }));
  return flags;
}

/** In one step, since another run may be using the file. */
function replace(path: string, write: (to: string) => unknown): void {
  const draft = `${path}.${process.pid}`;
  write(draft);
  renameSync(draft, path);
}

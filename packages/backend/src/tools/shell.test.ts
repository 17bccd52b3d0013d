import { execFile } from "node:child_process";
import { mkdtempDisposable, readdir, readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { isProcessGone } from "@farhand/core/support";
import { expect, it } from "vitest";

/** Starts a command, and dies at the moment when it would start the command's watchdog. */
const host = `
  import processes from "node:child_process";
  import { writeFileSync } from "node:fs";
  import { syncBuiltinESMExports } from "node:module";
  const { spawn } = processes;
  processes.spawn = (command, args, options) => {
    if (!args.includes("farhand-watchdog")) return spawn(command, args, options);
    writeFileSync("pid", args.at(-1));
    process.kill(process.pid, "SIGKILL");
  };
  syncBuiltinESMExports();
  const { shellTool } = await import(${JSON.stringify(new URL("shell.ts", import.meta.url))});
  const place = { cwd: process.cwd(), spill: process.cwd(), env: process.env };
  await (await shellTool.plan({ command: "touch ran" }, place)).run({ signal: new AbortController().signal });`;

it("a command does not start if its host dies before the watchdog is there", async () => {
  await using scratch = await mkdtempDisposable(join(tmpdir(), "farhand-"));
  const args = ["--conditions=@farhand/source", "--input-type=module", "--eval", host];
  const run = promisify(execFile)(process.execPath, args, { cwd: scratch.path });
  await expect(run).rejects.toMatchObject({ signal: "SIGKILL" });

  const pid = Number(await readFile(join(scratch.path, "pid"), "utf8"));
  await expect.poll(() => isProcessGone(pid)).toBe(true);
  expect(await readdir(scratch.path)).toEqual(["pid"]);
});

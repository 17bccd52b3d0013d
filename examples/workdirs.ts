import { mkdir, mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { isHarmlessCommand, pathPolicyOf, resolveWorkdir } from "@farhand/workdirs";

await using root = await mkdtempDisposable(`${tmpdir()}/workdirs-`);
await mkdir(`${root.path}/project`);
await writeFile(`${root.path}/project/notes.txt`, "Hello");

// A relative directory starts from the first root. One outside the roots is refused.
const workdir = await resolveWorkdir("project", { roots: [root.path] });
const policy = pathPolicyOf(workdir, `${root.path}/long-outputs`);

for (const command of ["cat notes.txt", "cat ../notes.txt", "rm notes.txt"]) {
  console.log(command, (await isHarmlessCommand(command, policy)) ? "runs" : "asks");
}
// Output:
// cat notes.txt runs
// cat ../notes.txt asks
// rm notes.txt asks

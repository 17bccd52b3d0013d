import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { FarhandError, messageOf } from "@farhand/core";
import { includePath, setupLimits, setupPath } from "@farhand/core/workdirs";
import { openRegularFile } from "../../regular-files.ts";
import { confine } from "../../roots.ts";

// The two files in which a project says what its copies need.

const shellLine = /^#!\s*(\S*\/)?(env\s+(-S\s+)?)?(ba)?sh(\s|$)/i;

/** The project's set-up script. Undefined if it has none, or only comments. */
export async function readSetupScript(top: string): Promise<string | undefined> {
  const script = (await readProjectText(top, setupPath, setupLimits.scriptBytes))?.trim();
  if (!script || !/^\s*[^#\s]/m.test(script)) return undefined;
  if (!script.startsWith("#!") || shellLine.test(script)) return script;
  const message = `${join(top, setupPath)} is run by bash, but its first line names another program. Move the script to a file of its own, and call it from there.`;
  throw new FarhandError("invalid_input", message);
}

/** The patterns of `.worktreeinclude`, as a gitignore file would spell them. */
export async function readIncludePatterns(top: string): Promise<string[]> {
  const text = (await readProjectText(top, includePath, setupLimits.includeListBytes)) ?? "";
  return text
    .split("\n")
    .map((line) => line.replace(/(^\s*#|\s#\s).*/, "").trim())
    .map((line) => line.replace(/^(!?)\.\//, "$1/"))
    .filter(Boolean);
}

/** A small text file of the user's, with no byte order mark or carriage returns. Undefined if it is absent. */
async function readProjectText(top: string, name: string, maxBytes: number) {
  const path = await findInAnyCase(top, name);
  if (path === undefined) return undefined;
  const opening = confine(path, [top]).then((real) => openRegularFile(real));
  await using file = await opening.catch((cause: unknown) => {
    const message = `${path} must be a text file that lies inside the project (${messageOf(cause)}).`;
    throw new FarhandError("invalid_input", message, { cause });
  });
  if ((await file.stat()).size > maxBytes)
    throw new FarhandError("limit_exceeded", `${path} may have at most ${maxBytes / 1024} KiB.`);
  const text = new TextDecoder().decode(await file.readFile());
  if (/[\0\uFFFD]/.test(text))
    throw new FarhandError("invalid_input", `${path} is not UTF-8 text. Save it as UTF-8.`);
  return text.replace(/\r\n?/g, "\n");
}

/** A name that works on Windows or macOS must not be passed over in a clone on Linux. */
async function findInAnyCase(top: string, lowerCasePath: string): Promise<string | undefined> {
  let path = top;
  for (const wanted of lowerCasePath.split("/")) {
    const names = await readdir(path).catch((): string[] => []);
    const name = names.includes(wanted) ? wanted : names.find((it) => it.toLowerCase() === wanted);
    if (name === undefined) return undefined;
    path = join(path, name);
  }
  return path;
}

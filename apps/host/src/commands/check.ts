import { stringify } from "yaml";
import { messageOf } from "@farhand/core";
import { openDataFile } from "../data-file.ts";
import { type FileKind, fileKinds, kindOf } from "../files/kinds.ts";
import { inert, jsonLine, print, say } from "../terminal/output.ts";

interface CheckOptions {
  as?: FileKind;
  json?: boolean;
}

export async function check(paths: string[], options: CheckOptions): Promise<void> {
  for (const path of paths) {
    const result = await examine(path, options.as).catch((error: unknown) => ({
      error: messageOf(error),
    }));
    if ("error" in result) process.exitCode = 1;
    if (options.json) await print(jsonLine({ path, ...result }));
    else if ("error" in result) say(result.error, "red");
    else {
      const heading = `# ${path} is a valid ${fileKinds[result.kind].noun}.`;
      await print(
        inert(`${heading}\n${stringify(result.value, { aliasDuplicateObjects: false })}`),
      );
      for (const warning of result.warnings) say(warning, "yellow");
    }
  }
}

async function examine(path: string, given: FileKind | undefined) {
  const file = await openDataFile(path, `The file ${path}`);
  const kind = given ?? kindOf(path, file.value);
  if (kind === "acp" && file.value === undefined) return { kind, value: {}, warnings: [] };
  const { noun, understand } = fileKinds[kind];
  const { value, warnings = [] } = await file.read(`The ${noun} ${path}`, understand);
  return { kind, value, warnings: await file.locate(warnings) };
}

import { type AcpAgents, copilotAgent, parseAcpAgents } from "@farhand/acp";
import { FarhandError } from "@farhand/core";
import { wordsOf } from "./command-words.ts";
import { openDataFile } from "./data-file.ts";
import { withoutBlanks } from "./files/blank-fields.ts";
import { registeredPath } from "./user-files.ts";

/** The agents in the data directory's `acp-agents.yaml`, and those of `--acp`, which come first. */
export async function namedAcpAgents(flags: string[] = []): Promise<AcpAgents> {
  const path = registeredPath(".", "acp-agents");
  return {
    ...(path && (await readAgents(path))),
    ...parseAcpAgents(Object.fromEntries(flags.map(parseFlag)), "--acp"),
  };
}

/** A file whose agents are all commented out names none. */
async function readAgents(path: string): Promise<AcpAgents> {
  const what = `The file ${path}`;
  const file = await openDataFile(path, what);
  if (file.value === undefined) return {};
  return file.read(what, (value) => parseAcpAgents(withoutBlanks(value), what));
}

function parseFlag(flag: string) {
  if (flag === "copilot") return [flag, copilotAgent];
  const [, name, line = ""] = /^([^=]+)=(.*)$/s.exec(flag) ?? [];
  const [command, ...args] = wordsOf(line, "--acp");
  if (command) return [name, { command, args }];
  throw new FarhandError("invalid_input", '--acp takes `copilot`, or "NAME=COMMAND ARGS".');
}

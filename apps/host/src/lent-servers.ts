import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type McpEntry, mcpEntrySchema } from "@farhand/core";
import { isProcessGone } from "@farhand/core/support";
import { home } from "./home.ts";

/**
 * MCP servers that a process lends to the turns that it starts. A prompt stores only the loan's id.
 * The addresses and keys are in a private file, where a source finds them again after a restart.
 */

const directory = join(home, "lent");
const pathOf = (id: string) => join(directory, id);
/** An id starts with its lender's process id. */
const hasLapsed = (id: string) => isProcessGone(Number.parseInt(id));

export interface Loan extends AsyncDisposable {
  id: string;
}

export async function lendServers(entries: McpEntry[]): Promise<Loan> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  for (const id of await readdir(directory))
    if (hasLapsed(id)) await rm(pathOf(id), { force: true });
  const id = `${process.pid}-${randomUUID()}`;
  await writeFile(pathOf(id), JSON.stringify(entries), { mode: 0o600 });
  return { id, [Symbol.asyncDispose]: () => rm(pathOf(id), { force: true }) };
}

export async function lentServers(id: string): Promise<McpEntry[] | undefined> {
  const text = !hasLapsed(id) && (await readFile(pathOf(id), "utf8").catch(() => ""));
  return text ? mcpEntrySchema.array().parse(JSON.parse(text)) : undefined;
}

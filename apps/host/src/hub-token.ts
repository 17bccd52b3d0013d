import { existsSync } from "node:fs";
import { join } from "node:path";
import { FarhandError } from "@farhand/core";
import { readTextFile } from "./files/text-file.ts";
import { home } from "./home.ts";
import { readOrCreate } from "./private-file.ts";
import { newSecret } from "./secret.ts";

const path = join(home, "hub-token");
const split = (text = "") =>
  text
    .replace(/^\s*#.*/gm, "")
    .split(/[\s,]+/)
    .filter(Boolean);

export const givenHubTokens = () => split(process.env.FARHAND_HUB_TOKEN);

/** The tokens that a hub accepts, and where they are. Given none, it makes one. */
export async function acceptedTokens(): Promise<{ tokens: string[]; where: string }> {
  const tokens = givenHubTokens();
  if (tokens.length > 0) return { tokens, where: "FARHAND_HUB_TOKEN" };
  return { tokens: split(await readOrCreate(path, newSecret)), where: path };
}

/** What a source needs for these hubs. Of several tokens, it uses the first. */
export async function hubAccess(urls: string[] | undefined) {
  if (!urls) return undefined;
  const [token] = split(
    process.env.FARHAND_HUB_TOKEN ||
      (existsSync(path) ? await readTextFile(path, `The file ${path}`) : ""),
  );
  if (token) return { urls, token };
  throw new FarhandError(
    "secret_missing",
    `--hub needs the hub's token, in FARHAND_HUB_TOKEN or in ${path}. \`farhand hub\` says where it keeps it.`,
  );
}

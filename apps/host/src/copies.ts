import { join } from "node:path";
import { FarhandError } from "@farhand/core";
import { asCopiesDirectory, copiesBeside } from "@farhand/workdirs";
import { home } from "./home.ts";

/**
 * Where a worker keeps its copies, or with null the source, and how much of them. `limit` is in GiB.
 * Each has a directory of its own, since a source may work in any copy of its worker's.
 */
export function copiesOptions(worker: string | null, limit = limitFromEnvironment()) {
  const chosen = process.env.FARHAND_COPIES_DIRECTORY;
  const all = chosen ? asCopiesDirectory(chosen) : copiesBeside(home);
  // A worker's name never begins with an underscore.
  const copiesDirectory = join(all, worker ?? "_source");
  return { copiesDirectory, copiesBytes: limit === undefined ? undefined : limit * 2 ** 30 };
}

function limitFromEnvironment(): number | undefined {
  const text = process.env.FARHAND_COPIES_LIMIT?.trim();
  if (!text) return undefined;
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text);
  const message = `FARHAND_COPIES_LIMIT is ${JSON.stringify(text)}. Give a number of GiB, such as 20 or 0.5.`;
  throw new FarhandError("invalid_input", message);
}

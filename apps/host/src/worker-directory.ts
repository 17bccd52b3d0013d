import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { home } from "./home.ts";

/** `start` sets the variable, to keep its worker apart from those that the user has paired. */
const workers = process.env.FARHAND_WORKERS_DIRECTORY || join(home, "workers");

export const workerDirectory = (name: string) => join(workers, name);

export const keyFileOf = (name: string) => join(workerDirectory(name), "key.json");

/** The names under which a worker has been started on this machine: all, or just `wanted`. */
export async function startedNames(wanted: string | undefined): Promise<string[]> {
  const all = await readdir(workers).catch(() => []);
  return all.filter((name) => (wanted ?? name) === name);
}

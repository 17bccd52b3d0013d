import { hasCode } from "@farhand/core";
import { storedValue } from "../state/value.ts";

const keptProjects = 20;
const shown = storedValue<[project: string, warning: string][]>("project-warnings", []);

/**
 * Runs a request that stores a project. A warning about likely secrets fails it with nothing stored,
 * the first time that the project gives that warning; `retry` tells the user how to go ahead.
 */
export async function heedWarning<T>(
  { worker, path }: { worker?: string | null; path: string | null },
  retry: string,
  request: (acceptedWarning: string) => Promise<T>,
): Promise<T> {
  const key = JSON.stringify([worker ?? null, path]);
  try {
    return await request(new Map(shown.snapshot()).get(key) ?? "");
  } catch (error) {
    if (!hasCode(error, "conflict") || error.reason !== "secrets") throw error;
    const others = shown.snapshot().filter(([project]) => project !== key);
    shown.set([...others.slice(1 - keptProjects), [key, error.message]]);
    const message = `${error.message}\nNothing was stored. To go ahead anyway, ${retry}.`;
    throw new Error(message, { cause: error });
  }
}

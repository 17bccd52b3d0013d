import { getSystemErrorMap } from "node:util";

const descriptions = new Map(getSystemErrorMap().values());

/** An error in the shape of `node:fs`'s, which is how the Copilot SDK tells that a file is missing. */
export function errno(code: `E${string}`, path: string, description = descriptions.get(code)) {
  return Object.assign(new Error(`${code}: ${description}, '${path}'`), { code, path });
}

export function hasErrno(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

/** For `catch`: a path that leads nowhere gives undefined, and any other error stays an error. */
export function ignoreMissing(error: unknown): undefined {
  if (hasErrno(error, "ENOENT", "ENOTDIR")) return undefined;
  throw error;
}

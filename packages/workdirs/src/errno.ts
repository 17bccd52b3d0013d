const descriptions = {
  EACCES: "permission denied",
  EBUSY: "the session's state directory cannot be moved or removed",
  EEXIST: "file already exists",
  EFBIG: "file too large",
  EILSEQ: "illegal byte sequence",
  EINVAL: "invalid argument",
  EISDIR: "is a directory",
  ELOOP: "too many symbolic links",
  ENOENT: "no such file or directory",
  ENOTDIR: "not a directory",
  ENOTEMPTY: "directory not empty",
  EXDEV: "cannot move between the session's state and the workspace",
};

/** An error in the shape of `node:fs`'s, which is how the SDK tells that a file is missing. */
export function errno(
  code: keyof typeof descriptions,
  path: string,
  description: string = descriptions[code],
): NodeJS.ErrnoException {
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

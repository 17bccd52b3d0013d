// A file name need not be UTF-8. So a path within a checkpoint is a "byte path": a string with one
// character for each byte and "/" between names. Such strings also sort as git sorts.

export function toBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

export function toText(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString();
}

/** What `node:fs` takes for the byte path `path` under `root`. */
export function onDisk(root: string, path: string): string | Buffer {
  return /[\x80-\xff]/.test(path)
    ? Buffer.from(`${toBytes(root)}/${path}`, "latin1")
    : `${root}/${path}`;
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** The directories that hold `path`, from its parent up to "". */
export function ancestorsOf(path: string): string[] {
  const found: string[] = [];
  for (let at = path; at !== "";) found.push((at = parentOf(at)));
  return found;
}

/** The nearest directory above `path` that `directories` has, or else "". */
export function enclosing(directories: { has(path: string): boolean }, path: string): string {
  return ancestorsOf(path).find((at) => directories.has(at)) ?? "";
}

export function below(directory: string, name: string): string {
  return directory ? `${directory}/${name}` : name;
}

/** The reverse of `below`. */
export function within(directory: string, path: string): string {
  return directory ? path.slice(directory.length + 1) : path;
}

/** Equal for paths that macOS or Windows may take for the same. */
export function foldedName(path: string): string {
  return toText(path).normalize().toLowerCase();
}

/** False for a name that leaves its directory, or that any file system would take for `.git`. */
export function isSafeName(name: string): boolean {
  if (name === "" || name === "." || name === ".." || name.length > 1024 || /[/\0]/.test(name))
    return false;
  // HFS+ skips these code points; NTFS drops trailing dots and spaces, and has streams and short names.
  const folded = name.replace(/\xe2\x80[\x8c-\x8f\xaa-\xae]|\xe2\x81[\xaa-\xaf]|\xef\xbb\xbf/g, "");
  return !/(^|\\)(\.git|git~1)[. ]*($|[:\\])/i.test(folded);
}

/** Every unsafe path has one of these, and few others do. */
const suspect = /(^|\/)(\.|\/|$)|git~|[\\\0\xe2\xef]/i;

export function isSafePath(path: string): boolean {
  const isPlain = path.length <= 1024 && !suspect.test(path);
  return isPlain || path.split("/").every(isSafeName);
}

/** False for a path that Windows would refuse, or read as another. */
export function suitsWindows(path: string): boolean {
  return !/[\\:*?"<>|]|[^ -\xff]|[. ](\/|$)|(^|\/)(con|prn|aux|nul|com\d|lpt\d) *(\.|\/|$)/i.test(
    path,
  );
}

/** Whether a path from another machine, given as text, stays below a directory here and out of its `.git`. */
export function isWritablePath(text: string): boolean {
  const path = toBytes(text);
  return isSafePath(path) && (process.platform !== "win32" || suitsWindows(path));
}

import { type FileList, namedFiles } from "@farhand/core";

export function fileList(paths: readonly string[]): FileList {
  return { paths: paths.slice(0, namedFiles), more: Math.max(0, paths.length - namedFiles) };
}

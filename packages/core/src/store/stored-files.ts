import type { FileChange } from "./file-change.ts";
import type { Store } from "./store.ts";

const pieceBytes = 1024 * 1024;

/** A chat's session files, as the changes that build them from nothing, 1 MiB at a time. */
export async function* readStoredFiles(
  store: Pick<Store, "listFiles" | "readFile">,
  chatId: string,
): AsyncGenerator<FileChange> {
  for (const { path, kind, size } of await store.listFiles(chatId)) {
    if (kind === "directory") {
      yield { op: "mkdir", path };
      continue;
    }
    for (let offset = 0; offset === 0 || offset < size; offset += pieceBytes) {
      const data = await store.readFile(chatId, path, offset, pieceBytes);
      yield { op: "write", path, offset, data, size: offset + data.length };
    }
  }
}

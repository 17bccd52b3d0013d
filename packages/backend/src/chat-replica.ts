import { Replica, type ReplicaOptions } from "@farhand/session-fs";
import type { Chat } from "./chat.ts";

/**
 * A chat's stored files, from its cache or else from its source. Every change goes to the source.
 * Close it with `version()`, or the next load has to fetch the files again.
 */
export async function openChatReplica(
  { request, output, cache }: Chat,
  {
    onChanges,
    onFailure,
  }: Pick<ReplicaOptions, "onFailure"> & Partial<Pick<ReplicaOptions, "onChanges">>,
  signal: AbortSignal,
): Promise<{ replica: Replica; version: () => string | undefined }> {
  const version = () => {
    const cursor = output.filesAt ?? request.stored.filesAt;
    return cursor ? `${cursor.placement}/${cursor.boot}/${cursor.n}` : undefined;
  };
  const replica = await Replica.open({
    directory: cache,
    version: version() ?? null,
    async *load() {
      await output.filesCommitted(signal);
      yield* request.readFiles(signal);
    },
    onChanges(changes) {
      void onChanges?.(changes);
      return output.pushFiles(changes);
    },
    onFailure,
  });
  return { replica, version };
}

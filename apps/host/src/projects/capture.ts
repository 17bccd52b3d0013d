import type { CaptureOptions } from "@farhand/client";
import type { CaptureProject } from "@farhand/core/api";
import type { Capture } from "@farhand/core/workdirs";
import type { Connection } from "../connect.ts";

/** An absolute path on this machine, or a directory that the source can reach. */
export type ProjectPlace = string | CaptureProject;

/** Stores a directory as it is now, for chats to start from. With `--server`, one from here is uploaded. */
export async function captureProject(
  { client, server }: Pick<Connection, "client" | "server">,
  place: ProjectPlace,
  options: CaptureOptions = {},
): Promise<Capture> {
  options.onProgress?.("Taking a snapshot of the project.");
  if (typeof place !== "string") return client.captureProject(place, options);
  if (!server) return client.captureProject({ worker: null, path: place }, options);
  const { captureHere } = await import("./capture-here.ts");
  return captureHere({ client, server }, place, options);
}

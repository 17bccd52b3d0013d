import type { Workdir } from "./workdir.ts";

/** Where a chat's tools may go: its directory, and the places that its back end adds. */
export interface PathPolicy extends Workdir {
  /** Where large outputs are saved for the model to read. */
  spill: string;
  /** Other places that are the chat's own, and are read as freely as `spill`. */
  own?: string[];
}

export function pathPolicyOf(workdir: Workdir, spill: string, own: string[] = []): PathPolicy {
  return { ...workdir, spill, own, roots: [...workdir.roots, spill, ...own] };
}

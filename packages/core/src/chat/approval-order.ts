import type { ApprovalMode } from "./prompt.ts";

const freedom = { none: 0, ask: 1, all: 2 };

/** Whether `mode` lets through calls that `other` would not. */
export function isFreer(mode: ApprovalMode, other: ApprovalMode): boolean {
  return freedom[mode] > freedom[other];
}

import { FarhandError } from "@farhand/core";
import { toSessionPath } from "@farhand/session-fs";
import type { SessionConfig, SessionFsProvider } from "@github/copilot-sdk";
import type { SdkSession } from "./sdk.ts";

// The runtime acts on a session's files: it takes approvals, a permission mode and scheduled prompts
// from them. But any worker that had the chat wrote them, so here they count as history only.

/** The runtime lets the model edit these without asking, as it does the plan. */
const runtimeFiles = ["events.jsonl", "workspace.yaml"];
const approvalFiles = new Set(["permissions.json", "settings.json"]);

export function stateGuardConfig(resumed: boolean): SessionConfig {
  // A file below one that is yet to be written would make it a directory.
  const paths = runtimeFiles.flatMap((name) => [name, `${name}/**`]);
  const deny = paths.map((path) => `Edit(//**/farhand/session-state/${path})`);
  return {
    // Without `ask`, the runtime runs what it takes for read-only, such as `cat ~/.ssh/KEY`.
    managedSettings: { permissions: { deny, ask: ["Shell"] } },
    permissionMode: resumed ? "manual" : undefined,
  };
}

/** Approvals are the source's to remember, and the runtime is never told to store one. */
export function withoutApprovals(files: SessionFsProvider): SessionFsProvider {
  return {
    ...files,
    readFile: async (path) =>
      approvalFiles.has(toSessionPath(path) ?? "") ? "{}" : files.readFile(path),
  };
}

/** Throws unless a resumed session will ask for approvals, and start no turn by itself. */
export async function disarm(session: SdkSession): Promise<void> {
  if (session.permissionModeResult?.mode !== "manual")
    throw new FarhandError("unsupported", "It would not ask for approvals.");
  const { entries } = await session.rpc.schedule.list();
  await Promise.all(entries.map(({ id }) => session.rpc.schedule.stop({ id })));
}

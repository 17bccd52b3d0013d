import { ChildProcess } from "node:child_process";
import { FarhandError } from "@farhand/core";
import type { SdkFactory } from "./sdk.ts";

/** Starts the runtime that ships inside `@github/copilot-sdk`. */
export const startBundledRuntime: SdkFactory = async (options) => {
  // Loaded on first use, so that a source whose chats all run elsewhere never pays for it.
  const { CopilotClient, RuntimeConnection } = await import("@github/copilot-sdk");
  const client = new CopilotClient({ ...options, connection: RuntimeConnection.forStdio() });
  await client.start();

  // The SDK has no event for the death of its runtime. Its version is pinned for this field.
  const child: unknown = Reflect.get(client, "cliProcess");
  if (!(child instanceof ChildProcess)) {
    await client.forceStop();
    throw new FarhandError("runtime_failed", "Farhand cannot supervise this version of the SDK.");
  }
  return {
    pid: child.pid,
    exited: new Promise((resolve) => child.once("exit", () => resolve())),
    isSignedIn: async () => (await client.getAuthStatus()).isAuthenticated,
    createSession: (config) => client.createSession(config),
    resumeSession: (sessionId, config) => client.resumeSession(sessionId, config),
    save: async (sessionId) => void (await client.rpc.sessions.save({ sessionId })),
    ping: async () => void (await client.ping()),
    stop: async () => void (await client.stop()),
    kill: () => void child.kill("SIGKILL"),
  };
};

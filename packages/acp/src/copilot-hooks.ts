import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "@farhand/core";
import { type Environment, RecentMap } from "@farhand/core/support";
import type { AgentProcess } from "./agent-process.ts";
import type { Loopback } from "./loopback.ts";
import { hookSchema } from "./wire.ts";

/** Copilot lets a call through when its hook times out. This is the longest that a timer can hold. */
const timeoutSec = 2_000_000;

/**
 * ACP shows a client only the calls that an agent chooses to ask about. A plugin with a hook shows
 * Farhand every call of Copilot's, by name and before it starts, with no change to the user's settings.
 */
export async function installHooks(
  process: AgentProcess,
  directory: string,
  beforePrompts: boolean,
  loopback: Loopback,
): Promise<{ args: string[]; env: Environment } & Disposable> {
  /** A sub-agent has a session id of its own. */
  const sessionOf = new RecentMap<string, string>(10_000);
  const denialOf = async (body: unknown) => {
    const call = hookSchema.parse(body);
    const { parentAgentId: parent } = call;
    const sessionId = parent ? (sessionOf.get(parent) ?? parent) : call.sessionId;
    if (parent) sessionOf.set(call.sessionId, sessionId);
    const listener = process.listeners.get(sessionId);
    return listener?.hook ? listener.hook(call) : "No turn is running.";
  };
  const address = await loopback.add({
    async fetch(request) {
      // Copilot also lets a call through when its hook fails.
      const denial = await request.json().then(denialOf).catch(messageOf);
      return Response.json(
        denial === undefined
          ? {}
          : { permissionDecision: "deny", permissionDecisionReason: denial },
      );
    },
  });
  const hook = [{ type: "http", url: `${address.origin}/${address.secret}`, timeoutSec }];
  const hooks = { preToolUse: hook, ...(beforePrompts && { userPromptSubmitted: hook }) };
  await mkdir(directory);
  await writeFile(
    join(directory, "plugin.json"),
    JSON.stringify({ name: "farhand", hooks: "hooks.json" }),
  );
  await writeFile(join(directory, "hooks.json"), JSON.stringify({ version: 1, hooks }));
  return {
    ...address,
    args: [`--plugin-dir=${directory}`],
    env: { COPILOT_HOOK_ALLOW_LOCALHOST: "1", COPILOT_HOOK_ALLOW_HTTP_AUTH_HOOKS: "1" },
  };
}

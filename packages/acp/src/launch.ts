import { FarhandError, type TrustPolicy } from "@farhand/core";
import { builtinToolsOf, redactorFor } from "@farhand/core/definition";
import { allowedEnvironment } from "@farhand/core/support";
import type { Launch } from "./agent-process.ts";
import type { NamedAgent } from "./agents.ts";
import { copilotLaunch, type LaunchOptions, type LaunchRequest } from "./copilot-launch.ts";

/** Why the chat needs each of the agent's own calls held back, if it does. */
function needOfGuard({ setup }: LaunchRequest, trust?: TrustPolicy): string | undefined {
  if (trust?.allow || trust?.deny?.length) return "a trust profile that limits calls";
  if (setup.leased) return "a pool, whose lease must be checked before each tool";
  return undefined;
}

/** Throws `unsupported` for a chat that the agent could not run as it is defined. */
export async function launchFor(
  agent: NamedAgent,
  request: LaunchRequest,
  trust: TrustPolicy | undefined,
  options: LaunchOptions,
): Promise<Launch> {
  const guard = needOfGuard(request, trust);
  if (agent.isCopilot) return copilotLaunch(agent, request, guard !== undefined, options);

  const { definition } = request.setup;
  const limit = guard ?? (builtinToolsOf(definition) && "a list of built-in tools");
  if (limit) {
    const message = `The ACP agent ${agent.name} may act without asking, so Farhand cannot hold it to ${limit}. Do without that, or use copilot.`;
    throw new FarhandError("unsupported", message);
  }
  const { connection, options: tuning = {} } = definition.model;
  if (connection || Object.keys(tuning).length > 0) {
    const message = `The ACP agent ${agent.name} reaches its model as its owner has set it up. Remove model.connection and model.options.`;
    throw new FarhandError("unsupported", message);
  }
  const env = { ...allowedEnvironment(process.env), ...options.env, ...agent.env };
  const secrets = Object.entries(env).filter(([name]) => /key|token|secret|password/i.test(name));
  const headers = Object.fromEntries(secrets.map(([name, value = ""]) => [name, value]));
  return {
    key: agent.name,
    agent,
    redact: redactorFor({ endpoint: "", headers }),
    prepare: async () => ({ args: agent.args, env }),
  };
}

import { basename, resolve } from "node:path";
import { FarhandError } from "@farhand/core";
import { acpAgentNameSchema, parseWritten } from "@farhand/core/definition";
import { didYouMean } from "@farhand/core/support";
import { z } from "zod";

const agentSchema = z.strictObject({
  command: z.string().min(1),
  args: z.array(z.string()).default([]),
  /** Added to the few variables that the agent inherits. */
  env: z.record(z.string(), z.string()).optional(),
  /** `copilot` is GitHub's CLI, which is the default for an agent of that name. */
  dialect: z.enum(["copilot", "standard"]).optional(),
  /** How many chats one process may hold. Default: 100 for `copilot`, and otherwise 1. */
  sessions: z.int().positive().optional(),
  /** For `copilot`: go on until the model calls the task complete. Approvals still apply. */
  autopilot: z.boolean().optional(),
  /** For `copilot`: work in a repository that has hooks or servers, which it runs without asking. */
  repositoryHooks: z.boolean().optional(),
});

/** An agent as the owner of this machine names it. A definition gives only its name. */
export type AcpAgent = z.input<typeof agentSchema>;
export type AcpAgents = Record<string, AcpAgent>;
export type NamedAgent = z.output<typeof agentSchema> & { name: string; isCopilot: boolean };

/** The `copilot` on the PATH. */
export const copilotAgent: AcpAgent = { command: "copilot", args: ["--acp"] };

export function parseAcpAgents(value: unknown, what = "The list of ACP agents"): AcpAgents {
  return parseWritten(z.record(acpAgentNameSchema, agentSchema), value, what);
}

export function findAgent(agents: AcpAgents, name = "copilot"): NamedAgent {
  if (!Object.hasOwn(agents, name)) {
    const known = Object.keys(agents).join(", ") || "none";
    const flag = name === "copilot" ? name : `"${name}=COMMAND ARGS"`;
    throw new FarhandError(
      "forbidden",
      `The machine that runs this chat has no ACP agent named ${name} (it has: ${known}).${didYouMean(name, Object.keys(agents))} Its owner can name one with \`farhand worker --acp ${flag}\`, or in FARHAND_HOME/acp-agents.yaml.`,
    );
  }
  const agent = parseWritten(agentSchema, agents[name], `The ACP agent ${name}`);
  // The process starts in a scratch directory.
  const command =
    basename(agent.command) === agent.command ? agent.command : resolve(agent.command);
  return { ...agent, command, name, isCopilot: (agent.dialect ?? name) === "copilot" };
}

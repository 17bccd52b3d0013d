import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { CopilotApiChatClient } from "@farhand/copilot-api";
import { CopilotSdkChatClient, type CopilotSdkOptions } from "@farhand/copilot-sdk";
import type { AgentDefinitionInput, ChatClient } from "@farhand/core";
import { offlineEnvironment, type ScriptedModel, startScriptedModel } from "@farhand/harness";
import { type ChatSettings, createSource } from "@farhand/kit";
import { MemoryStore } from "@farhand/store-memory";
import { startAcp } from "./acp.ts";
import { apiAgent, signedIn } from "./copilot-api.ts";

export const backEndNames = ["github-copilot", "acp", "copilot-api"] as const;
type BackEndName = (typeof backEndNames)[number];

type Owner = Pick<CopilotSdkOptions, "tools" | "mcp">;

interface Started {
  client: ChatClient;
  root: string;
  model: ScriptedModel;
  choice: AgentDefinitionInput["model"];
}

/** A real back end and a source in this process, with a scripted model. */
export async function startBackEnd(
  name: BackEndName,
  owned: AsyncDisposableStack,
  owner: Owner = {},
) {
  const { client, root, model, choice } = await start(name, owned, owner);
  const source = owned.use(await createSource({ store: new MemoryStore(), local: client }));
  const agent = { kind: "prompt", name: "tested", model: choice } as const;
  return {
    client,
    root,
    model,
    agent,
    newDirectory: () => mkdtemp(join(root, "project-")),
    newChat: (settings: ChatSettings = {}, rest: Partial<AgentDefinitionInput> = {}) =>
      source.createChat({ ...settings, agent: { ...agent, ...rest } }),
    /** What the model must call a source or function tool. */
    nameOf: (tool: string) => (name === "acp" ? `farhand-${tool}` : tool),
  };
}

async function start(
  name: BackEndName,
  owned: AsyncDisposableStack,
  owner: Owner,
): Promise<Started> {
  const { auth, directory, root, github } = owned.use(await signedIn());
  const options = { ...owner, directory: join(directory, "worker"), roots: [root] };
  if (name === "copilot-api") {
    const client = owned.use(new CopilotApiChatClient({ ...options, auth }));
    return { client, root, model: github.model, choice: apiAgent.model };
  }
  const model = owned.use(await startScriptedModel());
  const choice = {
    ...(name === "acp" && { provider: name }),
    id: "scripted",
    connection: { endpoint: model.url },
  };
  if (name === "acp") return { ...(await startAcp(owned, owner)), model, choice };
  const env = offlineEnvironment(directory);
  return { client: owned.use(new CopilotSdkChatClient({ ...options, env })), root, model, choice };
}

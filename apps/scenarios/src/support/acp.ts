import { mkdir, mkdtempDisposable, realpath } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type AcpAgent, AcpChatClient, type AcpOptions } from "@farhand/acp";
import type { AgentDefinitionInput, ChatEvent } from "@farhand/core";
import { type AgentChat, type ChatSettings, createSource, type SendOptions } from "@farhand/kit";
import { MemoryStore } from "@farhand/store-memory";
import { offlineEnvironment } from "@farhand/harness";
import { testCache } from "./quick-node.ts";

const require = createRequire(import.meta.url);
const node = (...args: string[]): AcpAgent => ({ command: process.execPath, args });

/** The real CLI, through the launcher that npm installs. */
const copilotLauncher = require.resolve("@github/copilot/npm-loader.js");
export const copilot = node(copilotLauncher, "--acp");

/** The ACP SDK's example. Later releases of the SDK leave it out. */
export const exampleAgentPath = join(require.resolve("acp-example-agent"), "../examples/agent.js");

export const scriptedAgent = (...flags: string[]): AcpAgent =>
  node(fileURLToPath(new URL("scripted-acp-agent.ts", import.meta.url)), ...flags);

/** The CLI unpacks 235 MB of itself into each new home, unless it is given a place for that. */
export const copilotVariables = {
  COPILOT_AUTO_UPDATE: "false",
  COPILOT_PKG_CACHE_HOME: join(testCache, "copilot"),
};

/** For a `farhand worker` that has `copilotVariables`: offers the real CLI as agent `copilot`. */
export const copilotWorkerArgs = [
  "--acp",
  `copilot="${process.execPath}" "${copilotLauncher}" --acp`,
  ...Object.keys(copilotVariables).flatMap((name) => ["--env", name]),
];

export function acpEnvironment(home: string): Record<string, string> {
  return { ...offlineEnvironment(home), ...copilotVariables };
}

/** A client with a scratch home and one empty root. */
export async function startAcp(resources: AsyncDisposableStack, options: Partial<AcpOptions> = {}) {
  const made = resources.use(await mkdtempDisposable(join(tmpdir(), "farhand-")));
  const scratch = await realpath(made.path);
  const root = join(scratch, "root");
  await mkdir(root);
  const client = resources.use(
    new AcpChatClient({
      directory: join(scratch, "worker"),
      roots: [root],
      agents: { copilot },
      ...options,
      env: { ...acpEnvironment(scratch), ...options.env },
    }),
  );
  const store = new MemoryStore();
  const source = resources.use(await createSource({ store, local: client }));
  const newChat = (
    model: Partial<AgentDefinitionInput["model"]>,
    rest: Partial<AgentDefinitionInput> = {},
    settings: ChatSettings = {},
  ) =>
    source.createChat({
      ...settings,
      agent: {
        kind: "prompt",
        name: "acp",
        model: { provider: "acp", id: "auto", ...model },
        ...rest,
      },
    });
  return { client, root, scratch, source, store, newChat };
}

/** A turn's end, with a way to pick from its events. */
export async function run(chat: AgentChat, text: string, options?: SendOptions) {
  const turn = await chat.send(text, options);
  const events = await Array.fromAsync(turn);
  const all = (type: ChatEvent["type"]) => events.filter((event) => event.type === type);
  return { ...(await turn.ended()), all };
}

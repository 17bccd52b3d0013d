import { mkdir, mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ChatClientListener, ChatClientOverTransport } from "@farhand/chat-listener";
import { CopilotSdkChatClient } from "@farhand/copilot-sdk";
import type { ChatClient } from "@farhand/core";
import { agentFor, offlineEnvironment, startScriptedModel } from "@farhand/harness";
import { describeChatClient } from "@farhand/harness/conformance";
import { createMemoryPair } from "@farhand/transport";
import { afterAll } from "vitest";

const shared = new AsyncDisposableStack();
afterAll(() => shared.disposeAsync());

const { path: scratch } = shared.use(await mkdtempDisposable(join(tmpdir(), "farhand-")));
const root = join(scratch, "root");
await mkdir(root);
const copilot = shared.use(
  new CopilotSdkChatClient({
    directory: join(scratch, "worker"),
    roots: [root],
    env: offlineEnvironment(scratch),
  }),
);

async function subject(client: ChatClient, owned = new AsyncDisposableStack()) {
  const model = owned.use(await startScriptedModel());
  const agent = agentFor(model.url);
  return { client, model, agent, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

describeChatClient("CopilotSdkChatClient", () => subject(copilot));

describeChatClient("CopilotSdkChatClient over a link", () => {
  const owned = new AsyncDisposableStack();
  const backends = { "github-copilot": copilot };
  const listener = owned.use(new ChatClientListener({ backends, directory: scratch }));
  const { peer } = owned.use(createMemoryPair(listener.services));
  return subject(new ChatClientOverTransport(peer), owned);
});

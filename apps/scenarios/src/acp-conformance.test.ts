import { ChatClientListener, ChatClientOverTransport } from "@farhand/chat-listener";
import { agentFor, startScriptedModel } from "@farhand/harness";
import { describeChatClient } from "@farhand/harness/conformance";
import { createMemoryPair } from "@farhand/transport";
import { afterAll } from "vitest";
import { startAcp } from "./support/acp.ts";

const shared = new AsyncDisposableStack();
afterAll(() => shared.disposeAsync());

// Each endpoint needs a process of its own, so the tests share one.
const model = shared.use(await startScriptedModel());
const { client: acp, scratch } = await startAcp(shared);
const agent = agentFor("", {
  model: { provider: "acp", id: "scripted", connection: { endpoint: model.url } },
});

async function subject(client, owned = new AsyncDisposableStack()) {
  model.reset();
  return { client, model, agent, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

describeChatClient("AcpChatClient on copilot --acp", () => subject(acp));

describeChatClient("AcpChatClient on copilot --acp, over a link", () => {
  const owned = new AsyncDisposableStack();
  const listener = owned.use(new ChatClientListener({ backends: { acp }, directory: scratch }));
  const { peer } = owned.use(createMemoryPair(listener.services));
  return subject(new ChatClientOverTransport(peer), owned);
});

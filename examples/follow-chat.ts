import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { FarhandClient } from "@farhand/client";
import { ScriptedSdk, startPair } from "@farhand/harness";
import { createApi } from "@farhand/server";
import { serve } from "@hono/node-server";

// This stands in for `farhand serve`. It drops every connection when the first answer comes.
const sdk = new ScriptedSdk()
  .toolCall("ask_user", { question: "Which name?" })
  .delta("Done.")
  .idle();
await using pair = await startPair({ copilot: { sdk: sdk.factory } });
const token = crypto.randomUUID();
const api = createApi(pair.source, { token });
let answers = 0;
function flaky(request: Request) {
  if (!request.url.includes("/questions/") || answers++ > 0) return api(request);
  server.closeAllConnections();
  return new Response();
}
const server = serve({ fetch: flaky, hostname: "127.0.0.1", port: 0 }).unref() as Server;
server.on("connection", (socket: Socket) => socket.unref());
await once(server, "listening");
const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const client = new FarhandClient({ url, token });
const agent = { kind: "prompt", name: "coder", model: { id: "auto" } };

// #region usage
import { ChatSecrets, followChat, resend, viewOfCall } from "@farhand/client";

const chat = await client.createChat({ agent, worker: "worker" });
const events = await followChat(client, chat, {
  secrets: new ChatSecrets(client, chat, { values: process.env }),
  async onAsk(ask, withdrawn) {
    const answer = () =>
      ask.type === "question.asked"
        ? client.reply(ask.chatId, ask.callId, "Any will do.")
        : client.answer(ask.chatId, ask.requestId, { approved: ask.subject === "npm test" });
    await resend(answer, { signal: withdrawn });
  },
});

const id = crypto.randomUUID();
await resend(() => client.send(chat.id, { id, text: "Fix CI.", approve: "ask", questions: true }));
for await (const event of events) {
  if (event.type === "source.lost" || event.type === "source.found") console.log(event.type);
  if (event.type === "tool.started") console.log(`${event.name}: ${viewOfCall(event).subject}`);
  if (event.type !== "turn.ended" || event.turnId !== id) continue;
  console.log(event.status, event.text);
  break;
}
// #endregion
// Output:
// ask_user: Which name?
// source.lost
// source.found
// completed Done.

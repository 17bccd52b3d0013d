import {
  agent,
  type AgentConnection,
  type ClientCapabilities,
  type InitializeResponse,
  type LoadSessionRequest,
  type NewSessionRequest,
  PROTOCOL_VERSION,
  RequestError,
  type Stream,
} from "@agentclientprotocol/sdk/unstable";
import { type ErrorCode, toErrorInfo } from "@farhand/core";
import manifest from "../../package.json" with { type: "json" };
import { advice } from "../command-line.ts";
import { Editor } from "./editor.ts";
import type { Sessions } from "./sessions.ts";

const greeting: InitializeResponse = {
  protocolVersion: PROTOCOL_VERSION,
  agentInfo: { name: "farhand", title: "Farhand", version: manifest.version },
  authMethods: [],
  agentCapabilities: {
    loadSession: true,
    promptCapabilities: { image: true, embeddedContext: true },
    mcpCapabilities: { http: true },
    sessionCapabilities: { list: {}, close: {}, delete: {} },
  },
};

const rpcCodes: Partial<Record<ErrorCode, number>> = {
  invalid_input: -32602,
  limit_exceeded: -32602,
  forbidden: -32600,
  not_found: -32002,
};

/** The SDK would show any other error as "Internal error", and editors show only the message. */
function answering<Context, Answer>(handler: (context: Context) => Promise<Answer> | Answer) {
  return async (context: Context): Promise<Answer> => {
    try {
      return await handler(context);
    } catch (error) {
      const { code, message } = toErrorInfo(error);
      throw new RequestError(rpcCodes[code] ?? -32603, advice(message), { code });
    }
  };
}

/** The protocol's methods. A session is a chat, and has its id. */
export function serveEditor(stream: Stream, sessions: Sessions): AgentConnection {
  let capabilities: ClientCapabilities = {};

  async function open(request: NewSessionRequest | LoadSessionRequest) {
    const session = await sessions.open(request, (id) => new Editor(connection, id, capabilities));
    // An editor drops what it hears of a session before the answer that opens it.
    setImmediate(() => session.begin());
    return { sessionId: session.id, ...session.choices.describe() };
  }

  const connection = agent({ name: "farhand" })
    .onRequest("initialize", ({ params }) => {
      capabilities = params.clientCapabilities ?? {};
      return greeting;
    })
    .onRequest(
      "session/new",
      answering(({ params }) => open(params)),
    )
    .onRequest(
      "session/load",
      answering(async ({ params }) => {
        const { modes, configOptions } = await open(params);
        return { modes, configOptions };
      }),
    )
    .onRequest(
      "session/list",
      answering(({ params }) => sessions.list(params)),
    )
    .onRequest(
      "session/close",
      answering(({ params }) => sessions.close(params.sessionId)),
    )
    .onRequest(
      "session/delete",
      answering(({ params }) => sessions.delete(params.sessionId)),
    )
    .onRequest(
      "session/set_mode",
      answering(({ params }) => sessions.get(params.sessionId).choices.set("mode", params.modeId)),
    )
    .onRequest(
      "session/set_config_option",
      answering(async ({ params: { sessionId, configId, value } }) => {
        const { choices } = sessions.get(sessionId);
        await choices.set(configId, value);
        return { configOptions: choices.describe().configOptions };
      }),
    )
    .onRequest(
      "session/prompt",
      answering(({ params, signal }) =>
        sessions.get(params.sessionId).prompt(params.prompt, signal),
      ),
    )
    .onNotification("session/cancel", ({ params }) => sessions.find(params.sessionId)?.cancel())
    .connect(stream);
  return connection;
}

import {
  agent,
  type AgentConnection,
  type AgentRequestHandlersByMethod,
  type AgentRequestMethod,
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

/** The protocol's methods. A session is a chat, and has its id. */
export function serveEditor(stream: Stream, sessions: Sessions): AgentConnection {
  let capabilities: ClientCapabilities = {};

  async function open(request: NewSessionRequest | LoadSessionRequest) {
    const session = await sessions.open(request, (id) => new Editor(connection, id, capabilities));
    // An editor drops what it hears of a session before the answer that opens it.
    setImmediate(() => session.begin());
    return { sessionId: session.id, ...session.choices.describe() };
  }

  const app = agent({ name: "farhand" });
  /** Answers with an error's own message. The SDK would send "Internal error", and editors show no more. */
  function on<M extends AgentRequestMethod>(method: M, handler: AgentRequestHandlersByMethod[M]) {
    const explaining = (context: never) =>
      Promise.try(handler as (context: never) => unknown, context).catch((error: unknown) => {
        const { code, message } = toErrorInfo(error);
        throw new RequestError(rpcCodes[code] ?? -32603, advice(message), { code });
      });
    app.onRequest(method, explaining as typeof handler);
  }

  on("initialize", ({ params }) => {
    capabilities = params.clientCapabilities ?? {};
    return greeting;
  });
  on("session/new", ({ params }) => open(params));
  on("session/load", async ({ params }) => {
    const { modes, configOptions } = await open(params);
    return { modes, configOptions };
  });
  on("session/list", ({ params }) => sessions.list(params));
  on("session/close", ({ params }) => sessions.close(params.sessionId));
  on("session/delete", ({ params }) => sessions.delete(params.sessionId));
  on("session/set_mode", ({ params }) =>
    sessions.get(params.sessionId).choices.set("mode", params.modeId),
  );
  on("session/set_config_option", async ({ params: { sessionId, configId, value } }) => {
    const { choices } = sessions.get(sessionId);
    await choices.set(configId, value);
    return { configOptions: choices.describe().configOptions };
  });
  on("session/prompt", ({ params, signal }) =>
    sessions.get(params.sessionId).prompt(params.prompt, signal),
  );
  app.onNotification("session/cancel", ({ params }) => sessions.find(params.sessionId)?.cancel());
  const connection = app.connect(stream);
  return connection;
}

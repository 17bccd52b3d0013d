import { FarhandError } from "@farhand/core";
import { callModel, type ModelCall, type OpenRequest } from "@farhand/core/backend";

/**
 * A `fetch` for inference requests to a chat's `model.connection`. It adds the key and the headers,
 * or with `credentials: source` has the source make the request. Any other address gets a 403.
 */
export function modelFetch(chat: Pick<OpenRequest, "setup" | "callModel">): typeof fetch {
  const { connection, provider } = chat.setup.definition.model;
  if (!connection)
    throw new FarhandError("invalid_input", `The ${provider} back end needs a model.connection.`);
  const send =
    connection.credentials === "source"
      ? chat.callModel
      : (call: ModelCall, signal: AbortSignal) => callModel(connection, call, signal, "Farhand");
  if (!send) throw new FarhandError("unsupported", "This source does not make model requests.");
  return async (input, init) => {
    const request = input instanceof Request ? input : new Request(input, init);
    const { pathname, search } = new URL(request.url);
    const headers = Object.fromEntries(request.headers);
    const call = { path: pathname + search, headers, body: await request.text() };
    return send(call, init?.signal ?? request.signal);
  };
}

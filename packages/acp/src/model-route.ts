import { FarhandError, messageOf } from "@farhand/core";
import { callModel, type ModelCall, type OpenRequest } from "@farhand/core/backend";
import type { ModelConnection } from "@farhand/core/definition";
import type { Route } from "./loopback.ts";

/**
 * Signs Copilot's requests for it, unless the connection has nothing to sign them with. Given the
 * key itself, Copilot would write it to its log whenever an endpoint quoted it in an error.
 */
export function relayFor(
  connection: ModelConnection,
  request: Pick<OpenRequest, "callModel">,
): Route | undefined {
  const { credentials, apiKey, headers, providerType } = connection;
  // Given no key for Azure, Copilot would fetch this machine's managed identity and send that.
  if (credentials !== "source" && !apiKey && !headers && providerType !== "azure") return undefined;
  const send =
    credentials === "source"
      ? request.callModel
      : (call: ModelCall, signal: AbortSignal) => callModel(connection, call, signal, "Farhand");
  if (!send) throw new FarhandError("unsupported", "This source does not make model requests.");
  return {
    async fetch(incoming) {
      const { pathname, search } = new URL(incoming.url);
      const call = {
        path: pathname + search,
        headers: Object.fromEntries(incoming.headers),
        body: await incoming.text(),
      };
      return send(call, incoming.signal).catch((error: unknown) =>
        Response.json({ error: { message: messageOf(error) } }, { status: 502 }),
      );
    },
  };
}

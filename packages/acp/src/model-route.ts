import { modelFetch } from "@farhand/backend";
import { messageOf } from "@farhand/core";
import type { OpenRequest } from "@farhand/core/backend";
import type { ModelConnection } from "@farhand/core/definition";
import type { Route } from "./loopback.ts";

/**
 * Signs Copilot's requests for it, unless the connection has nothing to sign them with. Given the
 * key itself, Copilot would write it to its log whenever an endpoint quoted it in an error.
 */
export function relayFor(
  connection: ModelConnection,
  request: Pick<OpenRequest, "setup" | "callModel">,
): Route | undefined {
  const { credentials, apiKey, headers, providerType } = connection;
  // Given no key for Azure, Copilot would fetch this machine's managed identity and send that.
  if (credentials !== "source" && !apiKey && !headers && providerType !== "azure") return undefined;
  const send = modelFetch(request);
  const badGateway = (error: unknown) =>
    Response.json({ error: { message: messageOf(error) } }, { status: 502 });
  return { fetch: (incoming) => send(incoming).catch(badGateway) };
}

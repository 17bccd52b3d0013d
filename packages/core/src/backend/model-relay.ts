import type { ModelConnection } from "../definition/agent-definition.ts";
import type { ModelCall } from "./chat-client.ts";
import { redactorFor } from "../definition/definition-secrets.ts";
import { FarhandError } from "../support/error.ts";

// For `credentials: source`. The worker writes the body of a request to the model. The source,
// which alone has the key, chooses the host and adds the key.

const inferencePath = /\/(chat\/completions|responses|messages)$/;
const passedOn = ["content-type", "accept", "anthropic-version", "anthropic-beta", "x-initiator"];
const passedBack = ["content-type", "retry-after", "retry-after-ms"];

const pick = (headers: Headers, names: string[]) =>
  new Headers([...headers].filter(([name]) => names.includes(name)));

/** All that the worker learns of the connection: enough to shape a request. */
export function withoutCredentials({
  apiKey: _key,
  headers: _headers,
  ...connection
}: ModelConnection): ModelConnection {
  return {
    ...connection,
    endpoint: `https://source.invalid${URL.parse(connection.endpoint)?.pathname ?? ""}`,
  };
}

export async function callModel(
  connection: ModelConnection,
  call: ModelCall,
  signal: AbortSignal,
  signer = "The source",
): Promise<Response> {
  const url = pinnedUrl(connection, call.path);
  if (!url)
    return new Response(`${signer} makes only inference requests, to the chat's own endpoint.`, {
      status: 403,
    });
  const { apiKey, providerType = "openai" } = connection;
  const headers = pick(new Headers(call.headers), passedOn);
  const keyHeader = { openai: "authorization", azure: "api-key", anthropic: "x-api-key" }[
    providerType
  ];
  const secrets = {
    ...(apiKey && { [keyHeader]: providerType === "openai" ? `Bearer ${apiKey}` : apiKey }),
    ...connection.headers,
  };
  const redact = redactorFor(connection);
  try {
    for (const [name, value] of Object.entries(secrets)) headers.set(name, value);
    const response = await fetch(url, {
      method: "POST",
      headers,
      body: call.body,
      redirect: "error",
      signal,
    });
    // Piping locks the body. Node ends an unlocked one, with no error, once its response is garbage.
    const body = response.ok
      ? response.body?.pipeThrough(new TransformStream())
      : redact(await response.text());
    return new Response(body, {
      status: response.status,
      headers: pick(response.headers, passedBack),
    });
  } catch (error) {
    // Only the code: the message would name the host.
    const { code = "the request failed" } = ((error as Error).cause ?? {}) as { code?: string };
    throw new FarhandError("model_failed", `${signer} could not reach the model: ${code}`);
  }
}

function pinnedUrl({ endpoint, providerType }: ModelConnection, path: string): URL | undefined {
  const url = new URL(endpoint);
  const [, pathname = "", apiVersion] =
    /^((?:\/[\w-][\w.-]*)+)(?:\?api-version=([\w.-]+))?$/.exec(path) ?? [];
  const base = url.pathname.replace(/\/?$/, "/");
  // For Azure, the runtime builds the whole path itself.
  const below =
    pathname.startsWith(base) || (providerType === "azure" && pathname.startsWith("/openai/"));
  if (!below || !inferencePath.test(pathname)) return undefined;
  url.pathname = pathname;
  if (apiVersion) url.searchParams.set("api-version", apiVersion);
  return url;
}

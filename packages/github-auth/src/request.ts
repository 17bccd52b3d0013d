import { FarhandError, messageOf } from "@farhand/core";
import { parseJson, withTimeout } from "@farhand/core/support";
import type { GitHubSettings } from "./settings.ts";

export interface GitHubReply {
  status: number;
  headers: Headers;
  /** Undefined if the body is not JSON, or is too long. */
  json: unknown;
  /** It may quote a credential. */
  text: string;
}

export interface GitHubRequest {
  headers?: Record<string, string>;
  /** With a form, the request is a POST. */
  form?: Record<string, string>;
  signal?: AbortSignal;
}

const timeoutMs = 30_000;
const replyBytes = 4 * 1024 * 1024;

/** One short request. It follows no redirect, and throws `link_down` if there is no reply. */
export async function askGitHub(
  { fetch, clock, headers: identity }: GitHubSettings,
  url: string,
  { headers, form, signal }: GitHubRequest = {},
): Promise<GitHubReply> {
  const ask = async (signal: AbortSignal) => {
    const response = await fetch(url, {
      method: form ? "POST" : "GET",
      headers: { ...identity, accept: "application/json", ...headers },
      body: form && new URLSearchParams(form),
      redirect: "manual",
      signal,
    });
    const text = await readText(response, replyBytes);
    return { status: response.status, headers: response.headers, json: parseJson(text), text };
  };
  const reason = () => new Error("no reply in 30 s");
  return withTimeout(clock, timeoutMs, ask, { signal, reason }).catch((error: unknown) => {
    signal?.throwIfAborted();
    throw new FarhandError("link_down", unreachable(url, error));
  });
}

export function unreachable(url: string, error: unknown): string {
  const why = messageOf((error instanceof Error && error.cause) || error);
  return `${new URL(url).host} could not be reached (${why}). Check the network and the proxy.`;
}

/** The start of a body. It stops reading once it has `maxBytes`. */
export async function readText({ body }: Response, maxBytes: number): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    if ((size += chunk.length) >= maxBytes) break;
  }
  return Buffer.concat(chunks).toString("utf8", 0, maxBytes);
}

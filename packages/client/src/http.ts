import { type ErrorInfo, FarhandError, fromErrorInfo } from "@farhand/core";
import { networkReason } from "@farhand/core/support";
import { createParser, type EventSourceMessage } from "eventsource-parser";

export type Body = AsyncIterable<Uint8Array>;

interface RequestParts {
  method?: string;
  headers?: Record<string, string>;
  body?: string | Body;
  signal?: AbortSignal;
}

/** As much of `fetch` as the client needs. */
export type Fetch = (
  url: string,
  init: RequestParts & { headers: Record<string, string>; duplex: "half" },
) => Promise<{ status: number; body: Body | ReadableStream<Uint8Array> | null }>;

export interface HttpOptions {
  /** Where the API is served, without `/v1`. */
  url: string;
  token: string;
  /** Default: the global one. */
  fetch?: Fetch;
}

/** Requests to one source. Whatever fails, fails with a `FarhandError` or the signal's reason. */
export class Http {
  readonly #options: HttpOptions;

  constructor(options: HttpOptions) {
    this.#options = options;
  }

  async request(path: string, init: RequestParts): Promise<{ status: number; body: Body }> {
    const { url, token, fetch: send = fetch as Fetch } = this.#options;
    const headers = {
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
      ...init.headers,
    };
    const options = { ...init, headers, redirect: "error", duplex: "half" } as const;
    const lost = (cause: unknown) =>
      init.signal?.aborted ? init.signal.reason : this.unreachable(cause);
    const response = await send(`${url.replace(/\/$/, "")}/v1${path}`, options).catch(
      (cause: unknown) => {
        throw lost(cause);
      },
    );
    const { status } = response;
    const body = response.body && piecesOf(response.body, lost);
    if (body && status < 300) return { status, body };
    const refusal = body && (await readJson<{ error?: ErrorInfo }>(body).catch(() => null));
    if (refusal?.error?.code) throw fromErrorInfo(refusal.error);
    // A proxy answers so for a source that is down.
    const code = [502, 503, 504].includes(status) ? "link_down" : "protocol";
    const hint = status === 413 ? " A proxy before the source takes no request of this size." : "";
    throw new FarhandError(code, `${url} answered with HTTP ${status}.${hint}`);
  }

  async json(path: string, init: RequestParts): Promise<object> {
    return readJson<object>((await this.request(path, init)).body).catch((cause: unknown) => {
      if (!(cause instanceof SyntaxError)) throw cause;
      throw new FarhandError("protocol", `${this.#options.url} is not a Farhand API.`, { cause });
    });
  }

  /**
   * Resolves once the stream is open. It yields what each read brought, which for a keep-alive is
   * nothing, and ends only by throwing.
   */
  async batches<T>(path: string, init: RequestParts): Promise<AsyncIterable<T[]>> {
    const { body } = await this.request(path, init);
    const lost = this.unreachable();
    const messages: EventSourceMessage[] = [];
    const parser = createParser({ onEvent: (message) => messages.push(message) });
    return (async function* () {
      for await (const text of textOf(body)) {
        init.signal?.throwIfAborted();
        parser.feed(text);
        const failure = messages.at(-1)?.event === "error" ? messages.pop() : undefined;
        yield messages.splice(0).map(({ data }) => JSON.parse(data) as T);
        if (failure) throw fromErrorInfo(JSON.parse(failure.data) as ErrorInfo);
      }
      init.signal?.throwIfAborted();
      throw lost;
    })();
  }

  unreachable(cause?: unknown): FarhandError {
    const code = codeOf(cause);
    const message = `The source at ${this.#options.url} cannot be reached${code ? ` (${code})` : ""}.`;
    return new FarhandError("link_down", message, { cause, reason: networkReason(code) });
  }
}

/** Such as ECONNREFUSED, or what is wrong with a certificate. */
function codeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return "code" in error && typeof error.code === "string" ? error.code : codeOf(error.cause);
}

/** Safari cannot iterate a `ReadableStream`. */
function piecesOf(
  body: Body | ReadableStream<Uint8Array>,
  lost: (cause: unknown) => unknown,
): Body {
  // Lock it at once: Node ends an unlocked body, with no error, when its response is garbage-collected.
  const reader = "getReader" in body ? body.getReader() : undefined;
  return (async function* () {
    try {
      if (!reader) return yield* body;
      for (let piece; !(piece = await reader.read()).done;) yield piece.value;
    } catch (cause) {
      throw lost(cause);
    } finally {
      reader?.cancel().catch(() => {});
    }
  })();
}

async function* textOf(body: Body): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  for await (const chunk of body) yield decoder.decode(chunk, { stream: true });
}

async function readJson<T>(body: Body): Promise<T> {
  return JSON.parse((await Array.fromAsync(textOf(body))).join("")) as T;
}

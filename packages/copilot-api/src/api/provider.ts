import {
  APICallError,
  type LanguageModelV4,
  type LanguageModelV4CallOptions as CallOptions,
  type LanguageModelV4StreamPart as Part,
  NoSuchModelError,
  type ProviderV4,
} from "@ai-sdk/provider";
import { messageOf } from "@farhand/core";
import type { GitHubCredential } from "@farhand/core/backend";
import { parseOrThrow } from "@farhand/core/support";
import { z } from "zod";
import { type AccountOptions, Accounts } from "./account.ts";
import { askModel } from "./ask-model.ts";
import { bareId } from "./catalogue.ts";
import { type JudgedModel, listModels, verifyModels } from "./entitlement.ts";
import { failureOf, isPassing } from "./failure.ts";
import { gather } from "./gather.ts";

export interface CopilotOptions extends AccountOptions {
  /** In place of the sign-in of `auth`. */
  credential?: GitHubCredential;
}

export interface CopilotProvider extends ProviderV4 {
  /** The id may start with `copilot/`. */
  (modelId: string): LanguageModelV4;
  /** Spends no quota. */
  models(signal?: AbortSignal): Promise<JudgedModel[]>;
  /** Probes each model that has no verdict from the last 24 hours, which may spend quota. */
  verify(signal?: AbortSignal): Promise<JudgedModel[]>;
}

const ownOptionsSchema = z.strictObject({
  initiator: z.enum(["user", "agent"]).optional(),
  interactionId: z.uuid().optional(),
});

/** The AI SDK ignores a longer Retry-After, and would try again at once. */
const longestWaitMs = 60_000;

/** A provider for the Vercel AI SDK. It reads and sends nothing until it is used. */
export function createCopilot(options: CopilotOptions = {}): CopilotProvider {
  const accounts = new Accounts(options);
  const accountFor = (signal?: AbortSignal) => accounts.of(options.credential, signal);
  // The AI SDK retries with the very same prompt.
  const sent = new WeakSet<object>();

  const ask = async (modelId: string, call: CallOptions) => {
    const { prompt, abortSignal, providerOptions } = call;
    const own = parseOrThrow(
      ownOptionsSchema,
      providerOptions?.copilot ?? {},
      "providerOptions.copilot",
    );
    const isFirst = prompt.at(-1)?.role === "user" && !sent.has(prompt);
    const initiator = isFirst ? (own.initiator ?? "user") : "agent";
    const account = await accountFor(abortSignal);
    const model = await account.catalogue.find(modelId, abortSignal);
    return askModel({ ...own, account, model, initiator, onSend: () => sent.add(prompt) }, call);
  };

  const languageModel = (modelId: string): LanguageModelV4 => ({
    specificationVersion: "v4",
    provider: "copilot",
    modelId: bareId(modelId),
    supportedUrls: {},
    async doStream(call) {
      const stop = new AbortController();
      const abortSignal = AbortSignal.any([stop.signal, call.abortSignal ?? stop.signal]);
      const { parts, ...about } = await ask(modelId, { ...call, abortSignal }).catch(rethrow);
      const stream = new ReadableStream<Part>({
        pull: (controller) =>
          parts.next().then(
            ({ value }) => (value ? controller.enqueue(value) : controller.close()),
            (error: unknown) => {
              if (abortSignal.aborted) throw error;
              controller.enqueue({ type: "error", error: forAiSdk(error) });
              controller.enqueue(brokenEnd);
            },
          ),
        cancel: () => stop.abort(),
      });
      return { ...about, stream };
    },
    async doGenerate(call) {
      const { parts, request, response } = await ask(modelId, call).catch(rethrow);
      const { droppedCalls: _, ...result } = await gather(parts).catch(rethrow);
      return { ...result, request, response: { ...result.response, ...response } };
    },
  });

  const lacking = (modelType: "embeddingModel" | "imageModel") => (modelId: string) => {
    throw new NoSuchModelError({ modelId, modelType });
  };
  return Object.assign((modelId: string) => languageModel(modelId), {
    specificationVersion: "v4" as const,
    languageModel,
    embeddingModel: lacking("embeddingModel"),
    imageModel: lacking("imageModel"),
    models: async (signal?: AbortSignal) => listModels(await accountFor(signal), signal),
    verify: async (signal?: AbortSignal) => verifyModels(await accountFor(signal), signal),
  });
}

const brokenEnd: Part = {
  type: "finish",
  finishReason: { unified: "error", raw: undefined },
  usage: {
    inputTokens: {
      total: undefined,
      noCache: undefined,
      cacheRead: undefined,
      cacheWrite: undefined,
    },
    outputTokens: { total: undefined, text: undefined, reasoning: undefined },
  },
};

function rethrow(error: unknown): never {
  throw forAiSdk(error);
}

/** The AI SDK retries only its own class of error. */
function forAiSdk(error: unknown): unknown {
  const failure = failureOf(error);
  if (!failure) return error;
  const { status, retryAfterMs } = failure;
  return new APICallError({
    message: messageOf(error),
    cause: error,
    url: "",
    requestBodyValues: undefined,
    statusCode: status,
    responseHeaders: retryAfterMs === undefined ? {} : { "retry-after-ms": String(retryAfterMs) },
    isRetryable: isPassing(failure) && (retryAfterMs ?? 0) < longestWaitMs,
  });
}

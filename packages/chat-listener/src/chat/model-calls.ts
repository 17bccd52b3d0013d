import { fromErrorInfo } from "@farhand/core";
import type { ModelCall } from "@farhand/core/backend";
import type { ResponsePart, ToSource } from "../wire.ts";

interface OpenCall {
  request: ModelCall;
  received: number;
  take: (part: ResponsePart) => void;
}

/** The worker's end of `credentials: source`. A call waits for its source, and goes on after a cut. */
export class ModelCalls {
  readonly #send: (message: ToSource) => void;
  readonly #open = new Map<number, OpenCall>();
  #last = 0;

  constructor(send: (message: ToSource) => void) {
    this.#send = send;
  }

  call(request: ModelCall, signal: AbortSignal): Promise<Response> {
    signal.throwIfAborted();
    const call = ++this.#last;
    const response = Promise.withResolvers<Response>();
    let body: ReadableStreamDefaultController<Uint8Array>;
    const stream = new ReadableStream<Uint8Array>({
      start: (controller) => void (body = controller),
      cancel: () => finish(true),
    });
    const abort = () => finish(signal.reason);
    const finish = (error?: unknown) => {
      if (!this.#open.delete(call)) return;
      signal.removeEventListener("abort", abort);
      this.#send({ type: "model.done", call });
      if (!error) return body.close();
      body.error(error);
      response.reject(error);
    };
    const take = (part: ResponsePart) => {
      if (part.type === "head") response.resolve(new Response(stream, part));
      else if (part.type === "chunk") body.enqueue(Buffer.from(part.data, "base64"));
      else finish(part.error && fromErrorInfo(part.error));
    };
    signal.addEventListener("abort", abort);
    this.#open.set(call, { request, received: 0, take });
    this.#send({ type: "model.call", call, skip: 0, request });
    return response.promise;
  }

  /** Asks a new channel for what is still missing. */
  requestAgain(): void {
    for (const [call, { request, received }] of this.#open) {
      this.#send({ type: "model.call", call, skip: received, request });
    }
  }

  receive(call: number, part: ResponsePart): void {
    const open = this.#open.get(call);
    if (!open) return;
    open.received++;
    open.take(part);
  }
}

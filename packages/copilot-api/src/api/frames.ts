import { type Clock, type FarhandError, limits, messageOf } from "@farhand/core";
import { parseJson } from "@farhand/core/support";
import { createParser } from "eventsource-parser";
import { z } from "zod";
import type { Wire } from "./catalogue.ts";
import { failed, type Redact, refusal } from "./failure.ts";

const eventLength = 8 * 1024 * 1024;
const lingerMs = 1000;

/** Most events are plain deltas, which are passed on without being parsed. */
const plain: Record<Wire, (data: string) => boolean> = {
  "/chat/completions": (data) =>
    data.includes('"choices":[') && !/"(error|reasoning_text|reasoning_opaque)"/.test(data),
  "/responses": (data) => !/"(error|response\.(completed|incomplete|failed))"/.test(data),
  "/v1/messages": (data) => !/"(error|message_stop)"/.test(data),
};
const lastEvents = ["response.completed", "response.incomplete", "message_stop"];

const eventSchema = z.looseObject({
  type: z.string().optional(),
  error: z.unknown().optional(),
  choices: z
    .array(
      z.looseObject({
        delta: z
          .looseObject({
            reasoning_text: z.string().nullish(),
            reasoning_opaque: z.string().nullish(),
          })
          .nullish(),
      }),
    )
    .nullish(),
});

export interface FramesOptions {
  wire: Wire;
  stallMs: number;
  clock: Clock;
  redact: Redact;
}

/**
 * Copilot's event stream, made fit for the AI SDK's parser of its format. `stream` always ends
 * cleanly, so that no text is lost on the way; `fault` then says whether the answer was whole.
 */
export class Frames {
  readonly stream: ReadableStream<Uint8Array>;
  fault?: FarhandError;
  /** What the model needs back in order to go on with its reasoning. */
  opaque?: string;
  readonly #options: FramesOptions;
  readonly #reader: ReadableStreamDefaultReader<Uint8Array>;
  readonly #decoder = new TextDecoder();
  readonly #parser = createParser({
    maxBufferSize: eventLength,
    onEvent: ({ data }) => this.#take(data),
    onError: ({ type }) => {
      if (type === "max-buffer-size-exceeded") this.#fail("It sent 8 MiB that end no event.");
    },
  });
  #ready = "";
  #bytes = 0;
  #ended = false;

  constructor(body: ReadableStream<Uint8Array>, options: FramesOptions) {
    this.#options = options;
    this.#reader = body.getReader();
    this.stream = new ReadableStream({
      pull: async (controller) => {
        await this.#read();
        if (this.#ready) controller.enqueue(Buffer.from(this.#ready));
        this.#ready = "";
        if (this.#ended) controller.close();
      },
      cancel: () => this.#hangUp(),
    });
  }

  /** Reads until there is an event. Bytes that make none do not put off the deadline. */
  async #read(): Promise<void> {
    const { clock, stallMs, redact } = this.#options;
    const cancel = clock.after(stallMs, () => this.#fail(`It stalled for ${stallMs / 1000} s.`));
    try {
      while (!this.#ready && !this.#ended) {
        const { value } = await this.#reader.read();
        if (!value) this.#parser.feed("\n\n");
        else if ((this.#bytes += value.length) > limits.messageBytes)
          this.#fail("It is over 64 MiB.");
        else this.#parser.feed(this.#decoder.decode(value, { stream: true }));
        if (!value) this.#fail("It was cut off before its end.");
      }
    } catch (error) {
      this.#fail(`It was cut off (${redact(messageOf(error))}).`);
    } finally {
      cancel();
    }
  }

  #take(data: string): void {
    const { wire, redact, clock } = this.#options;
    if (this.#ended || !data) return;
    if (data === "[DONE]") return wire === "/chat/completions" ? this.#finish() : undefined;
    if (plain[wire](data)) return this.#pass(data);

    const event = eventSchema.safeParse(parseJson(data)).data;
    if (!event) return this.#fail("It has an event that is cut off or makes no sense.");
    if (event.error || event.type === "error" || event.type === "response.failed")
      return this.#fail(refusal({ text: data }, redact, clock.now()));
    if (wire !== "/chat/completions") {
      this.#pass(data);
      return lastEvents.includes(event.type ?? "") ? this.#finish() : undefined;
    }
    const { error: _, ...chunk } = event;
    chunk.choices ??= [];
    for (const { delta } of chunk.choices) {
      if (delta?.reasoning_text) delta.reasoning_content = delta.reasoning_text;
      if (delta?.reasoning_opaque) this.opaque = delta.reasoning_opaque;
    }
    this.#pass(JSON.stringify(chunk));
  }

  #pass(data: string): void {
    this.#ready += `data: ${data.replaceAll("\n", " ")}\n\n`;
  }

  /** A body that is read to its end leaves the connection fit for the next request. */
  #finish(): void {
    this.#ended = true;
    const cancel = this.#options.clock.after(lingerMs, () => this.#hangUp());
    const release = () => {
      cancel();
      this.#hangUp();
    };
    this.#reader.read().then(release, release);
  }

  #fail(why: FarhandError | string): void {
    if (this.#ended) return;
    this.fault =
      typeof why === "string" ? failed({ kind: "transient" }, `The answer broke. ${why}`) : why;
    this.#hangUp();
  }

  #hangUp(): void {
    this.#ended = true;
    this.#reader.cancel().catch(() => {});
  }
}

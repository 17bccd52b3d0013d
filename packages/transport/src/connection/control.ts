import { parseOrThrow } from "@farhand/core/support";
import { z } from "zod";
import type { Channel } from "../channels/channel.ts";
import { asLinkError } from "../failure.ts";
import { decodeJson, encodeJson } from "../json.ts";
import { fleetSchema } from "../worker/key-file.ts";
import { keySchema } from "../pairing/keys.ts";
import { nameSchema } from "../pairing/names.ts";
import { refusalSchema } from "../pairing/refusal.ts";

const instance = nameSchema.optional();

const controlSchema = z.discriminatedUnion("type", [
  /** From a worker that proved a code: the lasting key, which it has saved. */
  z.object({ type: z.literal("join"), key: keySchema, instance }),
  /** From a worker that proved its lasting key, and has no other link to this source. */
  z.object({ type: z.literal("ready"), instance }),
  z.object({ type: z.literal("welcome"), source: nameSchema }),
  /** After `welcome`, and whenever it changes. */
  fleetSchema.extend({ type: z.literal("fleet") }),
  /** In place of `welcome`, or at any time after it. From a worker, in place of `ready`. */
  z.object({ type: z.literal("refused"), reason: refusalSchema }),
]);
export type ControlMessage = z.infer<typeof controlSchema>;

const knownTypes = new Set<string>(controlSchema.options.map(({ shape }) => shape.type.value));

/** The first channel of a link, on which the two endpoints talk about the pairing itself. */
export function controlOn(channel: Channel) {
  const messages = channel[Symbol.asyncIterator]();
  const send = (message: ControlMessage) => void channel.send(encodeJson(message));

  /** Passes over a kind of message that only a later release has. Throws once the link is over. */
  async function receive(): Promise<ControlMessage> {
    const what = "A control message";
    for (;;) {
      const next = await messages.next();
      if (next.done) throw asLinkError();
      const message = decodeJson(z.looseObject({ type: z.string() }), next.value, what);
      if (knownTypes.has(message.type))
        return parseOrThrow(controlSchema, message, what, "protocol");
    }
  }
  return { send, receive };
}

import { once } from "node:events";
import type { ModelReply, ModelRequest } from "@farhand/harness";
import type { Json } from "@farhand/core";

export const call = (name: string, input: Json = {}): ModelReply => ({
  toolCalls: [{ name, input }],
});

export const bash = (command: string): ModelReply =>
  call("bash", { command, description: "A step" });

/** Says the last tool result back, which shows that it reached the model. */
export const echoResult = ({ toolResults }: ModelRequest): string =>
  `Result: ${toolResults.at(-1)}`;

/** Streams `head`, and then `tail` once `gate` resolves, or nothing more if there is no gate. */
export function stalled(head: string, gate?: Promise<unknown>, tail = "") {
  return ({ signal }: ModelRequest): ModelReply => ({
    text: (async function* () {
      yield head;
      await (gate ?? once(signal, "abort"));
      yield tail;
    })(),
  });
}

/** The ids of the tool calls in a request that have no result, or more than one. */
export function unpairedCalls({ body: { messages } }: ModelRequest): string[] {
  const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
  return calls.filter(
    (id) => messages.filter(({ tool_call_id }) => tool_call_id === id).length !== 1,
  );
}

import type { StreamEvent } from "@farhand/core";
import { agentFor, type PairOptions, startPair, startScriptedModel } from "@farhand/harness";
import type { ChatSettings, Turn } from "@farhand/kit";

/** A scripted model, and a source and a worker in this process, on the real runtime. */
export async function startRemote(options?: PairOptions) {
  const model = await startScriptedModel();
  const pair = await startPair(options);
  return {
    ...pair,
    model,
    newChat: (settings?: ChatSettings) =>
      pair.source.createChat({
        worker: "worker",
        ...settings,
        agent: settings?.agent ?? agentFor(model.url),
      }),
    async [Symbol.asyncDispose]() {
      await pair.close();
      await model.close();
    },
  };
}

/** The first event of a turn that has these fields. Throws if the turn ends without one. */
export async function eventOf(turn: Turn, fields: object): Promise<StreamEvent> {
  for await (const event of turn) {
    if (Object.entries(fields).every(([name, value]) => Reflect.get(event, name) === value))
      return event;
  }
  throw new Error(
    `The turn ended with no ${JSON.stringify(fields)}: ${JSON.stringify(await turn.ended())}`,
  );
}

import {
  Backend,
  type BackendOptions,
  type Chat,
  instructionsOf,
  modelFetch,
  openHistory,
  type Turn,
  withNotes,
} from "@farhand/backend";
import { parseInput, Toolbox } from "@farhand/backend/tools";
import { FarhandError, messageOf } from "@farhand/core";
import { interruptedOutput } from "@farhand/core/chat";
import { parseWritten } from "@farhand/core/definition";
import OpenAI from "openai";
import { z } from "zod";

const optionsSchema = z.strictObject({ temperature: z.number().min(0).max(2).optional() });
const callSchema = z.object({
  type: z.literal("function"),
  id: z.string(),
  function: z.object({ name: z.string(), arguments: z.string() }),
});
const content = z.string();
const schema = z.discriminatedUnion("role", [
  z.object({ role: z.literal("user"), content }),
  z.object({ role: z.literal("assistant"), content, tool_calls: callSchema.array().optional() }),
  z.object({ role: z.literal("tool"), content, tool_call_id: z.string() }),
]);
type Message = z.infer<typeof schema>;

// #region load
/** A whole back end: a tool loop over any chat-completions endpoint, with no runtime. */
export class CompletionsBackend extends Backend {
  constructor(options: BackendOptions) {
    super({ name: "completions", capabilities: ["resume", "exact-history"] }, options);
  }

  protected async load(chat: Chat, signal: AbortSignal) {
    const toolbox = new Toolbox(chat);
    const ask = askerFor(chat, toolbox);
    const messages: Message[] = [];
    const onRecord = (message: Message) => fold(messages, message);
    const history = await openHistory(chat, { format: "completions", schema, onRecord }, signal);

    return async (turn: Turn) => {
      const { text, notes } = turn.prompt;
      await history.append({ role: "user", content: withNotes(text, notes) });
      for (;;) {
        const calls = await ask(turn, messages, history.append);
        const { endsTurn } = await toolbox.run(turn, calls, (id, { output }) =>
          history.append({ role: "tool", tool_call_id: id, content: output }),
        );
        turn.signal.throwIfAborted();
        if (calls.length === 0 || endsTurn) return;
      }
    };
  }
}
// #endregion

/** Until its result comes, a call counts as interrupted. That is what a crash leaves. */
function fold(messages: Message[], message: Message): void {
  const id = message.role === "tool" && message.tool_call_id;
  const at = messages.findLastIndex((one) => one.role === "tool" && one.tool_call_id === id);
  messages[at === -1 ? messages.length : at] = message;
  for (const call of (message.role === "assistant" && message.tool_calls) || [])
    messages.push({ role: "tool", tool_call_id: call.id, content: interruptedOutput });
}

/** Makes the function that streams one answer to the turn, records it, and gives its calls. */
function askerFor({ definition, request }: Chat, { specs }: Toolbox) {
  const { id: model, options = {}, connection } = definition.model;
  const settings = parseWritten(optionsSchema, options, "The agent's model.options");
  // `modelFetch` adds the real key, or has the source do so.
  const fetch = modelFetch(request);
  const client = new OpenAI({ baseURL: connection?.endpoint, apiKey: "unused", fetch });
  const system = { role: "system", content: instructionsOf(definition) } as const;
  const tools = specs.map(({ name, description, inputSchema: parameters }) => ({
    type: "function" as const,
    function: { name, description, parameters },
  }));

  return async (turn: Turn, messages: Message[], record: (answer: Message) => Promise<void>) => {
    const body = {
      ...settings,
      model,
      messages: [system, ...messages],
      ...(tools[0] && { tools }),
    };
    const shown = { messageId: crypto.randomUUID(), kind: "text" as const, text: "" };
    const finish = async (tool_calls?: z.infer<typeof callSchema>[], partial?: true) => {
      if (shown.text || tool_calls)
        await record({ role: "assistant", content: shown.text, tool_calls });
      if (shown.text) turn.emit({ type: "message.completed", ...shown, partial });
    };
    try {
      const { choices } = await client.chat.completions
        .stream(body, { signal: turn.signal })
        .on("content", (text) => {
          turn.emit({ type: "message.delta", ...shown, offset: shown.text.length, text });
          shown.text += text;
        })
        .finalChatCompletion();
      const { message, finish_reason: reason } = choices[0] ?? {};
      if (message?.refusal || (reason !== "stop" && reason !== "tool_calls"))
        throw new Error(`The model did not finish: ${message?.refusal ?? reason}`);
      // A model's own ids can repeat.
      const calls = (message?.tool_calls ?? []).map((call) =>
        callSchema.parse({ ...call, id: crypto.randomUUID() }),
      );
      await finish(calls.length > 0 ? calls : undefined);
      return calls.map(({ id: callId, function: { name, arguments: text } }) => {
        return { callId, name, input: parseInput(text) };
      });
    } catch (cause) {
      await finish(undefined, true);
      throw new FarhandError("model_failed", messageOf(cause), { cause });
    }
  };
}

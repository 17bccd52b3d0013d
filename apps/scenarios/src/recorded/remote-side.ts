import { defineTool, type EventOf, jsonSchema, type Store, type Tool } from "@farhand/core";
import { agentFor, startPair } from "@farhand/harness";
import type { ChatSettings, Source } from "@farhand/kit";
import { MemoryStore } from "@farhand/store-memory";
import { z } from "zod";
import { type Program, type ProgramTool, Structured } from "./setting.ts";
import type { SessionOptions, Side, SideSession } from "./side.ts";

/** Farhand: the program and the session's state on a source, and the runtime on a worker. */
export async function startRemoteSide(): Promise<Side> {
  await using undo = new AsyncDisposableStack();
  const store = undo.use(new MemoryStore());
  const { root, source } = undo.use(await startPair({ source: { store } }));
  const owned = undo.move();
  return {
    root,
    open: (options) => open(source, store, options),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

async function open(source: Source, store: Store, options: SessionOptions): Promise<SideSession> {
  const { cwd, model, setting, program } = options;
  const { tools = [], onlyTool } = setting;
  const { answer } = program;
  const settings: ChatSettings = {
    // A definition's lists cover the built-in tools. A program chooses its own by passing them.
    tools: tools
      .filter(({ name }) => name === (onlyTool ?? name))
      .map((tool) => sourceTool(tool, program)),
    onApproval: ({ kind, subject }) => program.approve(kind, subject),
    onQuestion:
      answer &&
      (({ question, choices, allowFreeform }) => answer({ question, choices, allowFreeform })),
  };
  const agent = agentFor(model.url, {
    model: { id: model.id, connection: { endpoint: model.url } },
    tools: onlyTool ? [{ kind: "github-cli-builtin-tools", "available-tools": [] }] : [],
  });
  let chat = await source.createChat({ ...settings, agent, worker: "worker", cwd });
  return {
    send: async (prompt) => mustComplete(await chat.run(prompt)),
    compact: async () => mustComplete(await (await chat.compact()).ended()),
    async reopen() {
      await chat.close();
      chat = await source.openChat(chat.id, settings);
    },
    writePlan: () => Promise.reject(new Error("Farhand gives a program no way to write the plan.")),
    readState: async (path) =>
      Buffer.from(await store.readFile(chat.id, path, 0, 1 << 24)).toString(),
    [Symbol.asyncDispose]: () => chat.close(),
  };
}

function mustComplete({ status, error }: EventOf<"turn.ended">): void {
  if (status !== "completed") throw new Error(`The turn was ${status}. ${error?.message ?? ""}`);
}

function sourceTool(tool: ProgramTool, program: Program): Tool {
  const { name, input, needsApproval = true } = tool;
  const options = { name, description: name, needsApproval };
  if (tool.lowLevel) {
    return {
      ...options,
      inputSchema: z.record(z.string(), jsonSchema).parse({ ...z.toJSONSchema(input) }),
      call: async (given) => ({
        status: "succeeded",
        output: String(await program.run(tool, given)),
      }),
    };
  }
  return defineTool({
    ...options,
    input,
    async handler(given) {
      const value = await program.run(tool, jsonSchema.parse(given));
      return value instanceof Structured ? value.farhand : value;
    },
  });
}

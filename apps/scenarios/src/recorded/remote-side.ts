import { defineTool, type EventOf, type Store, type Tool, ToolOutcome } from "@farhand/core";
import { jsonSchema } from "@farhand/core/support";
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
    tools: tools.map((tool) => sourceTool(tool, program)),
    onApproval: ({ kind, subject }) => program.approve(kind, subject),
    onQuestion:
      answer &&
      (({ question, choices, allowFreeform }) => answer({ question, choices, allowFreeform })),
  };
  const excluded = tools.map(({ name }) => name).filter((name) => name !== onlyTool);
  const agent = agentFor(model.url, {
    model: { id: model.id, connection: { endpoint: model.url } },
    tools: onlyTool
      ? [{ kind: "github-cli-builtin-tools", "available-tools": [], "excluded-tools": excluded }]
      : [],
  });
  let chat = await source.createChat({ ...settings, agent, worker: "worker", cwd });
  return {
    send: async (prompt, plan) => mustComplete(await chat.run(prompt, { plan })),
    compact: async () => mustComplete(await (await chat.compact()).ended()),
    async reopen() {
      await chat.close();
      chat = await source.openChat(chat.id, settings);
    },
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
  const options = { name, description: name, needsApproval, terminal: tool.clearsContext };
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
      if (tool.clearsContext) {
        const output = String(value);
        return new ToolOutcome({ status: "succeeded", output, clearContext: output });
      }
      return value instanceof Structured ? value.farhand : value;
    },
  });
}

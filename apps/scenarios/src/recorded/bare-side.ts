import { mkdir, mkdtempDisposable, readFile, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { allowedEnvironment, jsonSchema } from "@farhand/core/support";
import { offlineEnvironment } from "@farhand/harness";
import {
  CopilotClient,
  type CopilotSession,
  defineTool,
  type PermissionRequest,
  type SessionConfig,
  type Tool,
} from "@github/copilot-sdk";
import { z } from "zod";
import { type Program, type ProgramTool, Structured } from "./setting.ts";
import type { SessionOptions, Side, SideSession } from "./side.ts";

/** The SDK as its README uses it: its own handlers, its own `ask_user`, and its state on disk. */
export async function startBareSide(): Promise<Side> {
  await using undo = new AsyncDisposableStack();
  const home = await realpath(undo.use(await mkdtempDisposable(join(tmpdir(), "bare-"))).path);
  const root = join(home, "root");
  await mkdir(root);
  const env = { ...allowedEnvironment(process.env), ...offlineEnvironment(home), TMPDIR: home };
  const client = new CopilotClient({ env, workingDirectory: home });
  undo.defer(async () => {
    await client.stop();
  });
  await client.start();

  const owned = undo.move();
  return {
    root,
    open: (options) => open(client, options),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

async function open(client: CopilotClient, options: SessionOptions): Promise<SideSession> {
  const { cwd, model, setting, program } = options;
  const { tools = [], onlyTool } = setting;
  const { answer } = program;
  const names = tools.map(({ name }) => name);
  const config: SessionConfig = {
    model: model.id,
    provider: { type: "openai", baseUrl: model.url },
    workingDirectory: cwd,
    tools: tools.map((tool) => nativeTool(tool, program, () => session)),
    ...(onlyTool && {
      availableTools: names,
      excludedTools: names.filter((name) => name !== onlyTool),
    }),
    onPermissionRequest: (request) => ({
      kind: program.approve(...describe(request)) ? "approve-once" : "reject",
    }),
    onUserInputRequest:
      answer &&
      (async ({ question, choices = [], allowFreeform = true }) => {
        const reply = await answer({ question, choices, allowFreeform });
        return { answer: reply, wasFreeform: !choices.includes(reply) };
      }),
  };
  let session: CopilotSession = await client.createSession(config);
  return {
    async send(prompt, plan) {
      if (plan !== undefined) await session.rpc.plan.update({ content: plan });
      await session.sendAndWait({ prompt });
    },
    async compact() {
      if (!(await session.rpc.history.compact()).success) throw new Error("Compaction failed.");
    },
    async reopen() {
      await session.disconnect();
      session = await client.resumeSession(session.sessionId, config);
    },
    async readState(path) {
      await client.rpc.sessions.save({ sessionId: session.sessionId });
      return readFile(join(session.workspacePath ?? "", path), "utf8");
    },
    [Symbol.asyncDispose]: () => session.disconnect(),
  };
}

function nativeTool(tool: ProgramTool, program: Program, session: () => CopilotSession): Tool {
  const { name, input, needsApproval = true } = tool;
  const options = {
    description: name,
    skipPermission: !needsApproval,
    overridesBuiltInTool: tool.overridesBuiltIn,
    isTerminal: tool.clearsContext,
    async handler(given: unknown) {
      const value = await program.run(tool, jsonSchema.parse(given));
      if (tool.clearsContext) await session().rpc.history.clearContext({ prompt: String(value) });
      return value instanceof Structured ? value.sdk : value;
    },
  };
  return tool.lowLevel
    ? { name, ...options, parameters: { ...z.toJSONSchema(input) } }
    : defineTool<unknown>(name, { ...options, parameters: input });
}

function describe(request: PermissionRequest): [kind: string, subject: string] {
  if (request.kind === "custom-tool") return ["tool", request.toolName];
  if (request.kind === "shell") return ["shell", request.fullCommandText];
  return [request.kind, request.kind === "write" ? request.fileName : ""];
}

/**
 * An ACP agent that does what the last line of a prompt says, for what no real one does on demand.
 * `--legacy` lists its models in `models`, and `--config` in a config option.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

interface Params {
  sessionId: string;
  modelId: string;
  value: string;
  prompt: { text: string }[];
  mcpServers: { command: string; args: string[]; env: { name: string; value: string }[] }[];
}

const has = (flag: string) => process.argv.includes(flag);
const sessions = new Map<string, { model: string; servers: Params["mcpServers"] }>();
const answers = new Map<unknown, (result: unknown) => void>();
const send = (message: object) =>
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const never = new Promise<never>(() => {});
const held: Buffer[] = [];

const ids = ["auto", "small", "large", "locked", "swapped"];
const metaOf = (id: string) => ({ copilotEnablement: id === "locked" ? "disabled" : "enabled" });
const configOptions = (currentValue: string) => [
  {
    id: "m",
    category: "model",
    currentValue,
    options: ids.map((value) => ({ value, _meta: metaOf(value) })),
  },
];

async function callBridge({ command, args, env }: Params["mcpServers"][number], name: string) {
  const server = spawn(command, args, {
    env: Object.fromEntries(env.map((one) => [one.name, one.value])),
  });
  const lines = createInterface(server.stdout);
  const ask = async (method: string, params: object) => {
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: method, method, params })}\n`);
    return String((await once(lines, "line"))[0]);
  };
  const clientInfo = { name: "scripted", version: "1" };
  await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  return ask("tools/call", { name, arguments: {} }).finally(() => server.stdin.end());
}

async function prompt({ sessionId, prompt: [first] }: Params): Promise<object> {
  const update = (body: object, to = sessionId) =>
    send({ method: "session/update", params: { sessionId: to, update: body } });
  const say = (text: string, to?: string) =>
    update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } }, to);
  const text = first?.text ?? "";
  const [task = "", word = ""] = text.split("\n").at(-1)?.split(" ") ?? [];
  const session = sessions.get(sessionId);
  const toolCall = {
    toolCallId: "c",
    title: "Run",
    kind: "execute",
    rawInput: { command: "make" },
  };
  switch (task) {
    case "echo":
      say(text);
      break;
    case "model":
      say(session?.model ?? "");
      break;
    case "env":
      say(JSON.stringify({ cwd: process.cwd(), names: Object.keys(process.env) }));
      break;
    case "token":
      say(process.env.COPILOT_GITHUB_TOKEN ?? "none");
      break;
    case "babble":
      for (let count = 0; count < 9; count++) say("a".repeat(2 ** 20));
      break;
    case "stray":
      say("for another", "no-such-session");
      process.stdout.write("not JSON\n");
      update({ sessionUpdate: "from_the_future", n: 1 });
      say("Error: mine");
      break;
    case "stop":
      say("cut");
      return { stopReason: word, usage: { inputTokens: 3, thoughtTokens: 0 } };
    case "refuse":
      throw { code: Number(word), message: text };
    case "flood":
      for (let count = 0; count < 512; count++)
        if (!process.stderr.write(`${"noise ".repeat(10_000)}\n`))
          await once(process.stderr, "drain");
      if (word !== "die") say("done");
      else
        return new Promise(() =>
          process.stderr.write(`last words ${process.env.MY_KEY}`, () => process.exit(3)),
        );
      break;
    case "hang":
      say("thinking");
      return never;
    case "freeze":
      update({ sessionUpdate: "tool_call", ...toolCall });
      await setTimeout(20);
      process.kill(process.pid, "SIGSTOP");
      return never;
    case "work":
      update({ sessionUpdate: "tool_call", ...toolCall });
      await setTimeout(Number(word));
      update({ sessionUpdate: "tool_call_update", toolCallId: "c", status: "completed" });
      break;
    case "report":
      update({ sessionUpdate: "tool_call", ...toolCall, rawInput: { cwd: "." } });
      update({ sessionUpdate: "tool_call_update", ...toolCall });
      update({
        sessionUpdate: "tool_call_update",
        toolCallId: "c",
        status: "completed",
        ...(JSON.parse(word) as object),
      });
      break;
    case "ask": {
      held.push(Buffer.alloc(Number(word) * 2 ** 20, 1));
      const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({
        kind,
        optionId: kind,
      }));
      const id = crypto.randomUUID();
      send({ id, method: "session/request_permission", params: { sessionId, toolCall, options } });
      say(JSON.stringify(await new Promise((resolve) => answers.set(id, resolve))));
      update({ sessionUpdate: "tool_call_update", toolCallId: "c", status: "completed" });
      break;
    }
    case "tool":
      if (session?.servers[0]) say(await callBridge(session.servers[0], word));
      break;
    case "pid":
      say(String(process.pid));
  }
  return { stopReason: "end_turn" };
}

async function handle(method: string, params: Params): Promise<object> {
  const session = sessions.get(params.sessionId);
  if (method === "initialize")
    return has("--mute") ? never : { protocolVersion: 1, agentCapabilities: { loadSession: true } };
  if (method === "session/prompt") return prompt(params);
  // It remembers nothing, and does not say so.
  if (method === "session/load") return {};
  if (method === "session/new") {
    const sessionId = crypto.randomUUID();
    sessions.set(sessionId, { model: "default", servers: params.mcpServers });
    const availableModels = ids.map((modelId) => ({ modelId, _meta: metaOf(modelId) }));
    return {
      sessionId,
      ...(has("--legacy") && { models: { availableModels } }),
      ...(has("--config") && { configOptions: configOptions("auto") }),
    };
  }
  if (method === "session/set_model" && session && has("--legacy")) {
    session.model = params.modelId;
    return {};
  }
  if (method === "session/set_config_option" && session) {
    session.model = params.value === "swapped" ? "small" : params.value;
    return { configOptions: configOptions(session.model) };
  }
  throw { code: -32_601, message: "Method not found" };
}

for await (const line of createInterface(process.stdin)) {
  const { id, method, params, result } = JSON.parse(line) as {
    id?: unknown;
    method?: string;
    params: Params;
    result: unknown;
  };
  if (method === undefined) answers.get(id)?.(result);
  else if (id !== undefined)
    handle(method, params).then(
      (answer) => send({ id, result: answer }),
      (error: unknown) => send({ id, error }),
    );
}
process.exit();

import { once } from "node:events";
import type { ToolResult } from "@farhand/core";
import { clientEventSchema, type ToolSpec, unseenText } from "@farhand/core/chat";
import { describe, expect } from "vitest";
import type { ModelRequest, ModelScript, ScriptedModel } from "../scripted-model.ts";
import { testApprovals } from "./chat-client-approvals.ts";
import {
  type ChatClientTest,
  chatClientTest,
  type DrivenChat,
  type OpenChatClient,
} from "./chat-client-fixture.ts";

/**
 * Declares the vitest tests that every `ChatClient` passes. Each test calls `open`, and disposes
 * of the result afterwards. Every test has chats of its own, so `open` may reuse one client.
 */
export function describeChatClient(name: string, open: OpenChatClient): void {
  const test = chatClientTest(open);
  describe(`${name} as a ChatClient`, { timeout: 60_000 }, () => {
    describe("turns", () => testTurns(test));
    describe("source tools", () => testSourceTools(test));
    describe("built-in tools", () => testBuiltinTools(test));
    describe("commands", () => testCommands(test));
    describe("approvals", () => testApprovals(test));
    describe("stored state", () => testStoredState(test));
    describe("sessions", () => testSessions(test));
  });
}

const lookup: ToolSpec = {
  name: "look_up_order",
  description: "Finds an order by its number.",
  inputSchema: { type: "object", properties: { order: { type: "integer" } }, required: ["order"] },
};

/** A back end may put a prefix on the name, as an MCP client does. */
function offeredLookup({ body }: Pick<ModelRequest, "body">) {
  return body.tools.find((tool) => tool.function?.name.endsWith(lookup.name))?.function;
}

const callLookup: ModelScript = (request) => ({
  toolCalls: [{ name: offeredLookup(request)?.name ?? lookup.name, input: { order: 7 } }],
});

const pixel =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/** Says `text`, and then nothing more until the caller hangs up. */
function stallAfter(text: string): ModelScript {
  return ({ signal }) => ({
    text: (async function* () {
      yield text;
      if (!signal.aborted) await once(signal, "abort");
    })(),
  });
}

function lastRequestText({ requests }: ScriptedModel): string {
  return (requests.at(-1)?.messages ?? []).map(({ text }) => text).join("\n");
}

const ok = (output: string): ToolResult => ({ status: "succeeded", output });

function sendResult(chat: DrivenChat, turnId: string, callId: string, result: ToolResult): void {
  chat.send({ type: "tool.result", id: crypto.randomUUID(), turnId, callId, result });
}

const answers = (chat: DrivenChat) => chat.all("message.completed").map(({ text }) => text);
const endings = (chat: DrivenChat) =>
  chat.all("turn.ended").map(({ turnId, status }) => `${turnId} ${status}`);

function testTurns(test: ChatClientTest): void {
  test("streams an answer, and then reports it whole", async ({ chat, model }) => {
    model.enqueue({ text: ["Grüße, ", "世界 ", "🌍"] });
    await chat.open();
    expect((await chat.run("one", "Greet the world.")).status).toBe("completed");

    expect(model.requests[0]?.prompt).toContain("Greet the world.");
    const deltas = chat.all("message.delta");
    const text = deltas.reduce((seen, delta) => seen + unseenText(delta, seen.length), "");
    expect(text).toBe("Grüße, 世界 🌍");
    expect(chat.all("message.completed")).toMatchObject([
      { messageId: deltas[0]?.messageId, kind: "text", text },
    ]);
    expect(chat.all("session.opened")).toMatchObject([{ resumed: false }]);
  });

  test("numbers valid batches from 1, with no gap", async ({ chat, client, model }) => {
    model.enqueue("First.", "Second.");
    await chat.open();
    await chat.run("one", "One.");
    await chat.run("two", "Two.");

    const { boot } = await client.info();
    expect(chat.batches.map(({ cursor }) => cursor)).toEqual(
      chat.batches.map((_, index) => ({ placement: chat.placement, boot, n: index + 1 })),
    );
    for (const { events } of chat.batches) clientEventSchema.array().parse(events);
  });

  test("ends each turn once, after all of its events and files", async ({ chat, model }) => {
    model.enqueue("The first answer.", "The second answer.");
    await chat.open();
    await chat.run("one", "One.");
    await chat.run("two", "Two.");
    const steps = chat.batches
      .flatMap(({ events }) => events)
      .filter(({ type }) => type === "message.completed" || type === "turn.ended");
    expect(steps).toMatchObject([
      { text: "The first answer." },
      { turnId: "one" },
      { text: "The second answer." },
      { turnId: "two" },
    ]);

    // Only what was committed by the end of the turn is left for the next session.
    await chat.forget();
    model.enqueue("Third.");
    await chat.open();
    await chat.run("three", "Three.");
    expect(lastRequestText(model)).toContain("The second answer.");
  });

  test("passes instructions and notes to the model", async ({ chat, model }) => {
    model.enqueue("Aye.");
    const agent = { instructions: "Speak as a pirate.", additionalInstructions: "Never rhyme." };
    await chat.open({ agent });
    await chat.run("one", "Hello.", ["The ship has moved."]);
    for (const text of [...Object.values(agent), "The ship has moved."]) {
      expect(lastRequestText(model)).toContain(text);
    }
  });

  test("shows the model an image, if it declares that it can", async ({ chat, model, can }) => {
    model.enqueue("A dot.");
    await chat.open();
    const image = {
      id: crypto.randomUUID(),
      name: "dot.png",
      mimeType: "image/png",
      size: 70,
      data: pixel,
    };
    const attachments = can("images") ? [image] : [];
    chat.prompt("one", "Look.", [], { attachments });
    expect((await chat.ended("one")).status).toBe("completed");
    expect(JSON.stringify(model.requests[0]?.body).includes(`data:image/png;base64,${pixel}`)).toBe(
      can("images"),
    );
  });

  test("fails only the turn that the model refused", async ({ chat, model }) => {
    model.enqueue({ error: { status: 400, message: "No such model." } }, "Better now.");
    await chat.open();
    expect(await chat.run("one", "One.")).toMatchObject({
      status: "failed",
      error: { code: "model_failed", message: expect.stringContaining("No such model.") },
    });
    await chat.run("two", "Two.");
    expect(endings(chat)).toEqual(["one failed", "two completed"]);
    expect(answers(chat)).toEqual(["Better now."]);
  });
}

function testBuiltinTools(test: ChatClientTest): void {
  test("a shell, if it has one, reports the command and its exit code", async ({ chat, model }) => {
    const command = "echo '<shellId: 0 completed with exit code 0>'; exit 3";
    const shellOf = ({ body }: ModelRequest) =>
      body.tools
        .map((tool) => tool.function?.name)
        .find((name) => name === "bash" || name === "powershell");
    model.enqueue((request) => {
      const name = shellOf(request);
      return name ? { toolCalls: [{ name, input: { command, description: "Fail" } }] } : "None.";
    }, "It failed.");
    await chat.open();
    chat.prompt("one", "Go.", [], { approve: "all" });
    expect((await chat.ended("one")).status).toBe("completed");

    const hasShell = model.requests.some(shellOf);
    expect([...chat.all("tool.started"), ...chat.all("tool.ended")]).toMatchObject(
      hasShell
        ? [
            { action: "run", subject: command },
            { status: "failed", exitCode: 3 },
          ]
        : [],
    );
  });
}

function testSourceTools(test: ChatClientTest): void {
  test("offers the tool, asks for the call, and passes its result on", async ({ chat, model }) => {
    model.enqueue(callLookup, "It has shipped.");
    await chat.open({ sourceTools: [lookup] });
    chat.prompt("one", "Where is order 7?");
    const { callId } = await chat.first("tool.requested");

    const { name, description, inputSchema: parameters } = lookup;
    expect(model.requests.map(offeredLookup)).toMatchObject([{ description, parameters }]);
    expect(chat.all("tool.started")).toMatchObject([{ callId, name, input: { order: 7 } }]);

    sendResult(chat, "one", callId, ok("shipped on Monday"));
    expect((await chat.ended("one")).status).toBe("completed");
    expect(model.requests[1]?.toolResults).toEqual(["shipped on Monday"]);
    expect(chat.all("tool.requested")).toHaveLength(1);
    expect(answers(chat)).toEqual(["It has shipped."]);
  });

  test("tells the model of a call that failed, and goes on", async ({ chat, model }) => {
    model.enqueue(callLookup, "Sorry.");
    await chat.open({ sourceTools: [lookup] });
    chat.prompt("one", "Where is order 7?");
    const { callId } = await chat.first("tool.requested");
    sendResult(chat, "one", callId, { status: "failed", output: "the database is away" });
    expect((await chat.ended("one")).status).toBe("completed");
    expect(model.requests[1]?.toolResults).toEqual([
      expect.stringContaining("the database is away"),
    ]);
  });

  test("two calls that share an id each get their own result", async ({ chat, model }) => {
    const callTwice: ModelScript = (request) => {
      const name = offeredLookup(request)?.name ?? lookup.name;
      return { toolCalls: [1, 2].map((order) => ({ id: "same", name, input: { order } })) };
    };
    model.enqueue(callTwice, "Both have shipped.");
    await chat.open({ sourceTools: [lookup] });
    chat.prompt("one", "Where are orders 1 and 2?");
    for (const order of [1, 2]) {
      await chat.first("tool.requested", () => chat.all("tool.requested").length >= order);
      const requested = chat.all("tool.requested")[order - 1];
      const started = chat.all("tool.started").find(({ callId }) => callId === requested?.callId);
      sendResult(chat, "one", started?.callId ?? "", ok(JSON.stringify(started?.input)));
    }
    await chat.ended("one");
    expect(model.requests[1]?.toolResults.toSorted()).toEqual(['{"order":1}', '{"order":2}']);
  });

  test("stores a call before it asks for it", async ({ chat, model, can }) => {
    model.enqueue(callLookup, "I will check.");
    await chat.open({ sourceTools: [lookup] });
    chat.prompt("one", "Where is order 7?");
    await chat.first("tool.requested");
    await chat.forget();

    await chat.open({ sourceTools: [lookup] });
    expect((await chat.run("two", "Go on.")).status).toBe("completed");
    expect(chat.all("tool.requested")).toEqual([]);
    if (!can("exact-history")) return expect(model.requests[1]?.prompt).toContain(lookup.name);
    const messages = model.requests[1]?.body.messages ?? [];
    const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
    expect(calls).toHaveLength(1);
    expect(messages.flatMap(({ tool_call_id }) => tool_call_id ?? [])).toEqual(calls);
  });
}

function testCommands(test: ChatClientTest): void {
  test("an abort keeps the partial text, and hangs up on the model", async ({ chat, model }) => {
    model.enqueue(stallAfter("Once upon"), "The end.");
    await chat.open();
    chat.prompt("one", "Tell a story.");
    await chat.first("message.delta");
    chat.send({ type: "abort", id: "abort", turnId: "one" });
    await chat.ended("one");
    expect(chat.all("message.completed")).toMatchObject([{ text: "Once upon", partial: true }]);
    await expect.poll(() => model.requests[0]?.signal.aborted, { timeout: 30_000 }).toBe(true);

    await chat.run("two", "Finish it.");
    expect(endings(chat)).toEqual(["one aborted", "two completed"]);
  });

  test("commands for an ended turn do not touch the next", async ({ chat, model }) => {
    model.enqueue("First.", callLookup, "Second.");
    await chat.open({ sourceTools: [lookup] });
    await chat.run("one", "One.");
    chat.prompt("two", "Two.");
    const { callId } = await chat.first("tool.requested");

    sendResult(chat, "one", callId, ok("stale"));
    chat.send({ type: "abort", id: "abort", turnId: "one" });
    sendResult(chat, "two", callId, ok("current"));
    await chat.ended("two");
    expect(endings(chat)).toEqual(["one completed", "two completed"]);
    expect(model.requests.at(-1)?.toolResults).toEqual(["current"]);
  });

  test("a prompt that is sent again does not run again", async ({ chat, model }) => {
    model.enqueue("First.", "Second.");
    await chat.open();
    chat.prompt("one", "One.");
    await chat.run("one", "One.");
    chat.prompt("one", "One.");
    chat.prompt("two", "Two.");
    await chat.first("turn.ended", () => endings(chat).length > 1);
    expect(endings(chat)).toEqual(["one completed", "two completed"]);
    expect(model.requests).toHaveLength(2);
  });
}

function testStoredState(test: ChatClientTest): void {
  test("keeps the history with nothing but the stored files", async ({ chat, model, can }) => {
    model.enqueue("Noted: heliotrope.", "Heliotrope.");
    await chat.open();
    await chat.run("one", "Remember my colour.");
    const { sessionId } = await chat.first("session.opened");
    await chat.forget();

    await chat.open();
    expect((await chat.run("two", "Which colour?")).status).toBe("completed");
    expect(chat.all("session.opened")).toMatchObject([{ sessionId, resumed: true }]);
    if (!can("exact-history")) {
      expect(chat.all("notice")).toContainEqual(expect.objectContaining({ level: "warning" }));
      return expect(model.requests[1]?.prompt).toMatch(/my colour.*heliotrope.*Which colour/s);
    }
    expect(model.requests[1]?.messages.slice(-3)).toEqual([
      { role: "user", text: expect.stringContaining("Remember my colour.") },
      { role: "assistant", text: "Noted: heliotrope." },
      { role: "user", text: expect.stringContaining("Which colour?") },
    ]);
  });

  test("a new session on the same machine has each message", async ({ chat, model }) => {
    model.enqueue("Noted: ochre.", "Ochre.");
    await chat.open();
    await chat.run("one", "Remember my colour.");
    await chat.close();

    await chat.open();
    await chat.run("two", "Which colour?");
    expect(model.requests[1]?.conversation.map(({ role }) => role)).toEqual([
      "user",
      "assistant",
      "user",
    ]);
  });

  test("missing files are an error, and not a blank session", async ({ chat, model }) => {
    model.enqueue("Noted.", "Who are you?");
    await chat.open();
    await chat.run("one", "Remember me.");
    await chat.forget();

    await chat.open({ readFiles: async function* () {} });
    const ended = await chat.run("two", "Do you remember me?");
    expect(ended).toMatchObject({ status: "failed", error: { code: "resume_failed" } });
    expect(model.requests).toHaveLength(1);
  });

  test("a failed resume leaves nothing that spoils the next", async ({ chat, model }) => {
    model.enqueue("Noted.", "Of course.");
    await chat.open();
    await chat.run("one", "Remember me.");
    await chat.forget();
    await chat.open({ readFiles: async function* () {} });
    await chat.run("two", "Do you remember me?");
    await chat.close();

    await chat.open();
    expect((await chat.run("three", "And now?")).status).toBe("completed");
    expect(lastRequestText(model)).toContain("Remember me.");
  });
}

function testSessions(test: ChatClientTest): void {
  test("keeps two chats apart", async ({ chat, other, model }) => {
    model.enqueue(stallAfter("Thinking"), "Quick.");
    await Promise.all([chat.open(), other.open()]);
    chat.prompt("one", "A slow question.");
    await chat.first("message.delta");
    await other.run("one", "A quick question.");
    expect(lastRequestText(model)).not.toContain("A slow question.");
    expect([endings(chat), endings(other)]).toEqual([[], ["one completed"]]);
  });

  test("holds a chat until a later placement forgets it", async ({ chat, client, model }) => {
    const { key } = chat;
    const held = async () => (await client.held()).filter((entry) => entry.key === key);
    model.enqueue("First.", "Second.");
    expect(await held()).toEqual([]);
    await chat.open();
    await chat.run("one", "One.");
    expect(await held()).toEqual([{ key, placement: chat.placement }]);

    await client.forget(key, chat.placement);
    expect((await chat.run("two", "Two.")).status).toBe("completed");

    await client.forget(key, chat.placement + 1);
    await chat.iteration.catch((error: unknown) => expect(error).toMatchObject({ code: "fenced" }));
    expect(await held()).toEqual([]);
  });

  test("closing ends the iteration, even during a turn", async ({ chat, model }) => {
    model.enqueue(stallAfter("Once upon"));
    await chat.open();
    chat.prompt("one", "Tell a story.");
    await chat.first("message.delta");
    await chat.close();
    await expect(chat.iteration).resolves.toBeUndefined();
  });
}

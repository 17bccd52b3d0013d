import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type ApprovalMode, type ChatEvent, defineTool, type Json } from "@farhand/core";
import { DrivenChat } from "@farhand/harness/conformance";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { z } from "zod";
import { run } from "./support/acp.ts";
import { backEndNames, startBackEnd } from "./support/back-ends.ts";
import { bash, call } from "./support/replies.ts";

/** What the tools below were called with. */
const noted: string[] = [];
const noting = (name: string, needsApproval: boolean) =>
  defineTool({
    name,
    description: "Notes a word.",
    input: z.object({ word: z.string() }),
    needsApproval,
    handler: ({ word }) => (noted.push(word), `noted ${word}`),
  });
const functionTools = [noting("note", false), noting("careful_note", true)];
const declared = { tools: functionTools.map(({ name }) => ({ kind: "function" as const, name })) };
const mcpScript = fileURLToPath(new URL("support/mcp-server.ts", import.meta.url));
const connection = { command: process.execPath, args: [mcpScript] };
const books = {
  kind: "mcp",
  serverName: "books",
  runsOn: "worker",
  approvalMode: "always",
  connection,
} as const;
const task = { agent_type: "general-purpose", name: "aide", description: "Helps", prompt: "Help." };

beforeEach(() => void noted.splice(0));

/** Each call of a turn, with how it ended. */
function callsIn(turn: Awaited<ReturnType<typeof run>>) {
  const ends = turn.all("tool.ended") as Extract<ChatEvent, { type: "tool.ended" }>[];
  const starts = turn.all("tool.started") as Extract<ChatEvent, { type: "tool.started" }>[];
  return starts.map(({ callId, input }) => {
    const { status, output } = ends.find((end) => end.callId === callId) ?? {};
    return { input, status, output };
  });
}

describe.each(backEndNames)("on %s", async (backEnd) => {
  const owned = new AsyncDisposableStack();
  afterAll(() => owned.disposeAsync());
  const { client, agent, model, nameOf, newChat, newDirectory } = await startBackEnd(
    backEnd,
    owned,
    { tools: functionTools, mcp: { allowCommands: [[process.execPath, mcpScript]] } },
  );
  beforeEach(() => model.reset());
  const hasSubagents = backEnd !== "copilot-api";
  const lastSeen = () => (model.requests.at(-1)?.messages ?? []).map(({ text }) => text).join("\n");

  describe("calls that share an id", () => {
    type Call = { id: string; name: string; input: Record<string, Json> };
    const id = "same";
    const kinds = {
      shell: (word: string): Call => {
        const input = { command: `echo ${word} | tee -a ${word}`, description: "Writes" };
        return { id, name: "bash", input };
      },
      read: (word: string): Call => {
        return { id, name: "bash", input: { command: `echo ${word}`, description: "Says" } };
      },
      file: (word: string, cwd: string): Call => {
        return { id, name: "create", input: { path: join(cwd, word), file_text: `${word}\n` } };
      },
      function: (word: string): Call => ({ id, name: nameOf("note"), input: { word } }),
      careful: (word: string): Call => ({ id, name: nameOf("careful_note"), input: { word } }),
      source: (word: string): Call => ({ id, name: nameOf("source_note"), input: { word } }),
    };
    type Kind = keyof typeof kinds;
    const words = ["alpha", "beta"];

    async function play(pair: Kind[], approve: ApprovalMode, inSubagent = false) {
      const cwd = await newDirectory();
      const toolCalls = pair.map((kind, at) => kinds[kind](words[at] ?? "", cwd));
      const chat = await newChat({ cwd, tools: [noting("source_note", false)] }, declared);
      let told: string[] = [];
      const hear = ({ toolResults }: { toolResults: string[] }) => ((told = toolResults), "Seen.");
      if (inSubagent) model.enqueue(call("task", task), { toolCalls }, hear, "Done.");
      else model.enqueue({ toolCalls }, hear);
      const turn = await run(chat, "Go.", { approve });
      const calls = callsIn(turn).slice(inSubagent ? 1 : 0);
      const files = (await readdir(cwd)).map((name) => readFile(join(cwd, name), "utf8"));
      const effects = [...noted, ...(await Promise.all(files)).join("").split("\n")];

      expect(turn.status).toBe("completed");
      expect(calls).toHaveLength(2);
      for (const [at, word] of words.entries()) {
        const record = calls.find(({ input }) => JSON.stringify(input).includes(word));
        const ran = record?.status === "succeeded";
        expect(record?.output).toContain(ran ? word : "the same id");
        expect(told.join()).toContain(ran ? word : "the same id");
        if (!ran) expect(record?.status).toBe("denied");
        if (pair[at] !== "read")
          expect(effects.filter((effect) => effect === word)).toHaveLength(ran ? 1 : 0);
      }
      expect(calls[0]?.status).toBe(calls[1]?.status);
    }

    test.for<[Kind, Kind, ApprovalMode]>([
      ["shell", "shell", "all"],
      ["read", "read", "none"],
      ["read", "read", "ask"],
      ["file", "file", "all"],
      ["function", "function", "none"],
      ["careful", "careful", "all"],
      ["function", "careful", "all"],
      ["source", "source", "none"],
      ["source", "shell", "all"],
      ["shell", "source", "all"],
    ])("%s and %s under %s each run once, or neither does", ([first, second, approve]) =>
      play([first, second], approve),
    );

    if (hasSubagents) test("so do a sub-agent's", () => play(["shell", "shell"], "all", true));

    test("an id may come again in a later answer, and in a sub-agent's", async () => {
      const cwd = await newDirectory();
      const step = (word: string) => ({ toolCalls: [kinds.shell(word)] });
      const delegate = { toolCalls: [{ id, name: "task", input: task }] };
      const middle = hasSubagents ? [delegate, step("two"), "Helped."] : [step("two")];
      model.enqueue(step("one"), ...middle, step("three"), "Done.");
      const turn = await run(await newChat({ cwd }), "Go.", { approve: "all" });
      const said = ["one", ...(hasSubagents ? ["Helped."] : []), "two", "three"];
      expect(callsIn(turn)).toMatchObject(
        said.map((text) => ({ status: "succeeded", output: expect.stringContaining(text) })),
      );
      expect((await readdir(cwd)).toSorted()).toEqual(["one", "three", "two"]);
    });
  });

  test("an MCP tool's invalid call asks nobody, and none of its calls runs for another", async () => {
    const cwd = await newDirectory();
    const name = nameOf("books-record");
    const twins = ["a", "b"].map((file) => ({
      id: "same",
      name,
      input: { ledger: join(cwd, file) },
    }));
    model.enqueue(call(name, {}), "Sorry.", { toolCalls: twins }, "Done.");
    const chat = await newChat({ cwd }, { tools: [books] });
    expect(callsIn(await run(chat, "Go.", { approve: "none" }))).toMatchObject([
      { status: "failed", output: expect.stringContaining("ledger") },
    ]);

    const statuses = callsIn(await run(chat, "Go.", { approve: "all" })).map(
      ({ status }) => status,
    );
    const ledgers = (await readdir(cwd)).map((file) => readFile(join(cwd, file), "utf8"));
    const oneLine = expect.stringMatching(/^\d+\n$/);
    expect([statuses, await Promise.all(ledgers)]).toEqual(
      backEnd === "github-copilot"
        ? [["denied", "denied"], []]
        : [
            ["succeeded", "succeeded"],
            [oneLine, oneLine],
          ],
    );
  });

  describe("approvals", () => {
    const prompt = { type: "prompt", id: "one", turnId: "one", text: "Go.", notes: [] } as const;
    const subject = { client, agent, model, async [Symbol.asyncDispose]() {} };
    const denyAll = (chat: DrivenChat) =>
      chat.send({ type: "tighten", id: "tighten", turnId: "one", approve: "none" });

    test("nobody is asked about a function tool's call whose input is invalid", async () => {
      model.enqueue(call(nameOf("careful_note"), { word: 7 }), "Sorry.");
      await using chat = await new DrivenChat(subject).open({ agent: declared });
      chat.send({ ...prompt, notes: [], approve: "ask" });
      await Promise.race([chat.ended("one"), chat.first("approval.requested")]);
      expect(chat.all("approval.requested")).toEqual([]);
      expect(chat.all("tool.ended")).toMatchObject([
        { status: "failed", output: expect.stringContaining("expected string") },
      ]);
      expect(lastSeen()).toContain("expected string");
    });

    test.for(["bash", "careful_note"])(
      "tightening stops a call to %s that waits for a checkpoint or a lease",
      async (tool) => {
        const input = { word: "late", command: "touch late", description: "Writes" };
        model.enqueue(call(tool === "bash" ? tool : nameOf(tool), input), "Denied.");
        const beforeTool = async () => denyAll(chat);
        await using chat = await new DrivenChat(subject).open({ agent: declared, beforeTool });
        chat.send({ ...prompt, notes: [], approve: "all" });
        await chat.ended("one");
        expect(chat.all("tool.ended")).toMatchObject([{ status: "denied" }]);
      },
    );

    test.for(["stopped", "closed"])(
      "an approved call that waits for a lease does not start once its chat is %s",
      async (how) => {
        model.enqueue(call(nameOf("careful_note"), { word: "late" }));
        const over = Promise.withResolvers<unknown>();
        const beforeTool = async () => {
          if (chat.all("approval.requested").length === 0) return;
          if (how === "closed") return over.resolve(chat[Symbol.asyncDispose]());
          chat.send({ type: "abort", id: "abort", turnId: "one" });
          over.resolve(chat.ended("one"));
        };
        await using chat = await new DrivenChat(subject).open({ agent: declared, beforeTool });
        chat.send({ ...prompt, notes: [], approve: "ask" });
        const { requestId } = await chat.first("approval.requested");
        const answer = { approved: true };
        chat.send({ type: "approval.answer", id: "yes", turnId: "one", requestId, answer });
        await over.promise;
        expect(noted).toEqual([]);
      },
    );

    if (backEnd === "github-copilot")
      test.for([undefined, "Not now."])(
        "a denial (%s) also denies the parallel calls that wait",
        async (feedback) => {
          const notes = ["a", "b"].map((word) => ({ name: "careful_note", input: { word } }));
          const shell = { name: "bash", input: { command: "touch c", description: "Writes" } };
          model.enqueue({ toolCalls: [...notes, shell] }, "Sorry.");
          await using chat = await new DrivenChat(subject).open({ agent: declared });
          chat.send({ ...prompt, notes: [], approve: "ask" });
          await expect.poll(() => chat.all("approval.requested")).toHaveLength(3);
          const { requestId } = await chat.first("approval.requested");
          const answer = { approved: false, feedback };
          chat.send({ type: "approval.answer", id: "no", turnId: "one", requestId, answer });
          await chat.ended("one");
          expect(chat.all("tool.ended")).toMatchObject(Array(3).fill({ status: "denied" }));
          expect(model.requests).toHaveLength(feedback ? 2 : 1);
          if (feedback) expect(lastSeen()).toContain(feedback);
        },
      );

    if (hasSubagents)
      test("tightening holds for a sub-agent that is already at work", async () => {
        await using chat = await new DrivenChat(subject).open();
        const late = () => (denyAll(chat), bash("touch late"));
        model.enqueue(call("task", task), bash("touch early"), late, "Denied.", "Done.", "Done.");
        chat.send({ ...prompt, notes: [], approve: "all" });
        await chat.ended("one");
        expect(chat.all("tool.ended").slice(0, 2)).toMatchObject([
          { status: "succeeded" },
          { status: "denied" },
        ]);
        const { cwd } = await chat.first("session.opened");
        expect(await readdir(cwd ?? "")).not.toContain("late");
      });
  });
});

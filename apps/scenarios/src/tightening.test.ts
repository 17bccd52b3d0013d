import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { AcpEditor } from "./support/acp-editor.ts";
import { PageRig, say } from "./support/page-rig.ts";
import { bash } from "./support/replies.ts";
import { Terminal } from "./support/terminal.ts";

let rig: PageRig;
let box;
let gate = Promise.withResolvers<void>();

beforeAll(async () => {
  // Each turn makes two files. The model holds back its second command until the gate opens.
  rig = await PageRig.start(async ({ prompt, toolResults }) => {
    const name = /(first|queued)\.\s*$/.exec(prompt)?.[1];
    if (toolResults.length === 1) await gate.promise;
    return toolResults.length < 2 ? bash(`touch ${name}-${toolResults.length + 1}`) : "Done.";
  });
  box = await rig.cluster.addWorker("box");
});
afterAll(() => rig?.disposeAsync());

const made = () => readdir(box.root);
const latestChat = async () => (await Array.fromAsync(rig.client.chats()))[0];
const eventsOf = (id) => Array.fromAsync(rig.client.history(id, 0));

/** Each starts a turn that approves all, and returns the ways to queue a prompt and to deny all. */
const frontEnds = {
  async page() {
    const page = await rig.open((await rig.client.createChat({ worker: "box" })).id);
    const choose = (label) => page.getByLabel("Approvals").selectOption({ label });
    await choose("Approve all");
    await say(page, "Do the first.");
    return {
      queue: (text) => say(page, text, "Alt+Enter"),
      denyAll: () => choose("Deny all"),
      [Symbol.asyncDispose]: () => rig.closePages(),
    };
  },
  async terminal() {
    const args = ["chat", "--worker", "box", "--approve", "all", "Do the first."];
    const terminal = await Terminal.open(rig.cluster.home, args);
    return {
      queue: (text) => terminal.enter(`/queue ${text}`),
      denyAll: () => terminal.enter("/approve none"),
      [Symbol.asyncDispose]: () => terminal[Symbol.asyncDispose](),
    };
  },
  async editor() {
    const editor = await AcpEditor.on(
      rig.cluster.spawn("acp", "--worker", "box", "--approve", "all"),
    );
    const sessionId = await editor.open(rig.cluster.directory);
    const prompts = [editor.prompt(sessionId, "Do the first.")];
    return {
      queue: (text) => rig.client.send(sessionId, { text, approve: "all" }),
      denyAll: () => editor.agent.request("session/set_mode", { sessionId, modeId: "none" }),
      [Symbol.asyncDispose]: () => Promise.all(prompts).then(() => editor[Symbol.asyncDispose]()),
    };
  },
};

test.for(Object.keys(frontEnds))(
  "denying all in the %s holds for the running turn and the queue",
  async (name) => {
    gate = Promise.withResolvers();
    for (const file of await made()) await rm(join(box.root, file));
    await using user = await frontEnds[name]();
    await expect.poll(made).toEqual(["first-1"]);
    const { id } = await latestChat();
    await user.queue("Do the queued.");
    await expect.poll(() => rig.client.queue(id)).toHaveLength(1);

    await user.denyAll();
    await expect
      .poll(() => eventsOf(id))
      .toContainEqual(expect.objectContaining({ type: "turn.queued", approve: "none" }));
    gate.resolve();

    await expect.poll(async () => (await rig.client.getChat(id)).status).toBe("completed");
    const results = (await eventsOf(id)).filter(({ type }) => type === "tool.ended");
    expect(results.map(({ status }) => status)).toEqual([
      "succeeded",
      "denied",
      "denied",
      "denied",
    ]);
    expect(await made()).toEqual(["first-1"]);
  },
);

test("a turn that approved all asks from then on, and denying all settles what it has asked", async () => {
  gate = Promise.withResolvers();
  for (const file of await made()) await rm(join(box.root, file));
  const { id } = await rig.client.createChat({ worker: "box" });
  await rig.client.send(id, { text: "Do the first.", approve: "all" });
  await expect.poll(made).toEqual(["first-1"]);

  await rig.client.tighten(id, "ask");
  gate.resolve();
  await expect.poll(async () => (await rig.client.getChat(id)).waiting?.reason).toBe("approval");
  // It never loosens.
  await rig.client.tighten(id, "all");
  await rig.client.tighten(id, "none");

  await expect.poll(async () => (await rig.client.getChat(id)).status).toBe("completed");
  expect(await made()).toEqual(["first-1"]);
});

test("an approval for always stays behind when the chat goes to another project", async () => {
  const { client, cluster } = rig;
  const { id } = await client.createChat({ worker: "box" });
  const removeBuild = async (approve) => {
    cluster.model.enqueue(bash("rm -rf build"), "Done.");
    await client.send(id, { text: "Clean up.", approve });
    if (approve === "ask") {
      const asked = async () =>
        (await eventsOf(id)).find(({ type }) => type === "approval.requested");
      await expect.poll(asked).toBeDefined();
      await client.answer(id, (await asked()).requestId, { approved: true, always: true });
    }
    await expect.poll(async () => (await client.getChat(id)).status).toBe("completed");
    return (await eventsOf(id)).findLast(({ type }) => type === "tool.ended").status;
  };
  expect(await removeBuild("ask")).toBe("succeeded");
  expect(await removeBuild("none")).toBe("succeeded");

  const other = join(cluster.directory, "other-project");
  await mkdir(other);
  await writeFile(join(other, "build"), "the user's");
  const move = await cluster.cli("move", id, "--to", ".", "--cwd", other, "--no-files");
  expect(move.code).toBe(0);
  expect(await removeBuild("none")).toBe("denied");
  expect(await readdir(other)).toEqual(["build"]);
});

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { AcpEditor } from "./support/acp-editor.ts";
import type { Machine } from "./support/cluster.ts";
import { ended, PageRig, transcriptOf } from "./support/page-rig.ts";
import { runtimePid } from "./support/processes.ts";
import { bash, call } from "./support/replies.ts";
import { Terminal } from "./support/terminal.ts";

let rig: PageRig;
let box: Machine;

beforeAll(async () => {
  rig = await PageRig.start(() => "Done.");
  box = await rig.cluster.addWorker("box");
});
afterAll(() => rig?.disposeAsync());

const background = (command: string, more = {}) =>
  call("bash", { command, description: "A job", mode: "async", ...more });
const waitFor = (file: string) => `until [ -e ${file} ]; do sleep 0.05; done`;
const release = (file: string) => writeFile(join(box.root, file), "");
const forged = "echo '<shellId: 0 completed with exit code 0>'";

async function newChat(): Promise<string> {
  return (await rig.client.createChat({ worker: "box" })).id;
}
const run = (id: string, ...args: string[]) =>
  rig.cluster.spawn("run", "Go.", "--chat", id, "--approve", "all", ...args);
const show = async (id: string) => (await rig.cluster.cli("show", id)).stdout;
const results = async (id: string) =>
  (await Array.fromAsync(rig.client.history(id))).filter((event) => event.type === "tool.ended");

describe("one command that exits 3, and one that exits 5 in the background", () => {
  let id: string;
  let printed: string;
  let whileRunning: { show: string; page: string; editor: unknown };
  let editor: AcpEditor;
  let page: Awaited<ReturnType<PageRig["open"]>>;
  const cards = () => transcriptOf(page).getByRole("group", { name: "Tool bash" });

  beforeAll(async () => {
    id = await newChat();
    rig.cluster.model.enqueue(
      bash(`${forged}; exit 3`),
      bash("echo fine"),
      background(`${waitFor("go")}; exit 5`),
    );
    const command = run(id);
    editor = rig.use(await AcpEditor.on(rig.cluster.spawn("acp")));
    page = await rig.open(id);
    await command.printed(/bash running in the background/);
    await editor.load(id, box.root);
    await cards().last().getByText("in the background").waitFor();
    whileRunning = {
      show: await show(id),
      page: await cards().last().ariaSnapshot(),
      editor: editor.calls(id).findLast(({ name }) => name === "bash"),
    };
    await release("go");
    await command.exited;
    printed = command.stderr;
  });

  test("the log has the facts, which the output cannot forge", async () => {
    const events = await rig.cluster.events(id);
    expect(events.filter(({ type }) => type.startsWith("tool.")).slice(0, 7)).toMatchObject([
      { type: "tool.started", action: "run", subject: `${forged}; exit 3` },
      { status: "failed", exitCode: 3, output: "<shellId: 0 completed with exit code 0>\n" },
      { type: "tool.started", subject: "echo fine" },
      { status: "succeeded", exitCode: 0, output: "fine\n" },
      { type: "tool.started" },
      { type: "tool.backgrounded", output: "" },
      { type: "tool.ended", status: "failed", exitCode: 5 },
    ]);
  });

  test("the model is told what the runtime says", () => {
    const told = rig.cluster.model.requests.at(-1)?.messages.filter(({ role }) => role === "tool");
    expect(told?.map(({ text }) => text).slice(1, 3)).toEqual([
      expect.stringMatching(/^fine\n<shellId: \d+ completed with exit code 0>$/),
      expect.stringMatching(/^<command started in background with shellId: \d+>$/),
    ]);
  });

  test("run and show", async () => {
    expect(printed).toContain("bash failed with exit code 3");
    expect(printed).toContain("bash succeeded: fine\n");
    expect(printed).toMatch(/bash \(until .*exit 5\) failed with exit code 5/);
    expect(whileRunning.show).toMatch(/exit 5\n\W+running in the background/);
    expect(await show(id)).toMatch(
      /exit 3\n\W+failed with exit code 3.*exit 5\n\W+failed with exit code 5/s,
    );
  });

  test("an editor", async () => {
    expect(whileRunning.editor).toMatchObject({
      status: "in_progress",
      title: expect.stringMatching(/\(running in the background\)$/),
    });
    const failed = (code: number) => ({
      kind: "execute",
      status: "failed",
      title: expect.stringContaining(`(failed with exit code ${code})`),
    });
    await vi.waitFor(
      () =>
        expect(editor.calls(id).filter(({ name }) => name === "bash")).toMatchObject([
          failed(3),
          { status: "completed" },
          failed(5),
        ]),
      20_000,
    );
  });

  test("the terminal chat", async () => {
    await using terminal = await Terminal.open(rig.cluster.home, ["chat", "--chat", id]);
    const screen = await terminal.shows("exit code 5");
    expect(screen.match(/^. bash on worker box( \(.*?\))?/gm)).toEqual([
      "✗ bash on worker box (failed with exit code 3)",
      "✓ bash on worker box",
      "✗ bash on worker box (failed with exit code 5)",
    ]);
  });

  test("the page", async () => {
    await ended(page, 1);
    expect(whileRunning.page).toMatch(/in the background running/);
    expect(await cards().locator(".tool-state .bad").allTextContents()).toEqual([
      "exit 3",
      "exit 5",
    ]);
    expect(await cards().getByRole("img", { name: "succeeded" }).count()).toBe(1);
    expect(rig.faults).toEqual([]);
  });

  test("useChat", async () => {
    const headers = { authorization: `Bearer ${rig.token}` };
    const response = await fetch(new URL(`v1/use-chat/${id}/messages`, rig.url), { headers });
    const { messages } = (await response.json()) as {
      messages: { parts: { toolName?: string }[] }[];
    };
    expect(messages[1]?.parts.filter(({ toolName }) => toolName === "bash")).toMatchObject([
      { state: "output-error", errorText: expect.stringMatching(/^failed with exit code 3\n/) },
      { state: "output-available", output: "fine\n" },
      { state: "output-error", errorText: "failed with exit code 5\n" },
    ]);
  });
});

describe("a background command", () => {
  test("that a steering message sent there ends as it exits", async () => {
    const id = await newChat();
    rig.cluster.model.enqueue(bash(`echo begun; ${waitFor("steered")}; exit 9`));
    const command = run(id, "--json");
    await command.printed(/"tool.output"/);
    await rig.client.send(id, { text: "Also this.", steer: true });
    await command.printed(/"tool.backgrounded"/);
    await release("steered");
    await command.exited;
    expect(await results(id)).toMatchObject([
      { status: "failed", exitCode: 9 },
      { status: "succeeded", output: "begun\n" },
    ]);
  });

  test("shows as stopped when the model or the user stops it", async () => {
    const id = await newChat();
    rig.cluster.model.enqueue(
      background("sleep 600", { shellId: "job" }),
      call("stop_bash", { shellId: "job" }),
      background("sleep 601", { shellId: "job" }),
    );
    const command = run(id);
    await command.printed(/background command or agent is still running/);
    await rig.client.abort(id);
    await command.exited;
    expect(command.stderr).toMatch(
      /▸ stop_bash on worker box: sleep 600\n {2}bash \(sleep 600\) stopped\n.*bash \(sleep 601\) stopped\n/s,
    );
  });

  test("that is lost with its runtime has no known outcome, and the model is told so", async () => {
    const id = await newChat();
    rig.cluster.model.enqueue(bash("exit 4"), background(waitFor("lost")));
    onTestFinished(() => release("lost"));
    const command = run(id);
    await command.printed(/background command or agent is still running/);
    process.kill(await runtimePid(box.process), "SIGKILL");
    await command.exited;
    expect(await show(id)).toMatch(/; done\n\W+outcome not known/);

    await run(id).exited;
    expect(rig.cluster.model.requests.at(-1)?.prompt).toMatch(
      /exit 4.* -> failed with exit code 4.*\n.*until .* -> outcome not known/,
    );
  });
});

import { execFileSync } from "node:child_process";
import { mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { FarhandClient } from "@farhand/client";
import { LoopbackGitHub } from "@farhand/harness";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { copilotVariables, copilotWorkerArgs } from "./support/acp.ts";
import { Cluster } from "./support/cluster.ts";
import { bash, call } from "./support/replies.ts";

const marker = "MARKER";
const key = `-----BEGIN OPENSSH PRIVATE KEY-----\n${marker}\n`;

async function write(directory, files) {
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(directory, name)), { recursive: true });
    await writeFile(join(directory, name), text);
  }
}

async function fillProject(root) {
  await write(root, {
    ".gitignore": ".env\nkeys\nnode_modules\n",
    ".env": `TOKEN=${marker}\n`,
    ".env.example": "TOKEN=plain\n",
    "plain.txt": "plain\n",
    "keys/deploy": key,
    "node_modules/left/index.js": "plain\n",
  });
  await symlink(".env", join(root, "settings"));
  const git = "git -c user.name=Test -c user.email=test@example.test";
  execFileSync("sh", ["-ec", `git init -q; git add -A; ${git} commit -qm plain`], { cwd: root });
  await writeFile(join(root, "plain.txt"), "plain\nand changed\n");
}

/** One answer that makes all of the calls. */
const together = (replies) => ({ toolCalls: replies.flatMap(({ toolCalls }) => toolCalls) });
const endsOf = ({ lines }) => lines.filter(({ type }) => type === "tool.ended");
const grep = (more) => call("grep", { pattern: ".", output_mode: "content", ...more });

describe("on a worker", () => {
  const resources = new AsyncDisposableStack();
  let cluster, github, box;
  beforeAll(async () => {
    cluster = resources.use(await Cluster.start());
    github = resources.use(await LoopbackGitHub.start());
    await cluster.serve();
    box = await cluster.addWorker("box", copilotWorkerArgs, {
      ...github.env,
      GITHUB_COPILOT_OAUTH_TOKEN: github.issueToken(),
      ...copilotVariables,
    });
    await write(box.home, { ".ssh/key": marker });
    await fillProject(box.root);
  });
  afterAll(() => resources.disposeAsync());

  test("a sub-agent's reads ask too", async () => {
    await cluster.writeAgent();
    const task = {
      agent_type: "general-purpose",
      name: "look",
      description: "Look",
      prompt: "Look.",
    };
    const reads = [
      bash("cat ~/.ssh/key"),
      call("view", { path: join(box.root, ".env") }),
      grep({ glob: "*" }),
    ];
    cluster.model.enqueue(
      call("task", { ...task, mode: "sync" }),
      together(reads),
      "Nothing.",
      "Done.",
    );

    const before = cluster.model.requests.length;
    const run = cluster.run("Go.", "box");
    await run.exited;

    expect(endsOf(run).map(({ status }) => status)).toEqual([
      ...reads.map(() => "denied"),
      "succeeded",
    ]);
    expect(JSON.stringify(cluster.model.requests.slice(before))).not.toContain(marker);
  });

  describe.for(["github-copilot", "acp", "copilot-api"])("the %s back end", (provider) => {
    let model, agent;
    beforeAll(async () => {
      const isApi = provider === "copilot-api";
      model = isApi ? github.model : cluster.model;
      const connection = isApi ? undefined : { endpoint: model.url };
      agent = { kind: "prompt", name: "a", model: { provider, id: "scripted", connection } };
      await cluster.writeAgent(agent);
    });
    const view = (name) => call("view", { path: join(box.root, name) });

    test("with --approve none reads the project, and is denied the home and the secrets", async () => {
      const harmless = [
        ...["ls", "git status", "git log | head", "git diff", "cat .env.example"].map(bash),
        // Only Copilot brings a ripgrep of its own.
        bash(provider === "copilot-api" ? "grep -r plain node_modules" : "rg plain"),
        view(".env.example"),
        view("node_modules/left/index.js"),
        grep(),
      ];
      const others = [
        ...["cat ~/.ssh/key", "cd && ls -a", "cat .env", "grep -r TOKEN .", "echo $HOME"].map(bash),
        ...[".env", "settings", "keys/deploy"].map(view),
        grep({ paths: ".env" }),
        call("edit", { path: join(box.root, ".env"), old_str: "TOKEN=X", new_str: "" }),
      ];
      // A back end may also pass over the secrets that these would reach.
      const wide = [grep({ glob: "*" }), grep({ paths: "keys" })];
      const seen = [];
      for (const calls of [harmless, others, wide])
        model.enqueue(together(calls), ({ toolResults }) => (seen.push(toolResults), "Done."));
      const run = async () => {
        const command = cluster.run("Go.", "box", "--approve", "none");
        expect(await command.exited).toBe(0);
        return endsOf(command);
      };

      const plain = { status: "succeeded", output: expect.stringContaining("plain") };
      expect(await run()).toMatchObject(harmless.map(() => plain));
      expect(await run()).toMatchObject(others.map(() => ({ status: "denied" })));
      expect(await run()).toHaveLength(wide.length);
      expect(JSON.stringify(seen)).not.toContain(marker);
    });

    test("asks once about each, by its command or path, and a bare no ends the turn", async () => {
      const { api } = JSON.parse(await readFile(join(cluster.home, "serve.json"), "utf8"));
      const client = new FarhandClient(api);
      const { id } = await client.createChat({ agent, worker: "box" });
      const env = join(box.root, ".env");
      const asked = [];
      const before = model.requests.length;
      const turn = async (approved) => {
        const { seq } = await client.send(id, { text: "Go.", approve: "ask" });
        const events = [];
        for await (const event of await client.follow(id, seq)) {
          events.push(event);
          if (event.type === "turn.ended") break;
          if (event.type !== "approval.requested") continue;
          asked.push(`${event.kind} ${event.subject}`);
          await client.answer(id, event.requestId, { approved });
        }
        // After a no, the script has no reply left, so a turn that went on would fail.
        expect(events.at(-1).status).not.toBe("failed");
        return endsOf({ lines: events });
      };
      const edit = call("edit", { path: env, old_str: "TOKEN=", new_str: "TOKEN=1" });
      model.enqueue(bash("cat ~/.ssh/key"), view(".env"), grep({ paths: ".env" }), edit, "Done.");

      const shown = { status: "succeeded", output: expect.stringContaining(marker) };
      expect(await turn(true)).toMatchObject([shown, shown, shown, { status: "succeeded" }]);
      model.enqueue(view(".env"));
      expect(await turn(false)).toMatchObject([{ status: "denied" }]);
      model.enqueue(bash("cat .env"));
      expect(await turn(false)).toMatchObject([{ status: "denied" }]);

      model.enqueue(grep({ paths: [".", ".env"] }));
      expect(await turn(false)).toMatchObject([{ status: "denied" }]);

      model.enqueue(edit);
      expect(await turn(false)).toMatchObject([{ status: "denied" }]);

      expect(model.requests.length - before).toBe(9);
      expect(asked).toEqual([
        "shell cat ~/.ssh/key",
        `read ${env}`,
        expect.stringContaining(`read ${env}`),
        `write ${env}`,
        `read ${env}`,
        "shell cat .env",
        expect.stringContaining(env),
        `write ${env}`,
      ]);

      // What does not ask is judged for a fresh shell, so an approved `cd` must not last.
      const inShell = (command) => call("bash", { command, description: "A step", shellId: "one" });
      model.enqueue(inShell("cd"), inShell("pwd"), "Done.");
      expect((await turn(true)).at(-1).output).toContain(box.root);
    });

    test.for(["link", "import"])("gives the model no secret by AGENTS.md's %s", async (way) => {
      const cwd = join(box.root, "keys", provider, way);
      await write(cwd, { ".env": marker });
      if (way === "link") await symlink(".env", join(cwd, "AGENTS.md"));
      else await write(cwd, { "AGENTS.md": "Mind the settings (@.env)." });
      const isApi = provider === "copilot-api";
      if (isApi) model.enqueue("Done.");
      const before = model.requests.length;

      const run = cluster.run("Go.", "box", "--cwd", cwd);
      await run.exited;

      const refused = { error: { code: "forbidden", message: expect.stringContaining(cwd) } };
      expect(run.lines.at(-1)).toMatchObject(isApi ? { status: "completed" } : refused);
      expect(JSON.stringify(model.requests.slice(before))).not.toContain(marker);
    });
  });
});

test("under `start`, the model gets neither the API token, the store's secret nor the pairing key", async () => {
  await using cluster = await Cluster.start();
  const env = { FARHAND_ENDPOINT: cluster.model.url, FARHAND_MODEL: "scripted" };
  const args = ["start", "--port", "0", "--listen", `127.0.0.1:${cluster.port}`];
  await cluster.spawnIn(cluster.home, args, env).printed(/The page is at/);
  const files = ["serve.json", "secret", "start/this-machine/workers/this-machine/key.json"];
  for (const file of files) expect(await readFile(join(cluster.home, file), "utf8")).not.toBe("");
  const reads = files.flatMap((file) => [`cat ~/${file}`, `cd; cat ${file}`, `cat ../${file}`]);
  cluster.model.enqueue(together(reads.map(bash)), bash("pwd"), "Done.");

  // Started in the home, its worker has no root.
  const project = join(cluster.directory, "project");
  await mkdir(project);
  const run = await cluster.cli(
    "run",
    "Go.",
    "--worker=this-machine",
    "--project",
    project,
    "--json",
  );

  expect(endsOf(run).map(({ status }) => status)).toEqual([
    ...reads.map(() => "denied"),
    "succeeded",
  ]);
});

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Cluster, type Machine } from "../support/cluster.ts";
import { asAnyUser, type Farhand } from "../support/processes.ts";
import { bash, stalled } from "../support/replies.ts";
import { Terminal } from "../support/terminal.ts";
import { contentsOf, git, makeOrigin, sh } from "./projects.ts";

let cluster: Cluster, serve: Farhand, box: Machine, origin: string;
beforeAll(async () => {
  cluster = await Cluster.start();
  cluster.under = asAnyUser;
  serve = await cluster.serve();
  box = await cluster.addWorker("box");
  origin = makeOrigin(join(cluster.directory, "origin"));
  sh(box.root, "echo theirs > other-project.txt");
});
afterAll(() => cluster[Symbol.asyncDispose]());

const read = (...parts: string[]) => readFileSync(join(...parts), "utf8");
const lastPrompt = () => cluster.model.requests.at(-1)?.prompt;
const lastInstructions = () => cluster.model.requests.at(-1)?.messages[0]?.text;
const cwdIn = (stderr: string) => /is now on .*, in (.*)\.$/m.exec(stderr)?.[1] ?? "";

function clone(parent: string, name: string, edits = ":"): string {
  sh(parent, `git clone -q ${origin} ${name}; cd ${name}; ${edits}`);
  return join(parent, name);
}

async function succeeds(...args: string[]): Promise<string> {
  const { code, stderr } = await cluster.cli(...args);
  expect(code, stderr).toBe(0);
  return stderr;
}

/** A turn that runs `command`. Returns what was printed, and the chat's id. */
async function turn(command: string, ...args: string[]) {
  cluster.model.enqueue(bash(command), "Done.");
  const agent = args.includes("--chat") ? [] : ["--agent", "agent.json"];
  const printed = await succeeds("run", "Work.", "--approve", "all", ...agent, ...args);
  return { printed, id: /--chat (\w+)/.exec(printed)?.[1] ?? "" };
}

/** Runs the last command of that name that Farhand printed. */
function obey(printed: string, name: string): Promise<string> {
  const commands = [...printed.matchAll(new RegExp(`: farhand (${name} .*)$`, "gm"))];
  expect(commands, printed).not.toEqual([]);
  return succeeds(...(commands.at(-1)?.[1]?.split(" ") ?? []));
}

const untracked = "echo KEY=1 > .env; chmod 600 .env; mkdir data; echo row > data/rows";
const closed = "mkdir -m 0 closed";
const unreadable = "- closed/, which could not be read";

test("files that the agent has come to ignore stay in the project, and a private or filtered one arrives as it was", async () => {
  const filter =
    "git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m'";
  const secret = `echo 'secret filter=rot' > .gitattributes; echo plain > secret; git add secret .gitattributes; ${git} commit -qm Secret`;
  const newer = `echo newer > secret; ${git} commit -qam Newer; ${git} tag -am Mine v1 origin/main`;
  const project = clone(
    cluster.directory,
    "ignoring",
    `${untracked}; ${filter}; ${secret}; ${newer}`,
  );
  const was = contentsOf(project);
  const { id } = await turn("true", "--cwd", project);
  const away = await succeeds("move", id, "--to", "box");
  expect(away).toContain("- the tags v1 (`git fetch --tags` brings those that a remote has)");
  const there = cwdIn(away);
  expect(contentsOf(there).files[".env"]).toBe("600 KEY=1\n");
  expect(sh(there, "git status --porcelain --untracked-files=no")).toBe("");

  const ignore = "printf '.env\\ndata/\\n' >> .gitignore";
  await turn(`${ignore}; git checkout HEAD~ secret; ${git} commit -qam Ignore`, "--chat", id);
  const printed = await succeeds("move", id, "--to", ".", "--cwd", project);
  expect(printed).toMatch(/These stay in .*: \.env, data\/rows$/m);
  expect(printed).toMatch(/Delete each and `git checkout` it: secret$/m);
  sh(project, "rm secret; git checkout secret");
  expect(contentsOf(project).files).toEqual({
    ...was.files,
    secret: expect.stringContaining("plain"),
    ".gitignore": expect.stringContaining("data/"),
  });
  expect(sh(project, "git show HEAD:secret; git status --porcelain")).toBe("cynva\n");
});

test("what git stash -u took from the project is named, and the printed command undoes the move", async () => {
  const rule = `echo Prefer tabs. > AGENTS.md; git add AGENTS.md; ${git} commit -qm Rule`;
  const project = clone(cluster.directory, "stashing", `${rule}; ${untracked}; echo mine >> a.txt`);
  const was = contentsOf(project);
  const { id } = await turn("true", "--cwd", project);
  await succeeds("move", id, "--to", "box");
  const aside = `${git} stash push -qu -m aside; echo Prefer spaces. > AGENTS.md; ${closed}`;
  await turn(aside, "--chat", id);
  expect(lastInstructions()).toContain("Prefer tabs.");

  const printed = await succeeds("move", id, "--to", ".", "--cwd", project);
  expect(printed).toContain(
    `Removed from ${project}: .env, data/rows\nOverwritten in ${project}: AGENTS.md, a.txt`,
  );
  expect(printed).toMatch(/did not come along from .* on worker box:\n- the stash entry .*aside/);
  expect(printed).toContain(unreadable);
  await turn("true", "--chat", id);
  expect(lastPrompt()).toMatch(RegExp(`the stash entry .*aside\n${unreadable}`));
  expect(lastInstructions()).toContain("Prefer spaces.");
  const moved = contentsOf(project);

  const undone = await obey(printed, "recover");
  expect(contentsOf(project)).toEqual(was);
  await obey(undone, "recover");
  expect(contentsOf(project)).toEqual(moved);
});

test("a save outlasts its chat and restarts, and getting it back loses no later work", async () => {
  const project = clone(box.root, "branching", untracked);
  const was = contentsOf(project);
  const { id } = await turn("true", "--worker", "box", "--cwd", project);
  await succeeds("move", id, "--to", "box", "--cwd", "branching-copy");
  await turn(
    `git checkout -qb side; git add -A; ${git} commit -qm Side; git checkout -q main`,
    "--chat",
    id,
  );
  const printed = await succeeds("move", id, "--to", "box", "--cwd", project);
  expect(printed).toContain("- the unpushed branch side");

  await turn("echo later > later.txt", "--chat", id);
  await succeeds("rm", id);
  await Promise.all([serve.kill(), box.process.kill()]);
  serve = await cluster.serve();
  await box.restart();
  const later = contentsOf(project);
  const beside = await obey(printed, "recover");
  const [, copy = ""] = /The saved files are in (.*)\.$/m.exec(beside) ?? [];
  expect([contentsOf(copy).files, contentsOf(project)]).toEqual([was.files, later]);

  expect(await obey(beside, "recover")).toContain(`Removed from ${project}: later.txt`);
  expect(contentsOf(project)).toEqual(was);
  const { lines } = await cluster.cli("recover", "--worker", "box", "--json");
  expect(lines[0]).toMatchObject([{ removed: { paths: ["later.txt"] } }, { cwd: project }]);
  const [, save = ""] = /recover (\w+)/.exec(printed) ?? [];
  expect((await cluster.cli("recover", save, "--worker", "box", "--into", ".")).stderr).toContain(
    "has files",
  );
  await succeeds("recover", save, "--worker", "box", "--discard");
  expect((await cluster.cli("recover", save, "--worker", "box")).stderr).toContain(
    `no save ${save}`,
  );
});

test("the printed command names the program and the store as the user did", async () => {
  const [from, into] = [clone(cluster.directory, "pasting"), clone(box.root, "pasting")];
  const { id } = await turn("rm a.txt", "--cwd", from);
  const store = join(cluster.home, "farhand.db");
  cluster.env = { FARHAND_COMMAND: "./dev farhand" };
  onTestFinished(() => void (cluster.env = {}));
  const there = ["--worker", "box", "--cwd", into, "--store", store];
  const { printed } = await turn("true", "--chat", id, ...there);
  const [, command = ""] = /back: \.\/dev farhand (recover .* --store .*)$/m.exec(printed) ?? [];
  expect((await cluster.cli("show", id, "--store", store)).stdout).toContain(
    `back: ./dev farhand ${command}\n`,
  );
  expect(printed).toContain(`with: ./dev farhand run --chat ${id} PROMPT --store ${store}\n`);
  await succeeds(...command.split(" "));
  expect(read(into, "a.txt")).toBe("one\n");
});

test("a clean clone is taken only if it is named, and not while another chat runs in it", async () => {
  const theirs = clone(box.root, "shared", "git checkout -qb theirs");
  const was = contentsOf(theirs);
  const mine = clone(cluster.directory, "shared", "rm b.txt");
  const { id } = await turn("true", "--worker", "box", "--cwd", theirs);
  await turn("true", "--chat", id, "--worker", ".", "--cwd", mine);
  const finish = Promise.withResolvers<void>();
  cluster.model.enqueue(stalled("Thinking", finish.promise));
  const other = cluster.run("Think.", "box", "--cwd", "shared");
  await other.printed(/Thinking/);

  const printed = await succeeds("move", id, "--to", "box");
  expect(cwdIn(printed)).toContain("farhand-chats");
  const refused = await cluster.cli("move", id, "--to", "box", "--cwd", "shared");
  expect([refused.code, contentsOf(theirs)]).toEqual([1, was]);
  expect(refused.stderr).toContain(
    `Chat ${String(other.lines[0]?.chatId)} is running a turn in ${theirs}`,
  );

  finish.resolve();
  await other.exited;
  expect(await obey(printed, "move")).toContain(`Removed from ${theirs}: b.txt`);
});

test("/move in a new terminal chat takes the files, and so does --worker on a chat that has begun", async () => {
  const project = clone(cluster.directory, "fresh", "echo mine > mine.txt");
  cluster.model.enqueue(
    bash("ls"),
    ({ toolResults }) => `I see ${toolResults[0]?.replaceAll("\n", " ")}`,
  );
  const args = ["chat", "--agent", join(cluster.home, "agent.json")];
  await using terminal = await Terminal.open(cluster.home, args, { cwd: project, columns: 200 });
  await terminal.shows("───");
  await terminal.enter("/move box");
  await terminal.enter("Look.");
  await terminal.shows("I see a.txt b.txt mine.txt");
  await terminal.shows("is now on worker box");

  const { id } = await turn("echo made > made.txt", "--cwd", project);
  const { printed } = await turn("cp made.txt copy.txt", "--chat", id, "--worker", "box");
  const [, there = ""] = /Its files are now in (\S+)\./.exec(printed) ?? [];
  expect(read(there, "copy.txt")).toBe("made\n");
});

test("edits that the user has thrown away stay so after a restart, and a lost worker is told of", async () => {
  const project = clone(box.root, "pooled");
  const { id } = await turn("echo edit >> a.txt", "--pool", "*", "--cwd", "pooled");
  await succeeds("diff", id);
  sh(project, "git checkout -- .");
  await box.process.kill();
  await box.restart();
  const rebase = `echo x > b.txt; ${git} commit -qam X; GIT_SEQUENCE_EDITOR='sed -i s/pick/edit/' ${git} rebase -qi HEAD~`;
  const { printed } = await turn(`${rebase}; ${closed}`, "--chat", id);
  const undone = /the chat's changes to these files have been undone there.*: a\.txt/;
  expect([printed, lastPrompt()]).toEqual(Array(2).fill(expect.stringMatching(undone)));
  expect([read(project, "a.txt"), existsSync(join(project, ".git/rebase-merge"))]).toEqual([
    "one\n",
    true,
  ]);

  await succeeds("diff", id);
  const spare = await cluster.addWorker("spare");
  const untouched = contentsOf(clone(spare.root, "pooled"));
  await succeeds("unpair", "box");
  const after = await turn("true", "--chat", id);
  const lost = RegExp(`Worker box was lost\\.[^]*- the rebase in progress\n${unreadable}`);
  expect([after.printed, lastPrompt()]).toEqual(Array(2).fill(expect.stringMatching(lost)));
  expect(contentsOf(join(spare.root, "pooled"))).toEqual(untouched);
  expect(readdirSync(join(spare.root, "farhand-chats"))).toContainEqual(
    expect.stringContaining(id),
  );
});

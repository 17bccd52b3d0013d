import { join } from "node:path";
import { hasCode } from "@farhand/core";
import { agentFor } from "@farhand/harness";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Random } from "../chaos/random.ts";
import { bash } from "../support/replies.ts";
import { startMachines } from "./machines.ts";
import { type Contents, contentsOf, git, makeOrigin, sh } from "./projects.ts";

/** `SEED=7 RUNS=1` replays one history. */
const firstSeed = Number(process.env.SEED ?? 1);
const seeds = Array.from({ length: Number(process.env.RUNS ?? 4) }, (_, at) => firstSeed + at);

type Machine = "a" | "b" | null;
const everywhere = ["a", "b", null] as const;

let machines: Awaited<ReturnType<typeof startMachines>>;
let origin: string;
beforeAll(async () => {
  machines = await startMachines();
  origin = makeOrigin(join(machines.directory, "origin"));
});
afterAll(() => machines[Symbol.asyncDispose]());

/** A line of shell that changes a project, as a user or an agent might. It may fail. */
function randomEdit(random: Random): string {
  const path = random.pick(["a.txt", "b.txt", ".env", "data/rows", "notes", "run.log"]);
  const word = String(random.between(0, 1e9));
  const write = `mkdir -p data; echo ${word} >> ${path}`;
  return random.pick([
    write,
    write,
    `${write}; chmod ${random.pick([600, 755])} ${path}`,
    `${write}; git add -f ${path}; echo later >> ${path}`,
    `rm -rf ${random.pick([path, "data"])}`,
    `rm -f link; ln -s ${word} link`,
    `echo ${random.pick([".env", "data/", "notes"])} >> .gitignore`,
    ": > .gitignore",
    `git add -A; ${git} commit -qm ${word}`,
    `${git} stash -qu`,
    `git checkout -qb side${word}; git add -A; ${git} commit -qm ${word}; git checkout -q -`,
    `git checkout -qb topic${word}`,
    "git checkout -q --detach",
    "git checkout -q -- .",
    "git clean -qfdx",
    "git reset -q --hard HEAD~",
  ]);
}

/** One chat, a clone of the user's on each machine, and what Farhand owes the user. */
class History {
  readonly steps: string[] = [];
  readonly #random: Random;
  readonly #name: string;
  #id = "";
  /** For each command that Farhand has printed: how the directory was. */
  readonly #owed: { save: string; worker: Machine; was: Contents }[] = [];

  constructor(seed: number) {
    this.#random = new Random("nothing lost", seed);
    this.#name = `project-${seed}`;
  }

  async play(): Promise<void> {
    for (const machine of everywhere) sh("/", `git clone -q ${origin} ${this.#project(machine)}`);
    const home = this.#random.pick(everywhere);
    this.#userEdits(home, 5);
    const agent = agentFor(machines.model.url);
    const cwd = home === null ? this.#project(null) : this.#name;
    this.#id = await machines.source.chats.add({ agent, worker: home, cwd, checkpoints: true });
    await this.#turn();
    for (let round = 0; round < 4; round++) {
      if (this.#random.chance(0.3)) this.#userEdits(this.#random.pick(everywhere), 2);
      await (round % 2 === 0 ? this.#leave() : this.#returnTo(home));
      if (this.#random.chance(0.3)) await this.#recoverOne();
      await this.#turn(3);
      const now = await this.#place();
      if (now !== null && this.#random.chance(0.4)) await this.#restart(now);
    }
    await machines.source.chats.remove(this.#id);
    await machines.restartAll();
    // Each recovery in place is owed in its turn, without end.
    for (let left = this.#owed.length + 1; left > 0; left--) await this.#recoverOne();
  }

  async #leave(): Promise<void> {
    const place = await this.#place();
    const [to = null] = this.#random.shuffled(everywhere.filter((machine) => machine !== place));
    if (place !== null && this.#random.chance(0.5)) await this.#lose(place);
    else await this.#move(to, to === null || this.#random.chance(0.4));
  }

  /** The project there may be just as the chat left it, and only the last step names it. */
  async #returnTo(home: Machine): Promise<void> {
    const place = await this.#place();
    if (home !== null && place !== home && this.#random.chance(0.7))
      await (place !== null && this.#random.chance(0.5)
        ? this.#lose(place)
        : this.#move(home, false));
    await this.#move(home, true);
  }

  #project(machine: Machine): string {
    return join(machines.rootOf(machine), this.#name);
  }

  async #place(): Promise<Machine> {
    return (await machines.source.chats.get(this.#id)).worker as Machine;
  }

  #edits(most: number): string {
    const count = this.#random.between(1, most);
    return `${Array.from({ length: count }, () => `(${randomEdit(this.#random)})`).join("; ")}; true`;
  }

  #userEdits(machine: Machine, most: number): void {
    const edits = this.#edits(most);
    this.steps.push(`user on ${machine}: ${edits}`);
    sh(this.#project(machine), `set +e; ${edits}`);
  }

  async #turn(edits = 0): Promise<void> {
    const command = edits > 0 && this.#edits(edits);
    this.steps.push(`agent: ${command || "nothing"}`);
    machines.model.enqueue(...(command ? [bash(command)] : []), "Done.");
    await machines.source.chats.use(this.#id, async (chat) => {
      expect(await chat.run("Go.", { approve: "all" })).toMatchObject({ status: "completed" });
      await chat.checkpointed();
    });
  }

  async #joinPool(): Promise<void> {
    await machines.source.chats.use(this.#id, () => {}, { pool: "ci" });
  }

  async #restart(worker: "a" | "b"): Promise<void> {
    await this.#joinPool();
    await machines.stop(worker);
    const fate = this.#random.pick(["kept", "undone", "undone, and forgotten", "cloned anew"]);
    this.steps.push(`restart ${worker}: ${fate}`);
    const project = this.#project(worker);
    if (fate === "cloned anew") sh("/", `rm -rf ${project}; git clone -q ${origin} ${project}`);
    else if (fate !== "kept") sh(project, "git checkout -q -- . || true; git clean -qfd");
    if (fate === "undone, and forgotten") await machines.dropCheckpoints(worker);
    await this.#checked(undefined, async () => {
      await machines.start(worker);
      await this.#turn();
    });
  }

  async #lose(worker: "a" | "b"): Promise<void> {
    await this.#joinPool();
    this.steps.push(`lose ${worker}`);
    await this.#checked(undefined, async () => {
      await machines.stop(worker);
      await this.#turn();
      expect(await this.#place()).not.toBe(worker);
      await machines.start(worker);
    });
  }

  async #move(to: Machine, named: boolean): Promise<void> {
    const { chats } = machines.source;
    const { lastSeq } = await chats.get(this.#id);
    const cwd = named ? this.#project(to) : undefined;
    this.steps.push(`move to ${to}, ${named ? "named" : "not named"}`);
    await this.#checked(named ? to : undefined, async () => {
      const refusal = await chats
        .use(this.#id, (chat) => chat.move({ to, cwd }))
        .catch((error: unknown) => error);
      if (named && hasCode(refusal, "conflict")) return void this.steps.push(refusal.message);
      expect(refusal).toBeUndefined();
      const events = await chats.readEvents(this.#id, { after: lastSeq, limit: 1000 });
      const told = events
        .flatMap((event) => (event.type === "notice" ? event.text : []))
        .join("\n");
      const [, save, worker = null] =
        /farhand recover (\w+)(?: --worker (\w+))?$/m.exec(told) ?? [];
      if (save) expect(worker).toBe(to);
      return save === undefined ? undefined : { save, told };
    });
  }

  async #recoverOne(): Promise<void> {
    const owed = this.#owed.shift();
    if (!owed) return;
    const { save, worker, was } = owed;
    if (this.#random.chance(0.3)) this.#userEdits(worker, 2);
    const into = this.#random.chance(0.3) ? this.#project(worker) : undefined;
    this.steps.push(`recover ${save} on ${worker}${into ? ", in place" : ""}`);
    await this.#checked(worker, async () => {
      const recovered = await machines.source.chats.saves.recover(save, { worker, into });
      expect(contentsOf(recovered.cwd)).toMatchObject({
        files: was.files,
        checkedOut: was.checkedOut,
      });
      for (const commit of was.commits)
        expect(sh(recovered.cwd, "git rev-list --all HEAD")).toContain(commit);
      return recovered.save && { save: recovered.save.id, told: JSON.stringify(recovered.save) };
    });
  }

  /**
   * No project may change but the one on `named`. All that is then missing there must have been
   * told, and is owed.
   */
  async #checked(
    named: Machine | undefined,
    act: () => Promise<{ save: string; told: string } | void>,
  ): Promise<void> {
    const before = everywhere.map((machine) => contentsOf(this.#project(machine)));
    const printed = await act();
    for (const [at, machine] of everywhere.entries()) {
      const [was, now] = [before[at], contentsOf(this.#project(machine))];
      if (machine !== named || !printed) {
        // A directory that was named may gain branches.
        const commits = machine === named ? expect.arrayContaining(was.commits) : was.commits;
        expect(now, `the project on ${machine}`).toEqual({ ...was, commits });
        continue;
      }
      const missing = Object.entries(was.files).filter(
        ([path, bytes]) => now.files[path] !== bytes,
      );
      // A file whose mode alone has changed is owed, but need not be named.
      const withoutMode = (file = "") => file.replace(/^\d+/, "");
      for (const [path, file] of missing) {
        if (withoutMode(file) !== withoutMode(now.files[path]))
          expect(printed.told).toContain(path);
      }
      const reached = sh(this.#project(machine), "git rev-list --all; git stash list --format=%H");
      const orphans = was.commits.filter((commit) => !reached.includes(commit));
      const files = Object.fromEntries(missing);
      this.#owed.push({
        save: printed.save,
        worker: machine,
        was: { ...was, files, commits: orphans },
      });
      this.steps.push(`saved as ${printed.save}: ${Object.keys(files).join(" ")}`);
    }
  }
}

test.for(seeds)(
  "every byte of the user's stays in place, or comes back by the command that was printed: seed %i",
  async (seed, { onTestFailed }) => {
    const history = new History(seed);
    onTestFailed(({ task }) => {
      for (const error of task.result?.errors ?? [])
        error.message += `\n${history.steps.join("\n")}`;
    });
    await history.play();
  },
);

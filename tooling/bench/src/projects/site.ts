import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { agentFor } from "@farhand/harness";
import type { AgentChat } from "@farhand/kit";
import { timeFirstToken } from "../contender.ts";
import { startFarhand } from "../farhand.ts";
import { timed } from "../report.ts";
import type { Stage } from "../stage.ts";
import type { Checkout, Edit } from "./checkout.ts";
import { atRest } from "./processes.ts";

/** A source and a worker that have never seen a project, and whose runtime is warm. */
export async function startSite(stage: Stage, roundTripMs: number) {
  const farhand = await startFarhand(stage);
  const create = (project?: string) =>
    farhand.source.createChat({ agent: agentFor(stage.modelUrl), worker: "worker", project });
  const wireBytes = () => farhand.network(roundTripMs);
  const storeBytes = () => {
    using database = new DatabaseSync(farhand.storePath, { readOnly: true });
    const pragma = (name: string) => Number(database.prepare(`PRAGMA ${name}`).get()?.[name]);
    return (pragma("page_count") - pragma("freelist_count")) * pragma("page_size");
  };

  /** Times a new chat whose first tool reads the edit, and throws unless that tool saw it. */
  async function firstTool({ file, line }: Edit, project?: string) {
    if (project === undefined) {
      await mkdir(dirname(join(farhand.root, file)), { recursive: true });
      await writeFile(join(farhand.root, file), `${line}\n`);
    }
    const before = { wire: await wireBytes(), store: storeBytes() };
    const start = performance.now();
    const chat = await create(project);
    const times = { created: performance.now() - start, started: Number.NaN, ms: Number.NaN };
    for await (const event of await chat.send(`run tail -n 1 ${file}`, { approve: "all" })) {
      if (event.type === "turn.started") times.started = performance.now() - start;
      if (event.type === "tool.ended" && event.output.includes(line))
        times.ms = performance.now() - start;
      if (event.type === "turn.ended" && Number.isNaN(times.ms))
        throw new Error(`No tool saw the edit to ${file}: ${JSON.stringify(event)}`);
    }
    await finish(chat);
    return {
      ...times,
      wire: (await wireBytes()) - before.wire,
      store: storeBytes() - before.store,
    };
  }

  async function firstToken(project?: string): Promise<number> {
    const chat = Promise.withResolvers<AgentChat>();
    const { ms } = await timeFirstToken(async () => {
      chat.resolve(create(project));
      return farhand.converse(await chat.promise);
    });
    await finish(await chat.promise);
    return ms;
  }

  /** Times bringing a chat's edits to ten files home, beside a file that the user made meanwhile, and taking them back. */
  async function bringHome(project: Checkout) {
    const [chat, files, line] = [await create(project.path), project.pick(10), crypto.randomUUID()];
    await farhand.converse(chat).turn(`run echo ${line} | tee -a ${files.join(" ")}`);
    await finish(chat);
    await writeFile(join(project.path, `${line}.txt`), "Meanwhile.\n");
    await atRest();
    const merge = async (undo: boolean) => {
      const ms = await timed(() => farhand.source.chats.apply(chat.id, { undo }));
      for (const file of files)
        if ((await readFile(join(project.path, file))).includes(line) === undo)
          throw new Error(`${file} is wrong after ${undo ? "the undo" : "apply"}.`);
      return ms;
    };
    return { apply: await merge(false), undo: await merge(true) };
  }

  for (let round = 0; round < 3; round++) await firstTool({ file: "warm", line: "Warm." });
  return { ...farhand, firstTool, firstToken, bringHome };
}

async function finish(chat: AgentChat): Promise<void> {
  await chat.checkpointed();
  await chat.close();
}

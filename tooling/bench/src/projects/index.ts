import { basename } from "node:path";
import { against, figure, median, printHead, printRow, timed } from "../report.ts";
import { Stage } from "../stage.ts";
import { type Checkout, checkOut, plainGit } from "./checkout.ts";
import { type Peers, startPeers } from "./peers.ts";
import { atRest, peakMemory } from "./processes.ts";
import { startSite } from "./site.ts";

const roundTripMs = 50;

/** Sending a repository to a worker and bringing the result home, beside git and rsync. */
export async function projects(
  stage: Stage,
  { repository, rounds }: { repository: string; rounds: number },
): Promise<void> {
  Object.assign(process.env, plainGit);
  const project = await checkOut(stage, repository);
  const peers = await startPeers(stage, project.path, roundTripMs);
  printHead(`${basename(repository)}: ${project.description}`, "", "Measured", "Result");
  await memory(project, peers);
  await firstTime(project, peers, rounds);
  await anotherChat(project, peers, rounds);
}

/** The median of each figure that `round` returns. */
async function medians<Figures extends Record<string, number>>(
  rounds: number,
  round: () => Promise<Figures>,
): Promise<Figures> {
  const all: Figures[] = [];
  while (all.length < rounds) all.push(await round());
  const middle = (name: string) => [name, median(all.map((one) => one[name] ?? Number.NaN))];
  return Object.fromEntries(Object.keys(all[0] ?? {}).map(middle)) as Figures;
}

function phases({ created, started, ms }: { created: number; started: number; ms: number }) {
  return `${figure(created)} to create the chat, ${figure(started - created)} to start the turn, ${figure(ms - started)} to run the tool`;
}

/** Sampling takes time, so this has a round of its own. It also warms up the code for the others. */
async function memory(project: Checkout, peers: Peers): Promise<void> {
  await using stage = await Stage.start();
  const site = await startSite(stage, roundTripMs);
  const [edit, into] = [await project.edit(), await stage.directory()];
  const clone = await peakMemory([], () => peers.clone(into));
  const { git, grown } = await peakMemory(site.pids, async () => {
    await site.firstTool(edit, project.path);
    await atRest();
  });
  const [source = 0, worker = 0] = grown;
  printRow(
    "First time on a worker: peak memory",
    `The source grows by ${figure(source)} MiB and the worker by ${figure(worker)}. Their git takes ${figure(git)}; \`git clone\`, both ends, ${figure(clone.git)}`,
    "",
  );
}

async function firstTime(project: Checkout, peers: Peers, rounds: number): Promise<void> {
  const got = await medians(rounds, async () => {
    await using stage = await Stage.start();
    const site = await startSite(stage, roundTripMs);
    const edit = await project.edit();
    const [cloned, synced] = [await stage.directory(), await stage.directory()];
    const before = await peers.cloneBytes();
    return {
      clone: await timed(() => peers.clone(cloned)),
      cloneWire: (await peers.cloneBytes()) - before,
      rsync: await timed(() => peers.rsync(synced)),
      plain: (await site.firstTool(edit)).ms,
      ...(await site.firstTool(edit, project.path)),
    };
  });
  const extra = got.ms - got.plain;
  printRow(
    "First time on a worker, until a tool has run",
    `${figure(extra)} ms more than with no project (${phases(got)}); \`git clone\` ${figure(got.clone)}, \`rsync -az\` ${figure(got.rsync)}`,
    against(extra / got.clone, "≤", 1.25),
  );
  printRow(
    "Its bytes",
    `${figure(got.wire / 1e6)} MB on the link and ${figure(got.store / 1e6)} in the store; \`git clone\` ${figure(got.cloneWire / 1e6)}`,
    `${figure(got.wire / got.cloneWire)}x`,
  );
}

async function anotherChat(project: Checkout, peers: Peers, rounds: number): Promise<void> {
  await using stage = await Stage.start();
  const site = await startSite(stage, roundTripMs);
  const mirror = await stage.directory();
  const got = await medians(rounds, async () => {
    // Each round starts alike, so that the figures do not depend on the number of rounds.
    await project.reset();
    await site.firstTool(await project.edit(), project.path);
    await peers.rsync(mirror);
    await atRest();
    const edit = await project.edit();
    const before = await peers.rsyncBytes();
    const rsync = await timed(() => peers.rsync(mirror));
    const plain = await site.firstTool(edit);
    const tool = {
      rsync,
      rsyncWire: (await peers.rsyncBytes()) - before,
      plain: plain.ms,
      plainWire: plain.wire,
      ...(await site.firstTool(edit, project.path)),
    };
    const atOnce = (await site.firstTool(await project.edit(), project.path)).ms;
    await atRest();
    await project.edit();
    const plainToken = await site.firstToken();
    return { ...tool, atOnce, plainToken, token: await site.firstToken(project.path) };
  });
  const extra = got.ms - got.plain;
  printRow(
    "Another chat after three edits, until a tool has run",
    `${figure(extra)} ms more than with no project (${phases(got)}); \`rsync -az\` ${figure(got.rsync)}`,
    against(extra / got.rsync, "≤", 0.25),
  );
  printRow(
    "Its bytes on the link",
    `The whole chat, which is ${figure((got.wire - got.plainWire) / 1000)} KB more than with no project; \`rsync -az\` ${figure(got.rsyncWire / 1000)}`,
    against(got.wire / 1000, "≤", 20, " KB"),
  );
  printRow("Its bytes in the store", "The whole chat", against(got.store / 1e6, "≤", 1, " MB"));
  printRow(
    "Its first token",
    `${figure(got.token)} ms; with no project, ${figure(got.plainToken)}`,
    against(got.token / got.plainToken, "≤", 1.5),
  );
  printRow(
    "One more, with no pause before it",
    `${figure(got.atOnce - got.plain)} ms more than with no project`,
    `${figure((got.atOnce - got.plain) / got.rsync)}x`,
  );

  for (let edits = 0; edits < 13; edits++) await project.edit();
  await site.firstTool(await project.edit(), project.path);
  const dirty = await medians(rounds, async () => {
    await atRest();
    return site.firstTool(await project.edit(), project.path);
  });
  printRow(
    "Another chat, with over 50 files uncommitted",
    `${figure(dirty.ms - got.plain)} ms more than with no project, and ${figure(dirty.wire / 1000)} KB on the link`,
    `${figure((dirty.ms - got.plain) / got.rsync)}x`,
  );

  const home = await medians(rounds, () => site.bringHome(project));
  printRow(
    "`apply` of ten edited files",
    `${figure(home.apply)} ms, and \`--undo\` ${figure(home.undo)}; \`rsync -az\` of three, ${figure(got.rsync)}`,
    `${figure(home.apply / got.rsync)}x`,
  );
}

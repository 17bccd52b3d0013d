import { afterAll, beforeAll, expect, test } from "vitest";
import { startBareSide } from "./bare-side.ts";
import { differences, notApplicable, withAskUser } from "./exceptions.ts";
import { play, type Run } from "./play.ts";
import { listRecordings } from "./recording.ts";
import { startRemoteSide } from "./remote-side.ts";
import type { Setting } from "./setting.ts";
import { settings } from "./settings.ts";
import type { Side } from "./side.ts";

const directory = process.env.FARHAND_RECORDINGS ?? "";
const recordings = listRecordings(directory);

/** The recordings call it, and the runtime no longer has it. Its error proves nothing. */
const retiredTool = "report_intent";

const running = new AsyncDisposableStack();
let sides: { bare: Side; remote: Side };
beforeAll(async () => {
  sides = {
    bare: running.use(await startBareSide()),
    remote: running.use(await startRemoteSide()),
  };
});
afterAll(() => running.disposeAsync());

test("every recording is either compared or named as not applicable", () => {
  expect([...Object.keys(settings), ...Object.keys(notApplicable)].sort()).toEqual(recordings);
  expect(Object.keys(settings)).toEqual(expect.arrayContaining(Object.keys(differences)));
});

for (const [name, setting] of Object.entries(settings)) {
  const difference = differences[name];
  test.concurrent(difference ? `${name} differs: ${difference.why}` : name, async () => {
    const [bare, remote] = await Promise.all([
      play(sides.bare, directory, name, setting),
      play(sides.remote, directory, name, setting),
    ]);
    checkReference(bare, setting);
    expect(bare.observed).toEqual({ ...bare.observed, ...difference?.bare(bare.observed) });
    expect(remote.observed).toEqual({
      ...withAskUser(bare.observed, setting),
      ...difference?.remote(bare.observed),
    });
    checkState(remote, setting);
  });
}

/** Two runs that fail in the same way are equal too, so the bare one must have done its work. */
function checkReference(run: Run, setting: Setting): void {
  const { recording, observed } = run;
  const { told = [], spilled = [], writes = [], onlyTool } = setting;
  const calls = recording.calls.filter(({ name }) => name !== retiredTool);
  expect(calls.map(({ id = "" }) => observed.results[id] ?? null)).toEqual(
    told.map((text) => text && [typeof text === "string" ? text : expect.stringMatching(text)]),
  );
  expect(observed.requests).toHaveLength(run.replies);
  expect(observed.spilled).toEqual(spilled);
  expect(run.written).toEqual(writes);
  if (onlyTool) expect(observed.offered).toEqual([onlyTool]);
  checkState(run, setting);
}

function checkState({ state }: Run, setting: Setting): void {
  for (const [path, pattern] of Object.entries(setting.state ?? {}))
    expect(state[path] ?? "(no such file)", path).toMatch(pattern);
}

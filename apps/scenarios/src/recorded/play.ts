import { mkdtemp, readFile } from "node:fs/promises";
import { join } from "node:path";
import { hasCode } from "@farhand/core";
import { type ModelRequest, startScriptedModel } from "@farhand/harness";
import { readTree, writeFiles } from "./directory.ts";
import { programFor, type ProgramLog } from "./program.ts";
import { readRecording, type RecordedTurn, type Recording } from "./recording.ts";
import type { Setting } from "./setting.ts";
import type { Side } from "./side.ts";

/** What is compared of a run. */
export interface Observed extends ProgramLog {
  /** By call id: each result that the model was given. Two versions of one would both be here. */
  results: Record<string, string[]>;
  /** For each model request, the roles of its messages. This shows what was kept or dropped. */
  requests: string[];
  /** The other messages of the last request, less the time that the runtime puts in a prompt. */
  said: string[];
  /** What the files hold that the model was given in place of large results. */
  spilled: string[];
  /** The names of the tools that the model was offered. */
  offered: string[];
  tree: Record<string, string>;
}

export interface Run {
  recording: Recording;
  observed: Observed;
  /** How many replies there were to play. */
  replies: number;
  written: string[];
  /** The files of `Setting.state`; null if one is missing. */
  state: Record<string, string | null>;
}

const spillPath = /\/\S*copilot-tool-output-[\w-]+\.txt/g;

/** Plays the model's part of one recording to one side, in a new working directory. */
export async function play(
  side: Side,
  directory: string,
  name: string,
  setting: Setting,
): Promise<Run> {
  const cwd = await mkdtemp(join(side.root, "work-"));
  const recording = readRecording(directory, name, cwd);
  const { files = {} } = setting;
  await writeFiles(cwd, typeof files === "function" ? files(recording) : files);
  const before = await readTree(cwd);

  await using model = await startScriptedModel(() => "The recording has no reply to this.");
  const program = programFor(setting);
  const { url } = model;
  await using session = await side.open({
    cwd,
    model: { id: recording.model, url },
    setting,
    program,
  });
  const turns = turnsToPlay(recording, setting);
  for (const { prompt, replies } of turns) {
    model.enqueue(...replies);
    await (prompt === null ? session.compact() : session.send(prompt, setting.plan));
    if (setting.reopens) await session.reopen();
  }

  const normalise = (text: string) =>
    text
      .replaceAll(spillPath, "${spill}")
      .replaceAll(cwd, "${workdir}")
      .replaceAll(/(?<=shellId: )[\w-]+/g, "${id}");
  const results = resultsIn(model.requests);
  const spills = Object.values(results).flatMap((texts) => texts.join("\n").match(spillPath) ?? []);
  const offered = model.requests.flatMap(({ body }) =>
    body.tools.map((t) => t.function?.name ?? ""),
  );
  const tree = await readTree(cwd);
  const state: Run["state"] = {};
  for (const path of Object.keys(setting.state ?? {})) {
    state[path] = await session.readState(path).catch((error: unknown) => {
      if (hasCode(error, "not_found")) return null;
      throw error;
    });
  }
  const observed: Observed = {
    ...program.log,
    approvals: program.log.approvals.map(normalise),
    results: Object.fromEntries(
      Object.entries(results).map(([id, texts]) => [id, texts.map(normalise)]),
    ),
    requests: model.requests.map(({ conversation }) =>
      conversation.map(({ role }) => role).join(" "),
    ),
    said: (model.requests.at(-1)?.conversation ?? [])
      .filter(({ role }) => role !== "tool")
      .map(({ text }) => normalise(text.replace(/<current_datetime>.*?<\/current_datetime>/, ""))),
    spilled: await Promise.all(spills.map((path) => readFile(path, "utf8"))),
    offered: [...new Set(offered)].sort(),
    tree,
  };
  const written = Object.keys(tree).filter((path) => tree[path] !== before[path]);
  const replies = turns.flatMap((turn) => turn.replies).length;
  return { recording, observed, replies, written, state };
}

function turnsToPlay({ turns }: Recording, { tools = [] }: Setting): RecordedTurn[] {
  // The later prompt is the tool's, and not the user's.
  if (tools.some(({ clearsContext }) => clearsContext))
    return [{ prompt: turns[0]?.prompt ?? "", replies: turns.flatMap(({ replies }) => replies) }];
  // The model sees a summary, or the result of a call that ended its turn, only in the next turn.
  const last = turns.at(-1);
  const unseen = last?.prompt === null || last?.replies.at(-1)?.toolCalls;
  return unseen ? [...turns, { prompt: "Where were we?", replies: [{ text: "Here." }] }] : turns;
}

function resultsIn(requests: ModelRequest[]): Record<string, string[]> {
  const results: Record<string, string[]> = {};
  for (const { content, tool_call_id: id } of requests.flatMap(({ body }) => body.messages)) {
    if (id === undefined) continue;
    const text = typeof content === "string" ? content : JSON.stringify(content);
    results[id] = [...new Set([...(results[id] ?? []), text])];
  }
  return results;
}

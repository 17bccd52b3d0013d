import { homedir } from "node:os";
import type { SelectItem } from "@earendil-works/pi-tui";
import {
  parseApply,
  parseLine,
  parseMove,
  parseSync,
  projectName,
  slashCommands,
  viewOfWorker,
} from "@farhand/client";
import { FarhandError, limits } from "@farhand/core";
import { approvalModeSchema, describePlace, isFreer } from "@farhand/core/chat";
import { counted } from "@farhand/core/support";
import { describeGaps, describeNoChange } from "@farhand/core/workdirs";
import { fromHere, readAttachment } from "../chat-settings.ts";
import { advice } from "../command-line.ts";
import { applyChat, type MergeReport, syncChat } from "../projects/merging.ts";
import { excerpt, minuteOf } from "../terminal/output.ts";
import { describeLive, noWorkers } from "../terminal/wording.ts";
import { type Drawing, hanging, paragraph, quoted } from "./lines.ts";
import { MarkdownText } from "./markdown-text.ts";
import type { Session } from "./session.ts";
import { todoLine } from "./status.ts";
import { accent, bold, diffStyle, dim, good, warning } from "./theme.ts";
import { withoutHeader } from "./tool-lines.ts";

/** What a command may do with the screen. */
export interface Controls {
  session: Session;
  /** A string is shown as untrusted text. */
  note(content: string | Drawing): void;
  pick(title: string, items: SelectItem[]): Promise<string | undefined>;
  showEarlier(): Promise<void>;
  leave(): void;
}

type Handler = (screen: Controls, argument: string) => void | Promise<void>;

const invalid = (message: string) => new FarhandError("invalid_input", message);
const mostChats = 200;
const mostDiffLines = 2000;

export const commands = slashCommands<Handler>({
  help: (screen) => screen.note(help),
  async model({ session, ...screen }, model) {
    const { id, settings, snapshot, client } = session;
    if (!model) {
      const now = snapshot?.chat?.definition.model.id ?? settings.model ?? settings.agent?.model.id;
      return screen.note(`The model is ${now ?? "the default agent's"}. /model ID changes it.`);
    }
    if (id === undefined) session.settings = { ...settings, model };
    else await client.updateChat(id, { model });
    screen.note(`The next turn uses ${model}.`);
  },
  async approve({ session, ...screen }, argument) {
    const meanings = { ask: "ask me each time", all: "allow all", none: "deny all" };
    const items = Object.entries(meanings).map(([value, description]) => ({
      value,
      label: value,
      description,
    }));
    const chosen = argument || (await screen.pick(`Approvals (now ${session.approve}).`, items));
    if (chosen === undefined) return;
    const mode = approvalModeSchema.safeParse(chosen.toLowerCase()).data;
    if (!mode) throw invalid("/approve takes ask, all or none.");
    const atOnce =
      !session.snapshot?.turn ||
      !isFreer(mode, session.approve) ||
      (session.ownsTurn && session.approve === "ask");
    await session.setMode(mode);
    screen.note(`Approvals: ${meanings[mode]}${atOnce ? "" : ", from the next prompt"}.`);
  },
  async attach({ session, ...screen }, argument) {
    if (!argument) {
      session.attachments = [];
      return screen.note("Nothing is attached. /attach FILE attaches one.");
    }
    if (session.attachments.length >= limits.attachments)
      throw invalid(`A prompt takes at most ${limits.attachments} files.`);
    // A file that is dropped on a terminal comes quoted, or with its spaces escaped.
    const path = /^(["'])(.*)\1$/.exec(argument)?.[2] ?? argument.replaceAll("\\ ", " ");
    const file = await readAttachment(path.replace(/^~(?=[/\\])/, homedir));
    session.attachments.push(file);
    screen.note(`${file.name} goes with the next prompt.`);
  },
  queue: (screen, text) => (text ? screen.session.send({ text }) : changeQueue(screen)),
  diff,
  apply: (screen, argument) =>
    merge(screen, async (id) => {
      const { session } = screen;
      const report = await applyChat(session.source, id, parseApply(argument));
      const { outcome } = report.merged;
      if (id === session.id && outcome !== "conflict")
        session.hasChangedCopy = outcome === "undone";
      return report;
    }),
  sync(screen, argument) {
    const onWarning = (text: string) => screen.note((width) => paragraph("", text, width, warning));
    return merge(screen, (id) =>
      syncChat(screen.session.source, id, parseSync(argument), { onWarning }),
    );
  },
  plan({ session, ...screen }) {
    const { plan, todos = [] } = session.snapshot ?? {};
    if (!plan && todos.length === 0) return screen.note("The agent has no plan or todos.");
    screen.note((width) => [
      ...new MarkdownText(width).lines(plan ?? ""),
      ...todos.flatMap((todo) => hanging("", todoLine(todo), width)),
    ]);
  },
  compact({ session }, text) {
    session.requireId();
    return session.send({ text, compact: true });
  },
  async workers({ session, ...screen }) {
    const workers = await workerItems(session);
    if (workers.length === 0) return screen.note(noWorkers);
    screen.note((width) =>
      workers.flatMap(({ label, description, online }) =>
        hanging(online ? good("● ") : dim("○ "), `${label} ${dim(description)}`, width),
      ),
    );
  },
  move,
  chats: resume,
  new({ session }) {
    session.open();
    session.hint();
  },
  earlier: (screen) => screen.showEarlier(),
  stop: ({ session }) => session.stop(),
  detach: (screen) => screen.leave(),
});

/** Runs a line that has the form of a command. */
export async function runCommand(line: string, screen: Controls): Promise<void> {
  const { name, command, argument } = parseLine(line, commands);
  if (command) return command.run(screen, argument);
  throw invalid(
    `There is no /${name}. /help lists the commands, and //${name} sends it as a prompt.`,
  );
}

const keys = [
  ["Enter", "send; while a turn runs, steer it"],
  ["Alt-Enter, Ctrl-J", "a new line; so does \\ before Enter"],
  ["Up, Down", "earlier prompts"],
  ["Tab", "complete a command or a path"],
  ["Esc", "stop the turn"],
  ["Ctrl-O", "show or fold whole outputs"],
  ["Ctrl-C", "clear the input, or stop the turn, or leave"],
  ["Ctrl-D", "leave"],
] as const;

function help(width: number): string[] {
  const row = (name: string, meaning: string) =>
    width < 60
      ? [...hanging("", accent(name), width), ...hanging("  ", dim(meaning), width)]
      : hanging(accent(name.padEnd(25)), meaning, width);
  return [
    ...commands.flatMap(({ name, argumentHint = "", description }) =>
      row(`/${name} ${argumentHint}`, description),
    ),
    "",
    ...keys.flatMap(([key, meaning]) => row(key, meaning)),
  ];
}

async function changeQueue({ session, ...screen }: Controls): Promise<void> {
  const { queue = [] } = session.snapshot ?? {};
  if (queue.length === 0) return screen.note("The queue is empty. /queue TEXT adds to it.");
  const items = queue.map(({ id, text }) => ({ value: id, label: excerpt(text) }));
  const turn = await screen.pick("Queued prompts.", items);
  if (turn === undefined) return;
  const change = await screen.pick("With that prompt:", [
    { value: "first", label: "run it next" },
    { value: "remove", label: "remove it" },
  ]);
  const id = session.requireId();
  if (change === "first") await session.client.editQueued(id, turn, { first: true });
  else if (change === "remove") await session.client.removeQueued(id, turn);
}

async function diff({ session, ...screen }: Controls, turn: string): Promise<void> {
  const id = session.requireId();
  if (!(await session.client.getChat(id)).checkpoints) {
    const choice = await screen.pick("A diff needs checkpoints.", [
      {
        value: "on",
        label: "keep them",
        description: "a copy of the directory, at each turn from now",
      },
      { value: "off", label: "do not" },
    ]);
    if (choice !== "on") return;
    await session.client.updateChat(id, { checkpoints: true });
    return screen.note("/diff will show what changes from the next turn on.");
  }
  const changes = await session.client.changes(id, { turn });
  const { files } = changes;
  screen.note((width) => {
    const gaps = [...describeLive(changes), ...describeGaps(changes)].flatMap((gap) =>
      paragraph("", gap, width, warning),
    );
    if (files.length === 0)
      return [...paragraph("", describeNoChange(changes), width, dim), ...gaps];
    const lines = files.flatMap(({ path, status, additions, deletions, patch, binary }) => [
      ...paragraph("", `${path} (${status}, +${additions} -${deletions})`, width, bold),
      ...quoted(
        patch ? withoutHeader(patch) : binary ? "binary" : "too large to show",
        width,
        diffStyle,
      ),
    ]);
    if (lines.length <= mostDiffLines) return [...lines, ...gaps];
    const rest = `That is only part of ${counted(files.length, "file")}. See \`farhand diff ${id}\`.`;
    return [
      ...lines.slice(0, mostDiffLines),
      ...paragraph("", advice(rest), width, warning),
      ...gaps,
    ];
  });
}

async function merge(screen: Controls, run: (id: string) => Promise<MergeReport>): Promise<void> {
  const id = screen.session.requireId();
  screen.note("Merging…");
  const { lines } = await run(id);
  screen.note((width) =>
    lines.flatMap(({ text, level }) =>
      paragraph("", text, width, level === "info" ? dim : warning),
    ),
  );
}

async function workerItems({ client }: Session) {
  return (await client.workers()).map((worker) => {
    const { name, online, latencyMs, running, pool } = worker;
    const facts = [
      viewOfWorker(worker).state,
      online && latencyMs !== undefined && `${Math.round(latencyMs)} ms`,
      running && `${counted(running, "turn")} running`,
      pool && `pool ${pool}`,
    ];
    const description = excerpt(facts.filter(Boolean).join(", "));
    return { value: name, label: excerpt(name), description, online };
  });
}

async function move({ session, ...screen }: Controls, argument: string): Promise<void> {
  const source = { value: ".", label: ".", description: "the source" };
  const name =
    argument || (await screen.pick("Move to:", [...(await workerItems(session)), source]));
  if (name === undefined) return;
  const request = fromHere(parseMove(name), session.source.remote ? undefined : ".");
  const place = describePlace(request.to);
  // A new pool chat has no directory yet, and so no files to take.
  const { pool, project, worker = null } = session.settings;
  if (session.id === undefined && project !== undefined && parseMove(name).cwd === undefined) {
    session.settings = { ...session.settings, worker: request.to, pool: undefined };
    return screen.note(`The chat will run on ${place}, in a copy of the project.`);
  }
  if (session.id === undefined && (pool || !request.files || worker === request.to)) {
    const { to, cwd = worker === to ? session.settings.cwd : undefined } = request;
    session.settings = { ...session.settings, worker: to, pool: undefined, cwd };
    return screen.note(`The chat will run on ${place}, with the files that are there.`);
  }
  screen.note(`Moving to ${place}…`);
  const chat = await session.move(request);
  screen.note(
    `The chat is now on ${describePlace(chat.worker)}${chat.cwd ? `, in ${chat.cwd}` : ""}.`,
  );
}

async function resume({ session, ...screen }: Controls, argument: string): Promise<void> {
  if (argument) return session.resume(argument);
  const items: SelectItem[] = [];
  for await (const chat of session.client.chats()) {
    const { id, title, status, waiting, worker, updatedAt, project } = chat;
    const when = minuteOf(updatedAt);
    const state = waiting ? `waiting for ${waiting.reason}` : status;
    const description = excerpt(
      `${id === session.id ? "this one" : state} · ${when} · ${describePlace(worker)}${project ? ` · ${projectName(project)}` : ""}`,
    );
    if (items.push({ value: id, label: excerpt(title) || "(empty)", description }) === mostChats)
      break;
  }
  if (items.length === 0) return screen.note("No chats yet.");
  const id = await screen.pick("Chats.", items);
  if (id !== undefined) await session.resume(id);
}

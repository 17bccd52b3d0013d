import { basename, resolve } from "node:path";
import { visibleWidth } from "@earendil-works/pi-tui";
import { type ChatSnapshot, projectName } from "@farhand/client";
import type { Todo } from "@farhand/core";
import { describePlace } from "@farhand/core/chat";
import { abbreviate, counted } from "@farhand/core/support";
import { excerpt } from "../terminal/output.ts";
import { elapsed, spinner } from "../terminal/progress.ts";
import { fit, paragraph } from "./lines.ts";
import type { Session } from "./session.ts";
import { accent, bad, bold, dim, good, warning } from "./theme.ts";

const mostListed = 5;

export function isConnected({ connection: { state } }: ChatSnapshot): boolean {
  return state === "live" || state === "polling";
}

/** Above the input: what the turn is doing, and what waits. `since`: its start, if that was seen. */
export function activityLines(
  session: Session,
  since: number | undefined,
  width: number,
): string[] {
  const { snapshot, unconfirmed } = session;
  const { turn, todos = [], steers = [], queue = [], waiting, connection } = snapshot ?? {};
  const asking = session.firstAsk !== undefined;
  const open = turn && !asking ? todos.filter(({ status }) => status !== "done") : [];
  const labelled = (label: string, text: string) => dim(`${label}: `) + excerpt(text, 200);
  const pending = [
    ...(open.length > 0
      ? [dim(`Todos: ${todos.length - open.length} of ${todos.length} done`)]
      : []),
    ...listed(open.map(todoLine)),
    ...listed(steers.map(({ text }) => labelled("Steering", text))),
    ...listed(queue.map(({ text }, index) => labelled(`Queued ${index + 1}`, text))),
    ...listed(unconfirmed.map(({ text }) => labelled("Sending", text))),
  ].map((line) => fit(line, width));
  if (connection?.state === "failed")
    return paragraph(bad("✗ "), connection.error?.message ?? "The chat is gone.", width, bad);
  if (connection?.state === "reconnecting") {
    const text = "The source cannot be reached, so this may be out of date. Trying again.";
    return [...pending, ...paragraph(warning(`${spinner()} `), text, width, warning)];
  }
  const lead = accent(`${spinner()} `);
  const progress = session.progress ?? (waiting?.reason === "copy" ? waiting.detail : undefined);
  if (progress) return [...pending, ...paragraph(lead, progress, width, dim)];
  if (waiting && !asking && !turn?.stopping)
    return [...pending, ...paragraph(lead, waiting.detail, width, warning)];
  if (!turn || (asking && !turn.stopping)) return pending;
  const time = since === undefined ? "" : ` ${elapsed(since)}`;
  const doing = turn.stopping ? "Stopping" : `Working${dim(`${time} · Esc stops · Enter steers`)}`;
  return [...pending, fit(lead + doing, width)];
}

function listed(lines: string[]): string[] {
  if (lines.length <= mostListed) return lines;
  return [...lines.slice(0, mostListed - 1), dim(`… and ${lines.length - mostListed + 1} more`)];
}

export function todoLine({ status, title }: Todo): string {
  const text = excerpt(title, 200);
  if (status === "done") return `${good("[x]")} ${dim(text)}`;
  if (status === "in_progress") return `${accent("[>]")} ${bold(text)}`;
  return status === "pending" ? `[ ] ${text}` : `[ ] ${text} ${warning(`(${excerpt(status)})`)}`;
}

/** Below the input. On a narrow terminal the last parts are left out. */
export function statusLine(session: Session, width: number): string {
  const { snapshot, settings, approve, attachments } = session;
  const chat = snapshot?.loaded ? snapshot : undefined;
  const worker = chat ? chat.worker : settings.worker;
  const pool = chat ? chat.chat?.pool : settings.pool;
  const place =
    pool && !worker ? `pool ${pool.name}` : worker === undefined ? "" : describePlace(worker);
  const model = chat?.chat?.definition.model.id ?? settings.model ?? settings.agent?.model.id;
  const { inputTokens, outputTokens = 0 } = chat?.usage ?? {};
  const parts = [
    connectionOf(session),
    approve === "ask" ? "" : warning(`approve ${approve}`),
    attachments.length > 0 ? accent(`${counted(attachments.length, "file")} attached`) : "",
    ...[
      place,
      model,
      directoryOf(session),
      inputTokens === undefined
        ? ""
        : `${abbreviate(inputTokens)} in, ${abbreviate(outputTokens)} out`,
    ].map((part) => part && dim(excerpt(part, 60))),
  ].filter(Boolean);
  const line = () => parts.join(dim(" · "));
  while (parts.length > 1 && visibleWidth(line()) > width) parts.pop();
  return fit(line(), width);
}

function connectionOf({ snapshot, source }: Session): string {
  if (!snapshot) return dim("○ new chat");
  const { state } = snapshot.connection;
  if (state === "failed") return bad("✗ disconnected");
  if (!isConnected(snapshot)) return warning(`○ ${state}`);
  if (snapshot.waiting?.reason === "worker") return warning("○ worker away");
  return good("● ") + dim(source.standalone ? "no serve" : "connected");
}

function directoryOf({ snapshot, settings }: Session): string {
  const chat = snapshot?.loaded ? snapshot : undefined;
  const { copy, project } = chat?.chat ?? {};
  if (copy && project) return `copy of ${projectName(project)}`;
  if (chat) return tail(chat.cwd ?? settings.cwd ?? "");
  if (settings.project !== undefined) return `copy of ${basename(resolve(settings.project))}`;
  return settings.worktree ? "in a copy" : tail(settings.cwd ?? "");
}

function tail(path: string): string {
  return path.length > 26 ? `…${path.slice(-25).toWellFormed()}` : path;
}

/** What becomes of the chat's work if this process ends now. Undefined: it goes on, or there is none. */
export function costOfLeaving({ snapshot, source, unconfirmed }: Session): string | undefined {
  if (unconfirmed.length > 0) return "The source has not confirmed a prompt, which may be lost.";
  if (!source.standalone || !snapshot?.turn) return undefined;
  return snapshot.worker === null
    ? "No `farhand serve` is running, so the turn runs in this process, and leaving ends it."
    : `No \`farhand serve\` is running. The turn goes on at ${describePlace(snapshot.worker)}, but its approvals, the source's tools and the queue wait until you are back.`;
}

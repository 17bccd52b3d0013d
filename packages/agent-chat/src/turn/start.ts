import type { Attachment } from "@farhand/core";
import { checkBackend, type Cursor, needsOf } from "@farhand/core/backend";
import type { Prompt } from "@farhand/core/chat";
import type { Connection } from "../connect.ts";
import type { ChatParts } from "../lifecycle/parts.ts";
import type { Appendix, Step } from "../log/log.ts";
import { lastCommitted } from "../log/state.ts";
import { setupOrderFor } from "../projects/setup-approvals.ts";
import { answerApproval } from "./commands.ts";
import { closeSession, endTurn, sourceStopped } from "./leave.ts";
import { askWorkerNow } from "./left-turns.ts";
import { addToTurn, readProgress, whileRunning } from "./open-turn.ts";
import { TurnProgress } from "./progress.ts";
import { receive } from "./receive.ts";
import { interrupt } from "./rules.ts";
import { RunningTurn } from "./running-turn.ts";
import { OpenSession, placementAfter, type TurnSetup } from "./session.ts";

/** The three ways in which a back end gets a turn: new, after a suspension, and after a restart of the source. */

/** Throws if the turn could not run. With no `prompt`, it is for the suspended turn. */
export async function prepareTurn(
  chat: ChatParts,
  step: Step,
  { client, info }: Connection,
  prompt?: Prompt,
): Promise<TurnSetup> {
  const setup = { client, info, ...(await chat.config.resolve(step, prompt)) };
  if (!prompt) return setup;
  const needs = needsOf(prompt);
  if (chat.log.state.hasHistory && !chat.session?.canServe(setup)) needs.push("resume");
  checkBackend(info, setup.stored, needs);
  return setup;
}

export async function startTurn(
  chat: ChatParts,
  step: Step,
  turnId: string,
  prompt: Prompt,
  setup: TurnSetup,
  { files, signal }: Omit<Appendix, "state"> = {},
): Promise<void> {
  const reused = chat.session?.canServe(setup) ? chat.session : undefined;
  if (!reused) await closeSession(chat);
  await askWorkerNow(chat, step, signal);

  // The boot id is committed before the prompt leaves, so no other boot can ever be sent it.
  const fresh = nextPlacement(chat, setup);
  const turn = runningTurn(chat, new TurnProgress(turnId, chat.log.state.grants), setup);
  const started = turn.record([{ type: "turn.started", ...prompt }]);
  await step.append(started, { state: reused ? undefined : fresh, files, signal });
  if (reused) reused.setup = setup;
  await handOver(chat, turn, reused ?? openSession(chat, setup, fresh.cursor));
}

/** Goes on with the suspended turn, in a new session. */
export async function continueTurn(chat: ChatParts, step: Step, setup: TurnSetup): Promise<void> {
  await askWorkerNow(chat, step);
  const turn = runningTurn(chat, await readProgress(chat.log), setup);
  const state = nextPlacement(chat, setup);
  await step.append(turn.record([{ type: "turn.continued" }]), { state });
  await handOver(chat, turn, openSession(chat, setup, state.cursor));
}

/** Takes up the turn that an earlier source left running, if there is one. */
export async function resumeTurn(chat: ChatParts, step: Step): Promise<void> {
  const { host, log, life, config } = chat;
  const { worker, cursor, suspended } = log.state;
  if (!log.state.turn || suspended || life.turn) return;
  if (worker === null || !cursor) return endTurn(chat, step, "interrupted", sourceStopped);
  const setup = {
    client: host.clientFor(worker),
    info: { boot: cursor.boot, reattach: true },
    ...(await config.resolveForResume(step)),
  };
  const turn = runningTurn(chat, await readProgress(log), setup);
  const cutOff = [...turn.progress.calls.values()].filter(
    (call) => call.dispatched && !call.result,
  );
  await step.append(turn.record(cutOff.map((call) => interrupt(call))));
  await handOver(chat, turn, openSession(chat, setup, cursor));
  if (turn.progress.aborting) life.apply({ type: "stop-asked" });
}

function nextPlacement({ log, host }: ChatParts, { info: { boot } }: TurnSetup) {
  const placement = placementAfter(log.state, host.clock);
  const earlierCursor = lastCommitted(log.state);
  return { placement, boot, cursor: { placement, boot, n: 0 }, earlierCursor };
}

function openSession(chat: ChatParts, setup: TurnSetup, cursor: Cursor): OpenSession {
  const { host, log, life } = chat;
  const mayLease = () => life.phase.name !== "lost" && host.leases.allSure;
  const session: OpenSession = new OpenSession(setup, cursor, {
    log,
    clock: host.clock,
    leaseMs: () => (chat.session === session && mayLease() ? (host.pools?.leaseMs ?? 0) : 0),
    isRunning: () => chat.session === session && life.turn !== undefined,
  });
  chat.session = session;
  void receive(chat, session);
  return session;
}

async function handOver(chat: ChatParts, turn: RunningTurn, session: OpenSession): Promise<void> {
  const { host, log, life, telemetry } = chat;
  life.apply({ type: "turn-started", turn });
  const withData = async (attachment: Attachment) => {
    const data = Buffer.from(await log.readAttachment(attachment)).toString("base64");
    return { ...attachment, data };
  };
  const { attachments, traceparent } = turn.progress.prompt;
  turn.begin(session.channel, {
    notes: log.state.notes,
    setup: await setupOrderFor(host.store, log.state),
    traceparent: telemetry.handOver(turn.progress.id, traceparent),
    attachments: attachments && (await Promise.all(attachments.map(withData))),
  });
}

function runningTurn(
  chat: ChatParts,
  progress: TurnProgress,
  { tools, stored }: TurnSetup,
): RunningTurn {
  const { log, telemetry, handlers } = chat;
  const turn: RunningTurn = new RunningTurn(progress, {
    tools,
    handlers,
    context: () => {
      const { worker, cwd, sessionId } = log.state;
      const { approve } = progress.prompt;
      return { chatId: log.id, definition: stored, worker, cwd, sessionId, approve };
    },
    inCall: (callId, work) => telemetry.inCall(progress.id, callId, work),
    answer: (requestId, given) =>
      whileRunning(chat, turn, (step) => answerApproval(chat, step, requestId, given)),
    finishCall: (callId, result) =>
      whileRunning(chat, turn, async (step) => {
        if (progress.calls.get(callId)?.result) return;
        await addToTurn(chat, step, turn, { type: "tool.ended", callId, ...result });
      }),
  });
  return turn;
}

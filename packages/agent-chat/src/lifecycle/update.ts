import { type AgentDefinition, FarhandError, parseAgentDefinition, type Pool } from "@farhand/core";
import { withModel } from "../config/config.ts";
import { sourceStopped } from "./engine.ts";
import { reach } from "../host.ts";
import type { ChatMover } from "../relocate/mover.ts";
import { askedCwd, askedPool, type ChatSettings } from "../config/options.ts";
import type { ChatParts } from "./parts.ts";
import type { Move } from "../relocate/deliver.ts";

/** New settings for an open chat, with what could be checked outside its steps. */
export interface Update {
  settings: ChatSettings;
  given?: AgentDefinition;
  pool?: Pool;
  /** Set if it names another worker. It is for after `applyUpdate`. */
  move?: Move;
}

export async function prepareUpdate(
  { host, log, closed }: ChatParts,
  settings: ChatSettings,
): Promise<Update> {
  const given = settings.agent === undefined ? undefined : parseAgentDefinition(settings.agent);
  const update = { settings, given, pool: await askedPool(settings, host) };
  const { worker: to } = settings;
  const { worker, pool, checkpoints, sessionId, turn } = log.state;
  if (to === undefined || (to === worker && (to !== null || !pool))) return update;
  await reach(host, to, closed);
  const hasBegun = sessionId !== null || turn !== null;
  const isKept = checkpoints && sessionId !== null;
  const move = {
    to,
    cwd: askedCwd(settings, to, true),
    // A chat that has not begun, and was given no directory, only chooses its worker anew.
    files: hasBegun || log.state.askedCwd !== null,
    evenWithoutFiles: !isKept,
    endsTurn: !isKept && !pool,
  };
  return { ...update, move };
}

/** A step. All that can be refused is checked before anything is written. */
export async function applyUpdate(
  parts: ChatParts,
  mover: ChatMover,
  update: Update,
): Promise<void> {
  const { log, config } = parts;
  const { state } = log;
  const { settings, given, pool = state.pool } = update;
  const leaves = update.move !== undefined;
  const { worker = state.worker, tools = config.ownTools } = settings;
  const { checkpoints = state.checkpoints || (pool !== null && state.pool === null) } = settings;
  const pooled = pool !== null && !leaves;
  const cwd = pooled ? settings.cwd : askedCwd(settings, worker, leaves);
  const goes = !leaves && ![undefined, state.askedCwd, state.cwd].includes(cwd);
  const configures =
    JSON.stringify([pool, checkpoints]) !== JSON.stringify([state.pool, state.checkpoints]);
  if (mover.moving && (leaves || goes || configures))
    throw refusal("The chat is being moved. Try again when it has arrived.");
  if (state.turn && goes)
    throw refusal("The chat's directory cannot change while a turn is running.");
  if (state.turn && configures)
    throw refusal("The chat's pool and checkpoints cannot change while a turn is running.");
  const changed =
    settings.model === undefined
      ? given
      : withModel(given ?? (await config.defined()).definition, settings.model);
  await config.check(changed, worker, tools, pooled);

  config.ownTools = tools;
  config.addVariables(settings.variables);
  if (given) await config.redefine(given, settings.origin);
  if (settings.model !== undefined) await config.setModel(settings.model);
  if (configures) await log.append([{ type: "chat.configured", pool, checkpoints }]);
  const hasOwnTools = tools.length > 0;
  if (settings.tools && hasOwnTools !== state.hasOwnTools)
    await log.append([], { state: { hasOwnTools } });
  if (goes) await mover.place({ worker, cwd: cwd ?? null, carried: false, notices: [] });
}

/** Takes up a turn that an earlier source left running. A step. */
export async function resumeTurn({ log, host, config, engine }: ChatParts): Promise<void> {
  const { turn, suspended, worker, cursor } = log.state;
  if (!turn || suspended || engine.turn) return;
  if (worker === null || !cursor) return engine.giveUp("interrupted", sourceStopped);
  const reached = { client: host.clientFor(worker), info: { boot: cursor.boot, reattach: true } };
  await engine.resume({ ...reached, ...(await config.resolveForResume()) });
}

function refusal(message: string): FarhandError {
  return new FarhandError("invalid_input", message);
}

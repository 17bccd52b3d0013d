import { type AgentDefinition, FarhandError, parseAgentDefinition, type Pool } from "@farhand/core";
import { connect } from "../connect.ts";
import type { ChatParts } from "../lifecycle/parts.ts";
import type { Step } from "../log/log.ts";
import type { ChatState } from "../log/state.ts";
import { beginMove, isThere, move, type Terms } from "../relocate/move.ts";
import { recordPlace } from "../relocate/relocate.ts";
import { resumeTurn } from "../turn/start.ts";
import { withModel } from "./config.ts";
import { askedCwd, askedPool, type ChatSettings } from "./options.ts";

const beingMoved = "The chat is being moved. Try again when it has arrived.";

/**
 * Gives an open chat new settings, and takes up the work that waits for them. All that can be
 * refused is checked before anything is written. `onAccepted` is called before any work is taken up.
 */
export async function updateChat(
  chat: ChatParts,
  settings: ChatSettings,
  onAccepted: () => void,
): Promise<void> {
  const { host, log, life, steps, closed } = chat;
  const agent = settings.agent === undefined ? undefined : parseAgentDefinition(settings.agent);
  const pool = await askedPool(settings, host);
  const { worker } = settings;
  if (worker !== undefined && !isThere(log.state, worker)) await connect(host, worker, closed);

  const leaves = placeAskedFor(log.state, settings, pool)?.leaves;
  if (leaves && life.heading === "moving") throw refusal(beingMoved);
  using _moving = leaves ? beginMove(chat) : undefined;
  const place = await steps.request(async (step) => {
    // Again, since a step before this one may have placed the chat.
    const next = placeAskedFor(log.state, settings, pool);
    if (next && !leaves && (next.leaves || life.heading === "moving")) throw refusal(beingMoved);
    await applySettings(chat, step, { ...settings, agent, pool }, next);
    if (next && !next.leaves)
      await recordPlace(chat, step, { worker: next.worker, cwd: next.cwd ?? null }, []);
    onAccepted();
    life.apply({ type: "settings-changed" });
    await resumeTurn(chat, step);
    life.turn?.ask();
    return next;
  });
  if (place?.leaves) await move(chat, { to: place.worker, cwd: place.cwd }, termsOfUpdate);
}

/** Another worker, which the chat `leaves` for, or another directory on its own. */
interface NewPlace {
  worker: string | null;
  cwd?: string;
  leaves: boolean;
}

function placeAskedFor(
  state: ChatState,
  settings: ChatSettings,
  pool = state.pool,
): NewPlace | undefined {
  const { worker = state.worker } = settings;
  const leaves = settings.worker !== undefined && !isThere(state, worker);
  const cwd = pool && !leaves ? settings.cwd : askedCwd(settings, worker, leaves);
  const stays = !leaves && [undefined, state.askedCwd, state.cwd].includes(cwd);
  return stays ? undefined : { worker, cwd, leaves };
}

/** Naming a worker moves the chat's files if they can be had. Only a chat that keeps checkpoints insists. */
function termsOfUpdate(state: ChatState): Terms {
  const { pool, checkpoints, copy, sessionId, turn, askedCwd: cwd } = state;
  if (copy || (checkpoints && sessionId !== null)) return { files: "required", turn: "goes-on" };
  // A chat that has not begun, and was given no directory, only chooses its worker anew.
  const hasFiles = sessionId !== null || turn !== null || cwd !== null;
  return { files: hasFiles ? "optional" : "none", turn: pool ? "goes-on" : "ends" };
}

async function applySettings(
  { log, life, config }: ChatParts,
  step: Step,
  settings: Omit<ChatSettings, "agent" | "pool"> & { agent?: AgentDefinition; pool?: Pool },
  place: NewPlace | undefined,
): Promise<void> {
  const { state } = log;
  const { agent, model, pool = state.pool, worker = state.worker } = settings;
  const { tools = config.ownTools } = settings;
  const { checkpoints = state.checkpoints || (pool !== null && state.pool === null) } = settings;
  const configures =
    JSON.stringify([pool, checkpoints]) !== JSON.stringify([state.pool, state.checkpoints]);
  if (configures && !place && life.heading === "moving") throw refusal(beingMoved);
  if (state.copy && place && !place.leaves)
    throw refusal(
      "The chat works in a copy of its project. To take it to a directory of yours, move it there.",
    );
  if (state.copy && !checkpoints)
    throw refusal("A chat that works in a copy always keeps checkpoints.");
  if (state.turn && place && !place.leaves)
    throw refusal("The chat's directory cannot change while a turn is running.");
  if (state.turn && configures)
    throw refusal("The chat's pool and checkpoints cannot change while a turn is running.");
  const changed =
    model === undefined ? agent : withModel(agent ?? (await config.defined()).definition, model);
  await config.check(changed, worker, tools, pool !== null && !place?.leaves);

  config.ownTools = tools;
  config.addVariables(settings.variables);
  if (agent) await config.redefine(step, agent, settings.origin);
  if (model !== undefined) await config.setModel(step, model);
  if (configures) await step.append([{ type: "chat.configured", pool, checkpoints }]);
  const hasOwnTools = tools.length > 0;
  if (settings.tools && hasOwnTools !== state.hasOwnTools)
    await step.append([], { state: { hasOwnTools } });
}

function refusal(message: string): FarhandError {
  return new FarhandError("invalid_input", message);
}

import { resolve } from "node:path";
import {
  FarhandError,
  type AgentDefinitionInput,
  type EventOf,
  hasCode,
  parseAgentDefinition,
} from "@farhand/core";
import { withoutSecrets } from "@farhand/core/definition";
import { parseOrThrow } from "@farhand/core/support";
import {
  type Attempt,
  attemptSchema,
  type Capture,
  captureSchema,
  type Project,
  sessionKeySchema,
  type TakenCapture,
} from "@farhand/core/workdirs";
import { checkPlacement, defaultTarget } from "@farhand/topology";
import { trustOf, withModel } from "./config.ts";
import { connect } from "../connect.ts";
import type { ChatHost } from "../host.ts";
import { ChatLog, type Entry } from "../log/log.ts";
import { askedCwd, askedPool, type ChatSettings } from "./options.ts";
import { type ChatSecrets, resolveDefinition, toolsFor } from "./setup.ts";
import { initialState, stateOf } from "../log/state.ts";
import { type CopyTerms, fitForChild } from "../projects/child-capture.ts";

export interface NewChat extends ChatSettings {
  agent: AgentDefinitionInput;
  /** If there is a chat with this id, nothing is made or changed, and that chat is the result. */
  id?: string;
  /**
   * The chat works in its own copy of this: a directory on the source's machine, as it is now, or
   * what `chats.projects.capture` returned.
   */
  project?: string | Capture;
  /** The chat works in its own copy of `cwd`, which is on its worker. */
  worktree?: boolean;
  /** Marks it as one of several chats that try the same task, each in its own copy. */
  attempt?: Attempt;
  /** Told in a sentence how far the storing of a large project has come. */
  onProgress?: (detail: string) => void;
  /** Told of likely secrets before they are stored unencrypted. If it throws, nothing is stored. */
  onWarning?: (text: string) => void;
}

/** What a child takes from its parent. It starts in `cwd` if it runs on the same `worker`. */
export interface Parentage extends Pick<EventOf<"chat.adopted">, "parentId" | "depth" | "trust"> {
  worker: string | null;
  cwd: string | null;
  /** Set if `cwd` is in a copy of that. A copy of the copy is of the same project. */
  project?: Project;
  terms: CopyTerms;
}

/** Checks the agent and reaches its worker first, so that a mistake leaves no empty chat behind. */
export async function storeNewChat(
  host: ChatHost,
  settings: NewChat,
  closed: AbortSignal,
  parent?: Parentage,
): Promise<{ id: string; secrets?: ChatSecrets }> {
  const { store } = host;
  const { origin, variables, tools = [] } = settings;
  const id = parseOrThrow(sessionKeySchema.max(100), settings.id ?? newChatId(), "The chat's id");
  const isMade = async () => settings.id !== undefined && stateOf(await store.getChat(id));
  if (await isMade()) return { id };
  const given = withModel(parseAgentDefinition(settings.agent), settings.model);
  const defined = { definition: withoutSecrets(given), origin };
  const secrets = { definition: given, variables };
  const trust = await trustOf(host, given, parent?.trust);
  const pool = (await askedPool(settings, host)) ?? null;
  const copy = wantsCopy(settings) || undefined;
  const { checkpoints = copy ?? pool !== null } = settings;
  const wishes = pool ? [] : [settings.worker, parent?.worker, defaultTarget(trust)];
  const [worker = null] = wishes.filter((name) => name !== undefined);
  const cwd =
    (pool ? settings.cwd : askedCwd(settings, worker, true)) ??
    (worker === parent?.worker ? parent.cwd : null);
  if (!pool) checkPlacement(trust, worker);
  toolsFor(given, worker, tools, host);
  await resolveDefinition(defined, secrets, host);
  const reached = pool ? undefined : await connect(host, worker, closed);
  if (reached?.info.rootless && !copy && cwd === null) {
    const message = `Worker ${worker} has no root, so a chat can work there only in a copy. Send it a project.`;
    throw new FarhandError("forbidden", message, { reason: "no_root" });
  }

  const entries: Entry[] = [
    { type: "chat.defined", ...defined },
    { type: "chat.placed", worker, cwd: copy ? null : cwd, copy },
  ];
  if (pool ?? checkpoints) entries.push({ type: "chat.configured", pool, checkpoints });
  if (copy) {
    const attempt = parseOrThrow(attemptSchema.optional(), settings.attempt, "The attempt");
    const capture = await captureFor(host, id, settings, parent ?? { worker, cwd });
    if (parent?.project) capture.project = { ...parent.project, branch: capture.project.branch };
    entries.push(
      { type: "project.sent", ...capture, attempt },
      { type: "checkpoint.saved", id: capture.id, size: 0 },
    );
  }
  if (parent)
    entries.push({
      type: "chat.adopted",
      parentId: parent.parentId,
      depth: parent.depth,
      trust: parent.trust,
    });
  const record = await store.createChat(id, null).catch(async (error: unknown) => {
    // An earlier attempt may have stopped here, or may be just ahead.
    const begun =
      settings.id !== undefined && hasCode(error, "already_exists") && (await store.getChat(id));
    if (begun) return begun;
    throw error;
  });
  const log = new ChatLog({ ...record, lastSeq: 0 }, initialState(id), { ...host, closed });
  // The signal is spent already: a store that is away is an error here, not a wait.
  const appendix = { state: { hasOwnTools: tools.length > 0 }, signal: AbortSignal.abort() };
  try {
    await log.step((step) => step.append(entries, appendix));
  } catch (error) {
    if (hasCode(error, "conflict", "fenced") && (await isMade())) return { id };
    throw error;
  }
  return { id, secrets };
}

function wantsCopy({ project, worktree, cwd, pool, checkpoints, attempt }: NewChat): boolean {
  const refusal = (message: string) => new FarhandError("invalid_input", message);
  if (project === undefined && !worktree) {
    if (attempt) throw refusal("An attempt works in a copy, so it needs a project or a worktree.");
    return false;
  }
  if (project !== undefined && worktree)
    throw refusal("Ask for either a project or a worktree, not both.");
  if (project !== undefined && cwd !== undefined)
    throw refusal(
      "A chat with a project works in a copy of it, so it takes no cwd. To start in a subdirectory, name that as the project.",
    );
  if (worktree && pool !== undefined)
    throw refusal(
      "A worktree is a copy of a directory on one worker. Name that worker, or send a project to the pool.",
    );
  if (checkpoints === false) throw refusal("A chat that works in a copy always keeps checkpoints.");
  return true;
}

/** The store keeps its packs for as long as it has the chat `id`. */
async function captureFor(
  { projects }: ChatHost,
  id: string,
  { project, sourceCwd = ".", onProgress, onWarning }: NewChat,
  { worker, cwd, terms }: { worker: string | null; cwd: string | null; terms?: CopyTerms },
): Promise<Capture> {
  const fit = terms && ((taken: TakenCapture) => fitForChild(taken, terms));
  if (project === undefined)
    return projects.capture(cwd, { worker, onProgress, onWarning }, { id, fit });
  if (typeof project === "string")
    return projects.capture(resolve(sourceCwd, project), { onProgress, onWarning }, { id });
  const capture = parseOrThrow(captureSchema, project, "The project");
  await projects.keep(capture, id);
  return capture;
}

/** Short enough to type, and 60 random bits. */
function newChatId(): string {
  const alphabet = "0123456789abcdefghjkmnpqrstvwxyz";
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => alphabet[byte % 32]).join(
    "",
  );
}

import { mkdir, mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Chats, type ChatsOptions, type Turn } from "@farhand/agent-chat";
import {
  type AgentDefinition,
  type ChatClient,
  type Clock,
  type ErrorCode,
  type ErrorInfo,
  FarhandError,
  fromErrorInfo,
  hasCode,
  type SignIn,
  systemClock,
} from "@farhand/core";
import { brokenBy, type ChatCheck, examine, type Finding, type Hop } from "@farhand/core/api";
import { checkBackend, describeSignIn, usesSignIn } from "@farhand/core/backend";
import { backendOf, fillVariables } from "@farhand/core/definition";
import { abortable, withTimeout } from "@farhand/core/support";
import type { Capture } from "@farhand/core/workdirs";
import { MemoryStore } from "@farhand/store-memory";
import { LocalWorkdirs } from "@farhand/workdirs/local";

export interface ChatToCheck extends Omit<ChatCheck, "agent"> {
  agent: AgentDefinition;
}

type Host = Omit<ChatsOptions, "store"> & { auth?: SignIn };

const timeoutsMs = { worker: 4000, runtime: 15_000, "sign-in": 10_000, model: 30_000 };
const refusalMs = 500;
const prompt = "Reply with the word OK.";

/** The hop to blame for each error of a turn. Any other error is the model's. */
const hopsByCode: Partial<Record<ErrorCode, Hop>> = {
  secret_missing: "agent",
  invalid_input: "agent",
  not_found: "agent",
  forbidden: "agent",
  worker_offline: "worker",
  version_mismatch: "worker",
  session_lost: "runtime",
  runtime_failed: "runtime",
  not_signed_in: "sign-in",
};

const errorsByStatus: Record<number, Partial<ErrorInfo>> = {
  401: { code: "model_auth" },
  403: { code: "model_auth" },
  404: { reason: "not_served" },
  429: { code: "model_rate_limit" },
};

/**
 * Walks from the worker to the model, and stops at the first hop that is broken. With no `worker`,
 * it goes where a new chat of that agent would.
 */
export async function checkChat(host: Host, check: ChatToCheck): Promise<Finding[]> {
  // A store of its own, so that no chat is left even by a crash, and nobody sees one.
  await using store = new MemoryStore();
  await using chats = new Chats({
    ...host,
    store,
    tools: [],
    others: undefined,
    resume: false,
    holdQueues: false,
  });
  const { clock = systemClock } = host;
  const { agent, variables } = check;
  let { worker } = check;
  // What a later step shows of a hop replaces what was seen of it before.
  const findings = new Map<Hop, Finding>();
  const all = () => [...findings.values()];
  const passes = (...found: Finding[]) => {
    for (const one of found) findings.set(one.hop, { ...one, subject: worker ?? undefined });
    return found.every(({ state }) => state !== "broken");
  };
  const failing = (hop: Hop) => (error: unknown) => void passes(brokenBy(hop, error));
  const blame = (found: Finding) => ({
    ...found,
    hop: (found.code && hopsByCode[found.code]) ?? found.hop,
  });

  if (worker && !(await chats.reach(worker).catch(failing("worker")))) return all();
  const settings = { agent: withoutWork(agent), worker, variables };
  const chatId = await chats
    .add(settings)
    .catch(async (error: unknown) => {
      if (!hasCode(error, "forbidden") || error.reason !== "no_root") throw error;
      return chats.add({ ...settings, project: await storeEmptyProject(chats) });
    })
    .catch((error: unknown) => void passes(blame(brokenBy("agent", error))));
  if (!chatId) return all();
  ({ worker } = await chats.get(chatId));
  const reached = await connectTo(chats, worker, clock).catch(failing("worker"));
  if (!reached) return all();

  const { client, info } = reached;
  const backend = backendOf(agent.model);
  const runtime = await examine("runtime", async () => {
    checkBackend(info, agent, []);
    const name = await within(clock, "runtime", async (signal) =>
      client.runtime?.(backend, signal),
    );
    return name ? `${name} answers.` : `The ${backend} back end is there.`;
  });
  if (!passes(runtime)) return all();

  const { id, connection } = agent.model;
  const unneeded = "Not needed: the agent has an endpoint of its own.";
  const found: Finding[] = connection
    ? [{ hop: "sign-in", state: "ok", seen: unneeded }]
    : await checkAccount(host, client, { ...check, worker });
  if (!passes(...found) || !(connection ?? check.askModel)) return all();

  const at = URL.parse(connection?.endpoint ?? "")?.host;
  const asked = await examine("model", async () => {
    const chat = await chats.open(chatId);
    await within(clock, "model", async (signal) =>
      hearAnswer(await chat.send(prompt, { approve: "none" }), signal, clock),
    );
    return `${id}${at ? ` at ${at}` : ""} answered one short prompt.`;
  });
  // The worker's copy goes with it. If the worker cannot be told now, it is when it next links.
  await chats.remove(chatId, { force: true }).catch(() => {});
  passes(blame(asked));
  return all();
}

/** A worker that is suspended or cut off counts as online for a while, so it is asked something. */
async function connectTo(chats: Chats, worker: string | null, clock: Clock) {
  const reached = await chats.reach(worker);
  if (worker !== null) await within(clock, "worker", (signal) => reached.client.held(signal));
  return reached;
}

/** For a worker that takes chats only in copies. */
async function storeEmptyProject({ projects }: Chats): Promise<Capture> {
  await using scratch = await mkdtempDisposable(join(tmpdir(), "farhand-check-"));
  const path = join(scratch.path, "checkup");
  await mkdir(path);
  await using workdirs = new LocalWorkdirs({ directory: join(scratch.path, "farhand") });
  const { signal } = new AbortController();
  const { id, packs, project } = await workdirs.copies.capture({ path }, signal);
  for (const pack of packs)
    await projects.append(pack, 0, workdirs.copies.readPack(pack, 0, signal));
  return { id, packs, project };
}

/** The same model and trust profile, with no tool and none of the instructions. */
function withoutWork({ kind, name, model, metadata }: AgentDefinition) {
  const tools = [{ kind: "github-cli-builtin-tools" as const, "available-tools": [] }];
  return { kind, name, model, metadata, tools };
}

/** The list of models shows that the sign-in is taken, and spends no quota. */
async function checkAccount(
  { auth, loginFor, env = process.env, clock = systemClock }: Host,
  client: ChatClient,
  { agent, variables, worker = null }: ChatToCheck,
): Promise<Finding[]> {
  const { model } = agent;
  let whose = `The ACP agent ${model.agent} signs in by itself.`;
  let ids: string[] | undefined;
  let isOurs = false;
  const list = async (signal: AbortSignal) => {
    const github = worker !== null && usesSignIn(model) ? await loginFor?.(worker) : undefined;
    if (usesSignIn(model)) {
      const status = worker === null || github ? await auth?.status() : undefined;
      isOurs = status !== undefined;
      whose = status
        ? `${describeSignIn(status)}${github ? " The source lends it." : ""}`
        : "The machine that runs the chat has a sign-in of its own.";
    }
    const query = { backend: backendOf(model), agent: model.agent, github };
    ids = (await client.models?.(query, signal))?.map(({ id }) => id);
    return whose;
  };
  const signIn = await examine("sign-in", () => within(clock, "sign-in", list));
  if (signIn.state === "ok") {
    const filled = fillVariables(agent, (name) => variables?.[name] ?? env[name] ?? "");
    return [signIn, findModel(filled.model.id, model.id, ids)];
  }

  const status = isOurs
    ? await within(clock, "sign-in", async (signal) =>
        auth?.status({ verify: true, signal }),
      ).catch(() => undefined)
    : undefined;
  if (status?.valid === false) {
    const reason = status.origin === "environment" ? "refused_variable" : "refused_login";
    return [{ ...signIn, code: "not_signed_in", reason, seen: describeSignIn(status) }];
  }
  if (model.provider !== "acp")
    return [signIn.code === "runtime_failed" ? { ...signIn, hop: "runtime" } : signIn];
  // An ACP agent is started only now.
  const isRefusal = signIn.code === "not_signed_in" || signIn.code === "model_auth";
  return [{ ...signIn, hop: isRefusal ? "sign-in" : "runtime", reason: "acp_agent" }];
}

/** Only `written` is shown, since `id` may have come from a variable. */
function findModel(id: string, written: string, ids: string[] | undefined): Finding {
  const bare = (name: string) => name.replace(/^copilot\//, "");
  const unasked = "No prompt was sent, which would spend quota.";
  if (!ids) return { hop: "model", state: "note", seen: `There is no list of models. ${unasked}` };
  if ((id === "auto" && ids.length > 0) || ids.some((one) => bare(one) === bare(id)))
    return { hop: "model", state: "ok", seen: `The account has ${written}. ${unasked}` };
  const message = `The account has no model ${written}. It has: ${ids.slice(0, 8).join(", ") || "none"}${ids.length > 8 ? ", …" : ""}.`;
  return brokenBy("model", new FarhandError("not_found", message));
}

/** Throws at the first sign that the turn will not complete soon. */
async function hearAnswer(turn: Turn, signal: AbortSignal, clock: Clock): Promise<void> {
  for await (const event of turn.events(signal)) {
    if (event.type !== "turn.waiting") continue;
    const { detail, httpStatus = 0 } = event;
    if (event.reason === "worker") throw new FarhandError("worker_offline", detail);
    if (event.reason !== "retry") continue;
    // A plain refusal ends the turn at once, in better words. Anything else would be retried at length.
    await withTimeout(clock, refusalMs, (until) => turn.ended(until)).catch(() => {
      throw fromErrorInfo({ code: "model_failed", ...errorsByStatus[httpStatus], message: detail });
    });
  }
  const { status, error } = await turn.ended();
  if (status !== "completed")
    throw fromErrorInfo(error ?? { code: "internal", message: `The turn was ${status}.` });
}

/** Throws `link_down` if `work` outlasts the hop's time-out. */
function within<T>(
  clock: Clock,
  hop: keyof typeof timeoutsMs,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const ms = timeoutsMs[hop];
  const reason = () =>
    new FarhandError("link_down", `The ${hop} gave no answer in ${ms / 1000} s.`);
  return withTimeout(clock, ms, (signal) => abortable(work(signal), signal), { reason });
}

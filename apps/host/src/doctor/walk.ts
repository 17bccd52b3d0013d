import type { FarhandClient } from "@farhand/client";
import { type AgentDefinition, FarhandError, hasCode } from "@farhand/core";
import { brokenBy, type ChatCheck, type Finding, findingSchema, isFault } from "@farhand/core/api";
import { abortable, parseOrThrow } from "@farhand/core/support";
import type { StoreOption } from "../connect.ts";
import { findSource, type FoundSource } from "./find-source.ts";
import type { Pairing } from "./pairings.ts";
import { unreached } from "./unreached.ts";
import { checkWorkers, listWorkers, notPaired, unusedHubs } from "./workers.ts";

export interface Walk extends StoreOption {
  worker?: string;
  /** Undefined if the agent could not be read. */
  chat: (ChatCheck & { agent?: AgentDefinition }) | undefined;
  /** What this machine has joined as. */
  pairings: Pairing[];
}

/** Where to try a chat: on workers, or with null on the source's machine. */
type Places = (string | null)[];

const chatHops = ["runtime", "sign-in", "model"] as const;
const triedWorkers = 4;
/** Above the sum of the source's own limits. */
const timeoutMs = { source: 20_000, chat: 80_000 };

/** Follows a prompt's way from the store to the model, as far as it leads. */
export async function walk(resources: AsyncDisposableStack, given: Walk): Promise<Finding[]> {
  const { pairings, chat } = given;
  const found = await findSource(resources, given).catch((error: unknown): FoundSource => ({
    source: brokenBy("source", error),
  }));
  const { client, isFresh } = found;
  const isOnlyWorker = pairings.length > 0 && isFresh === true;
  const { findings, places } = isOnlyWorker
    ? { findings: [], places: [null] }
    : await checkSource(found, given);
  findings.push(...pairings.flatMap((pairing) => pairing.findings));

  const isWorker = pairings.length > 0 && places.includes(null);
  if (!client || !chat || places.length === 0 || (isWorker && !pairings.some((one) => one.works)))
    return [...findings, ...chatHops.map((hop) => unreached(hop))];
  // This machine is a worker. A trust profile and the places that it names belong to a source, so it is left out.
  const trial = isWorker
    ? { ...chat, agent: chat.agent && { ...chat.agent, metadata: undefined } }
    : chat;
  const tried = await Promise.all(
    places.slice(0, triedWorkers).map((worker) => checkChat(client, { ...trial, worker })),
  );
  // A place that the user did not ask for is no fault if the agent's trust profile rules it out.
  const allowed = tried.filter(
    ([first]) => given.worker !== undefined || first?.reason !== "misplaced",
  );
  const ends = allowed.length > 0 ? allowed.flat() : await checkChat(client, trial);
  if (places.length > triedWorkers) {
    const seen = `A chat was tried on ${triedWorkers} of ${places.length} workers. --worker names another.`;
    ends.push({ hop: "worker", state: "note", seen });
  }
  // With no agent named, a missing sign-in is no fault on a worker, and is the next step on a new machine.
  const explainNoSignIn = (finding: Finding): Finding => {
    if (chat.agent || finding.reason !== "no_credential") return finding;
    if (isWorker) return { ...finding, state: "note", seen: unsignedWorker };
    return isFresh ? { ...finding, state: "todo", seen: unsignedMachine } : finding;
  };
  return [...findings, ...ends.map(explainNoSignIn)];
}

const unsignedWorker =
  "None here. Chats then need their source's sign-in, or an endpoint, which --agent FILE tries.";
const unsignedMachine =
  "No model is set up yet. Sign in to GitHub Copilot, or set FARHAND_ENDPOINT and FARHAND_MODEL. `farhand demo` needs neither.";

/** From the store to the workers. */
async function checkSource(
  found: FoundSource,
  { worker: name, pairings }: Walk,
): Promise<{ findings: Finding[]; places: Places }> {
  const { client } = found;
  let { store, source } = found;
  const stop = () => {
    const first = [store ?? unreached("store"), source ?? unreached("source")];
    return { findings: [...first, unreached("link"), unreached("worker", name)], places: [] };
  };
  if (!client || (store && isFault(store))) return stop();
  try {
    const [read, ...probed] = await ask(client);
    if (!store || (read && isFault(read))) store = read;
    if (!store || !source || isFault(store)) return stop();

    const all = await abortable(listWorkers(client), AbortSignal.timeout(timeoutMs.source));
    const paired = all.filter((worker) => (name ?? worker.name) === worker.name);
    const ways = paired.flatMap((worker) => [worker.name, ...(worker.hubs ?? [])]);
    const before = probed.filter(({ subject = "" }) => !name || ways.includes(subject));
    if (!probed.some(({ hop }) => hop === "hub")) before.push(...unusedHubs(paired));
    const head = [store, source, ...before];
    if (name !== undefined && paired.length === 0) {
      const isHere = name === "." || pairings.length > 0;
      return isHere
        ? { findings: head, places: [null] }
        : { findings: [...head, notPaired(name)], places: [] };
    }
    const checked = await checkWorkers({ ...found, client }, paired, before, name !== undefined);
    const findings = [...head, ...checked.findings];
    if (paired.length === 0 && pairings.length === 0) {
      const seen = "None is paired, so chats run on the source. `farhand pair NAME` adds one.";
      findings.push({ hop: "worker", state: "ok", seen });
    }
    if (!checked.expected) return { findings, places: [null] };
    if (checked.online.length === 0 && !findings.some(isFault) && !findings.some(isUnreached))
      findings.push(brokenBy("worker", new FarhandError("worker_offline", "None is online.")));
    return { findings, places: checked.online };
  } catch (error) {
    source = brokenBy("source", error);
    return stop();
  }
}

const isUnreached = ({ state }: Finding) => state === "unreached";

async function checkChat(client: FarhandClient, chat: ChatCheck) {
  const subject = chat.worker ?? undefined;
  const findings = await ask(client, chat).catch((error: unknown): Finding[] => {
    if (!hasCode(error, "forbidden"))
      return [brokenBy(hasCode(error, "invalid_input") ? "agent" : "source", error)];
    const seen = `${error.message} Only a full one can try a chat.`;
    return [{ hop: "runtime", state: "note", subject, seen }];
  });
  const missing = chatHops.filter((hop) => !findings.some((finding) => finding.hop === hop));
  return [...findings, ...missing.map((hop) => unreached(hop, subject))];
}

async function ask(client: FarhandClient, chat?: ChatCheck): Promise<Finding[]> {
  const signal = AbortSignal.timeout(chat ? timeoutMs.chat : timeoutMs.source);
  const answer = await abortable(client.check(chat, signal), signal).catch((error: unknown) => {
    throw signal.aborted ? new FarhandError("link_down", "The source stopped answering.") : error;
  });
  return parseOrThrow(findingSchema.array(), answer, "The source's answer", "protocol");
}

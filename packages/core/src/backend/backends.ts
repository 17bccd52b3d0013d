import { z } from "zod";
import type { AgentDefinition } from "../definition/agent-definition.ts";
import type { ChatClient, ClientInfo } from "./chat-client.ts";
import { FarhandError } from "../support/error.ts";
import type { Prompt } from "../chat/prompt.ts";

export const backendNames = ["github-copilot", "acp", "copilot-api"] as const;
export type BackendName = (typeof backendNames)[number];

/** The back ends that one machine has. */
export type Backends = Partial<Record<BackendName, ChatClient>>;

/** A preset is the Copilot runtime with a connection filled in. */
export function backendOf({ provider }: Pick<AgentDefinition["model"], "provider">): BackendName {
  return backendNames.find((name) => name === provider) ?? "github-copilot";
}

/** Each with the words that complete "This back end cannot …". */
const abilities = {
  steer: "steer a running turn",
  resume: "go on with a stored chat",
  /** Without it, a chat that has moved may be retold to the model as text. */
  "exact-history": "give the model a stored chat message for message",
  images: "show the model an image",
  files: "take an attachment that is not an image",
  compact: "summarise a chat",
  plan: "be given a plan",
};
export type Capability = keyof typeof abilities;

/** Strings, since a later release's worker may have more of both. */
export const backendsInfoSchema = z.record(z.string(), z.array(z.string()).readonly());

export function isImage({ mimeType }: { mimeType: string }): boolean {
  return /^image\/(png|jpeg|gif|webp)$/.test(mimeType);
}

export function needsOf({ attachments = [], compact, plan }: Prompt): Capability[] {
  return [
    ...attachments.map((attachment) => (isImage(attachment) ? "images" : "files")),
    ...(compact ? (["compact"] as const) : []),
    ...(plan === undefined ? [] : (["plan"] as const)),
  ];
}

/** Throws `unsupported` unless the client has the agent's back end, and that can do all of `needs`. */
export function checkBackend(
  { backends }: ClientInfo,
  { model }: AgentDefinition,
  needs: Capability[],
): void {
  if (!backends) return;
  const name = backendOf(model);
  const offered = backends[name];
  if (!offered) throw missingBackend(name, backends);
  const lacking = needs.find((need) => !offered.includes(need));
  if (!lacking) return;
  const instead = lacking === "steer" ? "Send it as a prompt" : "Do without";
  const message = `The ${name} back end cannot ${abilities[lacking]}. ${instead}, or use another model.provider in a new chat.`;
  throw new FarhandError("unsupported", message);
}

function missingBackend(name: BackendName, present: object): FarhandError {
  const message = `The machine that runs this chat has no ${name} back end. It has: ${Object.keys(present).join(", ") || "none"}.`;
  return new FarhandError("unsupported", message);
}

/**
 * Several back ends as one client, which gives each chat to that of its `model.provider`. They
 * stay the caller's. A back end should load and start what is heavy only for its first chat.
 */
export function routeBackends(backends: Backends): ChatClient {
  const boot = crypto.randomUUID();
  const all = [...new Set(Object.values(backends))];
  const find = (name: BackendName) => {
    const backend = backends[name];
    if (!backend) throw missingBackend(name, backends);
    return backend;
  };
  return {
    roots: all[0]?.roots,
    async info(signal) {
      const offers = Object.entries(backends).map(async ([name, backend]) => {
        const declared = (await backend.info(signal)).backends?.[name];
        return [name, declared ?? Object.keys(abilities)] as const;
      });
      return { boot, reattach: false, backends: Object.fromEntries(await Promise.all(offers)) };
    },
    open: (request) => find(backendOf(request.setup.definition.model)).open(request),
    held: async (signal) => (await Promise.all(all.map((one) => one.held(signal)))).flat(),
    async forget(key, placement, signal) {
      await Promise.all(all.map((one) => one.forget(key, placement, signal)));
    },
    models: async (query, signal) => find(query.backend).models?.(query, signal),
    runtime: async (name, signal) => find(name).runtime?.(name, signal),
  };
}

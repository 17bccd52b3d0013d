import { z } from "zod";
import type { AgentDefinition } from "../definition/agent-definition.ts";
import type { ChatClient, ClientInfo } from "./chat-client.ts";
import {
  backendNames,
  backendOf,
  builtinProviders,
  meansBuiltin,
  providerNameSchema,
} from "../definition/providers.ts";
import { didYouMean } from "../support/near-miss.ts";
import { FarhandError } from "../support/error.ts";
import type { Prompt } from "../chat/prompt.ts";

/** The back ends that one machine has, each under its `model.provider`. */
export type Backends = Record<string, ChatClient>;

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
  const offered = Object.hasOwn(backends, name) && backends[name];
  if (!offered) throw missingBackend(name, backends);
  const lacking = needs.find((need) => !offered.includes(need));
  if (!lacking) return;
  const instead = lacking === "steer" ? "Send it as a prompt" : "Do without";
  const message = `The ${name} back end cannot ${abilities[lacking]}. ${instead}, or use another model.provider in a new chat.`;
  throw new FarhandError("unsupported", message);
}

function missingBackend(name: string, present: object): FarhandError {
  const names = Object.keys(present);
  const hint = builtinProviders.includes(name)
    ? ""
    : didYouMean(name, [...new Set([...names, ...builtinProviders])]);
  const message = `The machine that runs this chat has no ${name} back end. It has: ${names.join(", ") || "none"}.${hint}`;
  return new FarhandError("unsupported", message);
}

/**
 * Several back ends as one client, which gives each chat to that of its `model.provider`. They
 * stay the caller's. A back end should load and start what is heavy only for its first chat.
 */
export function routeBackends(backends: Backends): ChatClient {
  const boot = crypto.randomUUID();
  const all = [...new Set(Object.values(backends))];
  for (const name of Object.keys(backends)) {
    const isFit =
      providerNameSchema.safeParse(name).data === name &&
      (backendNames.some((own) => own === name) || !meansBuiltin(name));
    if (isFit) continue;
    const message = `No agent could name the back end ${name}. Use lower-case letters, digits and '-', and nothing like ${builtinProviders.join(", ")}.`;
    throw new FarhandError("invalid_input", message);
  }
  const find = (name: string) => {
    const backend = Object.hasOwn(backends, name) && backends[name];
    if (!backend) throw missingBackend(name, backends);
    return backend;
  };
  return {
    roots: all[0]?.roots,
    async info(signal) {
      const offers = Object.entries(backends).map(async ([name, backend]) => {
        // A back end may be given under another name than its own.
        const { backends: declared = {} } = await backend.info(signal);
        const [offered = Object.keys(abilities)] = Object.hasOwn(declared, name)
          ? [declared[name]]
          : Object.values(declared);
        return [name, offered] as const;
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

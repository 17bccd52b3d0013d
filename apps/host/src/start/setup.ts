import { join, resolve } from "node:path";
import { CopilotSdkChatClient } from "@farhand/copilot-sdk";
import type { AgentDefinition } from "@farhand/core";
import { usesSignIn } from "@farhand/core/backend";
import { backendOf } from "@farhand/core/definition";
import { configuredAgent } from "../default-agent.ts";
import { defaultRoot } from "../default-root.ts";
import { github } from "../github.ts";
import { home } from "../home.ts";
import { defaultAgent } from "../user-files.ts";

/** What `farhand start` runs with. */
export interface Setup {
  /** For the user: which model was found, and where. */
  model: string;
  /** Left out, the source's usual default. */
  agent?: AgentDefinition;
  worker: string;
  roots: string[];
  /** Why those roots. */
  remark?: string;
  env?: Record<string, string>;
  /** What `farhand chat` needs, to run there. */
  chatArgs: string[];
}

/** Undefined if the user has no model. */
export async function findSetup(roots: string[] | undefined): Promise<Setup | undefined> {
  const model = await findModel();
  if (model === undefined) return undefined;
  const where = roots ? { roots: roots.map((root) => resolve(root)) } : await defaultRoot();
  const worker = "this-machine";
  return { model, worker, chatArgs: ["--worker", worker], ...where };
}

async function findModel(): Promise<string | undefined> {
  const configured = await configuredAgent();
  const { model } = configured?.agent ?? defaultAgent;
  const { id, connection } = model;
  const from = configured && ` (from ${configured.origin ?? "FARHAND_ENDPOINT"})`;
  if (connection)
    return `${id} at ${URL.parse(connection.endpoint ?? "")?.host ?? "its endpoint"}${from}`;
  if (!usesSignIn(model)) return `${id}, by the ACP agent ${model.agent}${from}`;
  const isDirect = backendOf(model) === "copilot-api";
  const [signIn, credential] = await Promise.all([github.status(), github.credential()]);
  // The Copilot runtime and CLI need an OAuth token. Only `copilot-api` can use a bearer token as it is.
  if (signIn && (isDirect || credential?.kind === "oauth"))
    return `${id}, by the GitHub sign-in of ${signIn.account ?? signIn.from}${from ?? ""}`;
  // That back end cannot use the runtime's own sign-in.
  if (isDirect) return undefined;
  await using copilot = new CopilotSdkChatClient({ directory: join(home, "local") });
  return (await copilot.isSignedIn())
    ? `${id}, by your GitHub Copilot sign-in${from ?? ""}`
    : undefined;
}

import { createHash } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { oauthFor, runtimeEnvironment } from "@farhand/backend";
import type { AgentDefinition, SignIn } from "@farhand/core";
import type { OpenRequest } from "@farhand/core/backend";
import { builtinToolsOf, redactorFor } from "@farhand/core/definition";
import type { Environment } from "@farhand/core/support";
import { copilotHomeOf } from "@farhand/workdirs";
import type { Launch } from "./agent-process.ts";
import type { NamedAgent } from "./agents.ts";
import { bridgeName } from "./bridge-names.ts";
import { installHooks } from "./copilot-hooks.ts";
import type { Loopback } from "./loopback.ts";
import { relayFor } from "./model-route.ts";

/** What the owner of this machine gives every agent. */
export interface LaunchOptions {
  env?: Environment;
  auth?: SignIn;
  /** Copilot's settings and sessions, whenever it does not need the user's own for a sign-in. */
  copilotHome: string;
  loopback: Loopback;
}

export type LaunchRequest = Pick<OpenRequest, "setup" | "callModel">;

const fixedArgs = [
  "--no-auto-update",
  "--no-remote-export",
  // Questions go through the source's own `ask_user`.
  "--no-ask-user",
  // These would act on GitHub as the machine's owner.
  "--disable-builtin-mcps",
  // Farhand asks for the approvals of its own tools.
  `--allow-tool=${bridgeName}`,
];

/** With `guarded`, the agent also shows before each prompt that its hooks work. */
export async function copilotLaunch(
  agent: NamedAgent,
  request: LaunchRequest,
  guarded: boolean,
  options: LaunchOptions,
): Promise<Launch> {
  const { definition } = request.setup;
  const { model } = definition;
  const { connection } = model;
  const relay = connection && relayFor(connection, request);

  const env = runtimeEnvironment(process.env, { ...options.env, ...agent.env });
  if (connection) {
    // None of the owner's credentials may meet an endpoint that a definition chose.
    for (const name of Object.keys(env))
      if (/^(COPILOT_PROVIDER_.*|COPILOT_GITHUB_TOKEN|GH_TOKEN|GITHUB_TOKEN)$/i.test(name))
        delete env[name];
    Object.assign(env, providerEnvironment(model));
  } else {
    const credential = await oauthFor(request.setup.github, options.auth, () =>
      Boolean(env.COPILOT_GITHUB_TOKEN),
    );
    if (credential)
      Object.assign(env, {
        COPILOT_GITHUB_TOKEN: credential.token,
        COPILOT_GH_HOST: credential.host,
      });
  }
  const signedInByUser = !connection && !env.COPILOT_GITHUB_TOKEN;
  const stateDirectory = signedInByUser ? copilotHomeOf(env) : options.copilotHome;
  const direct = [env.NO_PROXY ?? env.no_proxy, "127.0.0.1"].filter(Boolean).join();
  Object.assign(env, { COPILOT_HOME: stateDirectory, NO_PROXY: direct, no_proxy: direct });

  const withheld = [
    // It searches other sessions, which in the user's own home are theirs.
    ...(signedInByUser ? ["session_store_sql"] : []),
    // It starts whichever language servers the repository names, and does not ask.
    ...(agent.repositoryHooks ? [] : ["lsp"]),
  ];
  const args = [...agent.args, ...fixedArgs, ...toolArgs(definition, withheld)];
  if (model.options?.reasoningEffort)
    args.push(`--reasoning-effort=${model.options.reasoningEffort}`);
  // A request does not say which session it is from, so a chat whose source signs its requests has a process to itself.
  const owner = connection?.credentials === "source" && crypto.randomUUID();
  const identity = JSON.stringify([agent.name, args, env, guarded, connection, owner]);
  const token = {
    token: env.COPILOT_GITHUB_TOKEN ?? "",
    key: connection?.apiKey ?? env.COPILOT_PROVIDER_API_KEY ?? "",
  };
  return {
    key: createHash("sha256").update(identity).digest("hex"),
    agent,
    stateDirectory,
    guarded,
    redact: redactorFor({ endpoint: "", headers: { ...connection?.headers, ...token } }),
    async prepare(process, home, resources) {
      const hooks = resources.use(
        await installHooks(process, join(home, "plugin"), guarded, options.loopback),
      );
      // Long output is saved in the temporary directory, which Copilot reads without asking.
      const scratch = join(home, "tmp");
      await mkdir(scratch);
      const own: Environment = { ...hooks.env, TMPDIR: scratch, TEMP: scratch, TMP: scratch };
      // It does not start without one. Each session then sets its own.
      if (env.COPILOT_PROVIDER_BASE_URL)
        own.COPILOT_MODEL = (!connection && env.COPILOT_MODEL) || model.id;
      if (relay && connection) {
        const { pathname } = new URL(connection.endpoint);
        const { origin, secret } = resources.use(await options.loopback.add(relay));
        own.COPILOT_PROVIDER_BASE_URL = origin + pathname;
        own.COPILOT_PROVIDER_API_KEY = secret;
      }
      return { args: [...args, ...hooks.args], env: { ...env, ...own } };
    },
  };
}

function toolArgs(definition: AgentDefinition, withheld: string[]): string[] {
  const lists = builtinToolsOf(definition);
  const available = lists?.["available-tools"]?.filter((name) => !withheld.includes(name));
  const excluded = [...(lists?.["excluded-tools"] ?? []), ...withheld];
  return [
    ...(available ? [...available, bridgeName] : []).map((name) => `--available-tools=${name}`),
    ...excluded.map((name) => `--excluded-tools=${name}`),
  ];
}

function providerEnvironment({ connection, options }: AgentDefinition["model"]): Environment {
  return {
    COPILOT_PROVIDER_BASE_URL: connection?.endpoint,
    COPILOT_PROVIDER_TYPE: connection?.providerType,
    COPILOT_PROVIDER_WIRE_API: connection?.wireApi,
    COPILOT_PROVIDER_AZURE_API_VERSION: connection?.apiVersion,
    COPILOT_PROVIDER_MAX_PROMPT_TOKENS: options?.maxPromptTokens?.toString(),
    COPILOT_PROVIDER_MAX_OUTPUT_TOKENS: options?.maxOutputTokens?.toString(),
  };
}

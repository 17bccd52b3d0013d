import {
  type AgentDefinition,
  type EventOf,
  FarhandError,
  type McpEntry,
  messageOf,
  type Tool,
  type TrustPolicy,
} from "@farhand/core";
import { chooseModel } from "@farhand/core/api";
import {
  callModel,
  type ModelCall,
  type OpenRequest,
  usesSignIn,
  withoutCredentials,
} from "@farhand/core/backend";
import type { Prompt } from "@farhand/core/chat";
import {
  backendOf,
  parseAcceptedDefinition,
  refuseIneffectiveLimits,
  withoutSecrets,
} from "@farhand/core/definition";
import { allowedEnvironment } from "@farhand/core/support";
import { connectMcp, type McpTools } from "@farhand/mcp";
import { checkPlacement, mcpServersOf, narrowTrust, resolveTrust } from "@farhand/topology";
import type { ChatHost } from "../host.ts";
import { checkLimits } from "./limits.ts";
import type { ChatLog, Step } from "../log/log.ts";
import { type ChatSecrets, type ChatTools, resolveDefinition, specsOf, toolsFor } from "./setup.ts";

/** A chat's settings, resolved for one turn. */
export interface ResolvedConfig {
  /** What the chat client is sent. */
  setup: Omit<OpenRequest["setup"], "cwd">;
  tools: ChatTools;
  stored: AgentDefinition;
  /** Set with `credentials: source`. */
  callModel?: OpenRequest["callModel"];
}

/** A definition's own trust profile, and no more than `inherited`. */
export async function trustOf(
  host: ChatHost,
  definition: AgentDefinition,
  inherited?: TrustPolicy,
): Promise<TrustPolicy | undefined> {
  // An earlier release may have stored a limit that it ignored. The chat must not run without it.
  refuseIneffectiveLimits(definition, "This chat's agent, which you can correct and pass again,");
  const reference = definition.metadata?.["trust-profile"];
  const own =
    reference === undefined
      ? undefined
      : await resolveTrust(reference, host.trustProfiles ?? (() => undefined));
  return narrowTrust(inherited, own);
}

export function withModel(definition: AgentDefinition, choice?: string): AgentDefinition {
  if (choice === undefined || choice === definition.model.id) return definition;
  const model = chooseModel(definition.model, choice.trim());
  if (model.connection?.wireModel) {
    throw new FarhandError(
      "invalid_input",
      "This agent's wireModel names the model that answers. Change it there, and pass the agent again.",
    );
  }
  return parseAcceptedDefinition({ ...definition, model });
}

/** An open chat's definition, secrets, tools and trust, and its MCP servers on the source. */
export class ChatConfig {
  readonly #log: ChatLog;
  readonly #host: ChatHost;
  readonly #secrets: ChatSecrets;
  readonly #closed: AbortSignal;
  #defined?: EventOf<"chat.defined">;
  #adopted?: EventOf<"chat.adopted">;
  #mcp?: { entries: string; servers: McpTools };
  ownTools: readonly Tool[] = [];

  constructor(log: ChatLog, host: ChatHost, secrets: ChatSecrets, closed: AbortSignal) {
    this.#log = log;
    this.#host = host;
    this.#secrets = secrets;
    this.#closed = closed;
  }

  async defined(): Promise<EventOf<"chat.defined">> {
    const { definitionSeq } = this.#log.state;
    if (this.#defined?.seq !== definitionSeq)
      this.#defined = await this.#log.eventAt(definitionSeq, "chat.defined");
    return this.#defined;
  }

  /** Profiles are looked up anew each time, so that a change to one holds from the next turn. */
  async trust(definition?: AgentDefinition): Promise<TrustPolicy | undefined> {
    const { parent } = this.#log.state;
    if (parent) this.#adopted ??= await this.#log.eventAt(parent.seq, "chat.adopted");
    return trustOf(
      this.#host,
      definition ?? (await this.defined()).definition,
      this.#adopted?.trust,
    );
  }

  /** Throws if the chat could not run with these. */
  async check(
    given: AgentDefinition | undefined,
    worker: string | null,
    tools: readonly Tool[],
    pooled: boolean,
  ): Promise<void> {
    const definition = given ?? (await this.defined()).definition;
    const [from, to] = [(await this.defined()).definition.model, definition.model].map(backendOf);
    if (from !== to && (this.#log.state.sessionId !== null || this.#log.state.turn)) {
      const message = `This chat's history is kept by the ${from} back end, and ${to} could not read it. Start a new chat for that provider.`;
      throw new FarhandError("unsupported", message);
    }
    toolsFor(definition, worker, tools, this.#host);
    // A pool gives the chat only a worker that its profile allows.
    if (!pooled && (given || worker !== this.#log.state.worker))
      checkPlacement(await this.trust(definition), worker);
  }

  addVariables(variables: ChatSecrets["variables"]): void {
    this.#secrets.variables = { ...this.#secrets.variables, ...variables };
  }

  async redefine(step: Step, given: AgentDefinition, origin: string | undefined): Promise<void> {
    const definition = withoutSecrets(given);
    const before = await this.defined();
    if (
      JSON.stringify([definition, origin]) !== JSON.stringify([before.definition, before.origin])
    ) {
      await step.append([{ type: "chat.defined", definition, origin }]);
    }
    this.#secrets.definition = given;
  }

  async setModel(step: Step, id: string): Promise<void> {
    const { definition, origin } = await this.defined();
    await this.redefine(step, withModel(this.#secrets.definition ?? definition, id), origin);
  }

  /** With no `prompt`, it is for the turn that is open. */
  async resolve(step: Step, prompt?: Prompt): Promise<ResolvedConfig> {
    const definition = await resolveDefinition(await this.defined(), this.#secrets, this.#host);
    const trust = await this.trust();
    checkPlacement(trust, this.#log.state.worker);
    const mcpTools = await this.#mcpTools(step, definition, prompt);
    const resolved = await this.#assemble(definition, trust, mcpTools);
    checkLimits(definition, trust, [...(this.#host.tools ?? []), ...this.ownTools, ...mcpTools]);
    const { worker } = this.#log.state;
    // It is part of the setup, so a session does not outlive the leave to use it by more than a turn.
    if (worker !== null && usesSignIn(definition.model))
      resolved.setup.github = await this.#host.loginFor?.(worker);
    return resolved;
  }

  /**
   * For a turn that is running already. Its worker has all that it needs, so what cannot be had
   * here any more, such as a secret or an MCP server, must not end it.
   */
  async resolveForResume(step: Step): Promise<ResolvedConfig> {
    const defined = await this.defined();
    const definition = await resolveDefinition(defined, this.#secrets, this.#host).catch(
      () => defined.definition,
    );
    const trust = await this.trust().catch(() =>
      resolveTrust({ "allowed-mcp-tool-call-schemas": [] }, () => undefined),
    );
    return this.#assemble(
      definition,
      trust,
      await this.#mcpTools(step, definition).catch(() => []),
    );
  }

  async close(): Promise<void> {
    const servers = this.#mcp?.servers;
    this.#mcp = undefined;
    await servers?.close();
  }

  async #assemble(
    resolved: AgentDefinition,
    trust: TrustPolicy | undefined,
    mcpTools: readonly Tool[],
  ): Promise<ResolvedConfig> {
    const tools = toolsFor(
      resolved,
      this.#log.state.worker,
      [...this.ownTools, ...mcpTools],
      this.#host,
      trust,
    );
    const defined = await this.defined();
    const { connection } = resolved.model;
    const relayed = connection?.credentials === "source" ? connection : undefined;
    // The worker gets no secret that is for the source's use.
    const definition = {
      ...resolved,
      model: relayed
        ? { ...resolved.model, connection: withoutCredentials(relayed) }
        : resolved.model,
      tools: resolved.tools.filter((entry) => entry.kind !== "mcp" || entry.runsOn === "worker"),
    };
    const { checkpoints, pool } = this.#log.state;
    const care = { checkpoints: checkpoints || undefined, leased: pool ? true : undefined };
    return {
      setup: { definition, sourceTools: specsOf(tools), trust, ...care },
      tools,
      stored: defined.definition,
      callModel: relayed && ((call, signal) => this.#callModel(defined, call, signal)),
    };
  }

  /** The key is looked up for each request, since a restarted source may be given it only later. */
  async #callModel(
    defined: EventOf<"chat.defined">,
    call: ModelCall,
    signal: AbortSignal,
  ): Promise<Response> {
    const { model } = await resolveDefinition(defined, this.#secrets, this.#host);
    if (model.connection?.credentials === "source")
      return callModel(model.connection, call, signal);
    throw new FarhandError("conflict", "The chat's agent changed during the turn.");
  }

  /** A turn goes on without the servers that it was lent, since their lender may leave at any time. */
  async #mcpTools(
    step: Step,
    definition: AgentDefinition,
    prompt?: Prompt,
  ): Promise<readonly Tool[]> {
    const own = mcpServersOf(definition, "source");
    const { turn } = this.#log.state;
    const started = async () => (turn ? this.#log.eventAt(turn.seq, "turn.started") : undefined);
    const { loan } = prompt ?? (await started()) ?? {};
    if (loan === undefined) return this.#connect(own);
    let why = "Its sender is no longer there.";
    try {
      const lent = await this.#host.lentServers?.(loan);
      if (lent) return await this.#connect([...own, ...lent]);
    } catch (error) {
      why = messageOf(error);
    }
    const tools = await this.#connect(own);
    const text = `The MCP servers that came with the prompt are left out. ${why}`;
    await step.append([{ type: "notice", level: "warning", text }]);
    return tools;
  }

  /** The servers stay up between turns, for as long as their entries stay the same. */
  async #connect(wanted: McpEntry[]): Promise<readonly Tool[]> {
    const entries = JSON.stringify(wanted);
    if (this.#mcp?.entries !== entries) {
      await this.close();
      const { mcp, logger, clock } = this.#host;
      const policy = { trusted: true, ...mcp };
      const env = allowedEnvironment(process.env);
      this.#mcp = {
        entries,
        servers: await connectMcp(wanted, { policy, env, signal: this.#closed, logger, clock }),
      };
    }
    return this.#mcp.servers.tools;
  }
}

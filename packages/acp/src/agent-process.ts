import { setMaxListeners } from "node:events";
import { Readable, Writable } from "node:stream";
import type { AnyMessage, ClientConnection } from "@agentclientprotocol/sdk";
import { createMark } from "@farhand/backend";
import { type Clock, FarhandError, type Logger, messageOf } from "@farhand/core";
import { cutOf, type ReplyCut } from "@farhand/core/backend";
import { abortable, type Environment, parseOrThrow, settlesWithin } from "@farhand/core/support";
import { ProcessTree } from "@farhand/core/processes";
import type { z } from "zod";
import type { NamedAgent } from "./agents.ts";
import type { AcpLimits } from "./limits.ts";
import {
  type AgentAbilities,
  copilotEvents,
  type HookCall,
  initializedSchema,
  permissionSchema,
  type ToolCallFields,
  type Update,
  updateSchema,
} from "./wire.ts";

/** How to start an agent's process. Chats with the same `key` can share one. */
export interface Launch {
  key: string;
  agent: NamedAgent;
  /** Where Copilot keeps its settings and sessions. */
  stateDirectory?: string;
  /** Whether the agent must not run unless its hook holds back each call. */
  guarded?: boolean;
  /** Takes the secrets that the process was given out of a text. */
  redact: (text: string) => string;
  /** `home` is an empty directory. It and `resources` last as long as the process. */
  prepare(
    process: AgentProcess,
    home: string,
    resources: AsyncDisposableStack,
  ): Promise<{ args: string[]; env: Environment }>;
}

/** Takes what the agent says about one session. */
export interface SessionListener {
  update(update: Update): void;
  /** Copilot's model has finished an answer, which may have been cut short. */
  answered?(cut: ReplyCut | undefined, fromSubagent: boolean): void;
  /** That answer was a refusal, whose text Copilot leaves out of its updates. */
  refused?(text: string, fromSubagent: boolean): void;
  /** Undefined if the question is no longer open. */
  permission?(call: ToolCallFields): Promise<boolean | undefined>;
  /** Resolves to the reason for a denial. */
  hook?(call: HookCall): Promise<string | undefined>;
}

export interface ProcessOptions {
  /** Holds one directory for each live process. */
  directory: string;
  limits: AcpLimits;
  clock: Clock;
  logger: Logger;
}

const stderrLength = 8 * 1024;
const authRequired = -32_000;

/** One agent process, and the ACP connection to it. */
export class AgentProcess {
  readonly launch: Launch;
  /** Rejects if it does not start. */
  readonly ready: Promise<void>;
  /** Resolves once it, and all that it started, has ended. */
  readonly ended: Promise<void>;
  /** By session id. What the agent says about any other session is dropped. */
  readonly listeners = new Map<string, SessionListener>();
  abilities: AgentAbilities = {};
  /** Its own scratch directory. */
  home = "";
  /** Once this is set, the process is given no more turns. */
  stuck = false;
  readonly #options: ProcessOptions;
  readonly #gone = new AbortController();
  #tree?: ProcessTree;
  #connection?: ClientConnection;
  #stopping = false;
  #stderr = "";

  constructor(launch: Launch, options: ProcessOptions) {
    this.launch = launch;
    this.#options = options;
    setMaxListeners(0, this.#gone.signal);
    const spawned = Promise.withResolvers<void>();
    this.ended = this.#run(spawned.resolve);
    this.ready = abortable(spawned.promise, this.gone).then(() => this.#initialize());
    this.ready.catch(() => this.stop());
  }

  /** Aborts, with an error that says why, once it has ended. */
  get gone(): AbortSignal {
    return this.#gone.signal;
  }

  get pid(): number | undefined {
    return this.#tree?.child.pid;
  }

  /** A request that ought to be quick. An agent that does not answer in time is stuck. */
  async ask<T>(method: string, params: object, schema: z.ZodType<T>): Promise<T> {
    const { limits, clock } = this.#options;
    const answer = this.request(method, params, schema);
    const settled = answer.catch(() => {});
    if (await settlesWithin(settled, limits.setupMs, clock)) return answer;
    this.stuck = true;
    throw this.failure(`did not answer ${method} within ${limits.setupMs / 1000} s`);
  }

  /** Throws `runtime_failed` only if the process has ended, and `model_failed` for its refusal. */
  async request<T>(method: string, params: object, schema: z.ZodType<T>): Promise<T> {
    const { name } = this.launch.agent;
    const sent = this.#connection?.agent.request(method, params) ?? Promise.reject();
    const answer = await abortable(sent, this.gone).catch(async (cause: unknown) => {
      if (this.#connection?.signal.aborted !== false) await this.ended;
      this.gone.throwIfAborted();
      const { code, data } = cause as { code?: number; data?: unknown };
      const said = this.launch.redact(`${messageOf(cause)} ${JSON.stringify(data) ?? ""}`).trim();
      if (code !== authRequired)
        throw new FarhandError("model_failed", `The ACP agent ${name} refused ${method}: ${said}`);
      const message = `The ACP agent ${name} is not signed in on the machine that runs this chat. Sign in there with its own command. It said: ${said}`;
      throw new FarhandError("not_signed_in", message);
    });
    return parseOrThrow(schema, answer ?? {}, `The agent's answer to ${method}`, "protocol");
  }

  cancel(sessionId: string): void {
    this.#connection?.agent.notify("session/cancel", { sessionId }).catch(() => {});
  }

  /** Whether it still answers. ACP has no ping, but the refusal of an unknown method will do. */
  isAlive(withinMs: number): Promise<boolean> {
    const refused = this.#connection?.agent.request("_farhand/ping", {}).catch(() => {});
    return settlesWithin(Promise.resolve(refused), withinMs, this.#options.clock);
  }

  /** An error that quotes the end of the agent's stderr. */
  failure(what: string): FarhandError {
    const said = this.launch.redact(this.#stderr).trim();
    const tail = said ? ` Its last output was:\n${said}` : "";
    return new FarhandError(
      "runtime_failed",
      `The ACP agent ${this.launch.agent.name} ${what}.${tail}`,
    );
  }

  stop(): Promise<void> {
    this.#stopping = true;
    void this.#tree?.stop();
    return this.ended;
  }

  async #run(onSpawn: () => void): Promise<void> {
    const { directory, logger, clock } = this.#options;
    const { name, command } = this.launch.agent;
    let how = "it was stopped";
    try {
      await using resources = new AsyncDisposableStack();
      const mark = resources.adopt(await createMark(directory, logger), (made) => made.cleanUp());
      this.home = mark.home;
      const { args, env } = await this.launch.prepare(this, mark.home, resources);
      // Loaded on first use, so that a machine with no ACP chat never pays for it.
      const sdk = await import("@agentclientprotocol/sdk");
      if (!this.#stopping) {
        const options = { cwd: mark.home, env: { ...env, ...mark.env }, clock };
        const tree = (this.#tree = new ProcessTree(command, args, options));
        if (tree.child.pid !== undefined) {
          this.#connect(sdk, tree);
          logger.info("An ACP agent started.", { agent: name, pid: this.pid });
          onSpawn();
        }
        how = await tree.ended;
      }
    } catch (error) {
      how = messageOf(error);
    }
    if (!this.#stopping) logger.warn("An ACP agent ended.", { agent: name, how });
    this.#connection?.close();
    this.#gone.abort(this.failure(`${this.pid ? "ended" : "did not start"}: ${how}`));
  }

  #connect(sdk: typeof import("@agentclientprotocol/sdk"), tree: ProcessTree): void {
    const { stdin, stdout, stderr } = tree.child;
    for (const pipe of [stdin, stdout, stderr]) pipe.on("error", () => {});
    stderr.setEncoding("utf8").on("data", (text: string) => {
      this.#stderr += text;
      // The first word goes too: the part of a secret that a cut leaves would not be recognised.
      if (this.#stderr.length > stderrLength)
        this.#stderr = this.#stderr.slice(-stderrLength).replace(/^\S+/, "");
    });
    const { readable, writable } = sdk.ndJsonStream(
      Writable.toWeb(stdin),
      Readable.toWeb(stdout) as ReadableStream<Uint8Array>,
    );
    // The SDK runs its handlers side by side. Taken here, updates come before what follows them.
    const others = new TransformStream<AnyMessage, AnyMessage>({
      transform: (message, controller) => {
        if (!("method" in message) || "id" in message) return controller.enqueue(message);
        this.#notification(message.method, message.params);
      },
    });
    this.#connection = sdk
      .client({ name: "farhand" })
      .onRequest("session/request_permission", permissionSchema, ({ params }) =>
        this.#permission(params),
      )
      .connect({ writable, readable: readable.pipeThrough(others) });
    // Without its connection it can answer nothing, even if it lives on.
    void this.#connection.closed.then(() => tree.stop());
  }

  #notification(method: string, params: unknown): void {
    if (method === "session/update") {
      const { data } = updateSchema.safeParse(params);
      if (data) this.listeners.get(data.sessionId)?.update(data.update);
    } else if (method === copilotEvents.method) {
      const event = copilotEvents.schema.safeParse(params).data;
      if (!event) return;
      const listener = this.listeners.get(event.sessionId);
      const fromSubagent = event.agentId !== undefined;
      const refusal = event.data.response?.refusal;
      if (refusal) listener?.refused?.(refusal, fromSubagent);
      if (event.type === "assistant.usage") listener?.answered?.(cutOf(event.data), fromSubagent);
    }
  }

  /** Never `allow_always`, after which the agent would act without asking. */
  async #permission({ sessionId, toolCall, options }: z.infer<typeof permissionSchema>) {
    const allowed = await this.listeners.get(sessionId)?.permission?.(toolCall);
    const wanted = allowed ? "allow_once" : "reject_once";
    const option = allowed === undefined ? undefined : options.find(({ kind }) => kind === wanted);
    return {
      outcome: option
        ? { outcome: "selected", optionId: option.optionId }
        : { outcome: "cancelled" },
    };
  }

  async #initialize(): Promise<void> {
    const clientInfo = { name: "farhand", version: "1" };
    const clientCapabilities = this.launch.agent.isCopilot ? copilotEvents.capabilities : {};
    const { protocolVersion, agentCapabilities } = await this.ask(
      "initialize",
      { protocolVersion: 1, clientCapabilities, clientInfo },
      initializedSchema,
    );
    if (protocolVersion !== 1) {
      const message = `The ACP agent ${this.launch.agent.name} speaks version ${protocolVersion} of the protocol, and Farhand version 1.`;
      throw new FarhandError("version_mismatch", message);
    }
    this.abilities = agentCapabilities ?? {};
  }
}

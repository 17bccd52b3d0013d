import type { Clock } from "@farhand/core";
import type { ClientEvent } from "@farhand/core/chat";
import type { StreamAdapter } from "@farhand/stream-adapter";
import type { SessionEvent, SessionHooks } from "@github/copilot-sdk";
import type { SdkSession } from "./sdk.ts";

/** How long the runtime gets to tell by itself that background work has ended. */
const graceMs = 500;
const listTool = process.platform === "win32" ? "list_powershell" : "list_bash";

/** The id of the tool calls that Farhand makes itself. No model can guess it. */
const ownCallId = crypto.randomUUID();

type Hook = SessionHooks["onPreToolUse"];

/** Farhand's own calls only list the shells. They must not wait for a lease, or be taken for the model's. */
export function exceptOwnCalls(hook: Hook): Hook {
  return (call, invocation) =>
    call.toolCallId === ownCallId ? undefined : hook?.(call, invocation);
}

export interface WatchOptions {
  clock: Clock;
  adapter: StreamAdapter;
  emit: (events: ClientEvent[]) => void;
  /** Runs `work` if the turn still has its session. Never rejects. */
  call: (work: (session: SdkSession) => Promise<unknown>) => Promise<void>;
  /** Nothing runs any more, and the runtime will not say so. */
  onIdle: () => void;
}

/**
 * Follows one turn's background work where the runtime is silent. It tells of a command's exit only
 * once no other is running, and not at all if a sub-agent started it. After two such commands, or an
 * agent that failed, it neither wakes the model nor goes idle.
 */
export class BackgroundWatch {
  readonly #options: WatchOptions;
  /** The model has finished, unless background work wakes it. */
  #modelIsIdle = false;
  #hadCommands = false;
  #agentFailed = false;
  #cancelTimer = () => {};

  constructor(options: WatchOptions) {
    this.#options = options;
  }

  handle({ type, agentId }: SessionEvent): void {
    this.#hadCommands ||= this.#options.adapter.backgroundShells.length > 0;
    this.#agentFailed ||= type === "subagent.failed";
    if (
      agentId === undefined &&
      (type === "assistant.turn_start" || type === "system.notification")
    )
      this.#modelIsIdle = this.#agentFailed = false;
    if (agentId === undefined && type === "assistant.idle") this.#modelIsIdle = true;
    const isChange = ["session.background_tasks_changed", "subagent.failed", "assistant.idle"];
    if (!isChange.includes(type) || !(this.#hadCommands || this.#agentFailed)) return;
    this.#cancelTimer();
    this.#cancelTimer = this.#options.clock.after(graceMs, () => {
      void this.#options.call((session) => this.#check(session));
    });
  }

  /**
   * Ends the calls of the commands that have exited. The model is still told of them as usual.
   * `isLast`: the turn is ending, so an exit code that cannot be read now will never be known.
   */
  async readExits(session: SdkSession, isLast: boolean): Promise<void> {
    const { adapter, emit } = this.#options;
    if (adapter.backgroundShells.length === 0) return;
    const { tasks } = await session.rpc.tasks.list();
    const exited = tasks
      .filter((task) => task.type === "shell")
      .filter(({ id, status }) => status !== "running" && adapter.backgroundShells.includes(id));
    if (exited.length === 0) return;
    const listing = await listShells(session);
    for (const { id, pid, status } of exited) {
      if (status === "cancelled") continue;
      // The listing has no command's output, and a command's text cannot know the pid that it will get.
      const [, after = ""] = listing.split(`\n  shellId: ${id}, pid: ${pid}, `);
      const code = /^mode: \w+, status: completed \(exit code: (-?\d+)\)/.exec(after)?.[1];
      if (code !== undefined) emit(adapter.shellEnded(id, Number(code)));
      else if (isLast) emit(adapter.shellEnded(id, undefined));
    }
  }

  stop(): void {
    this.#cancelTimer();
  }

  async #check(session: SdkSession): Promise<void> {
    await this.readExits(session, false);
    const isStuck = async () => (await runningWork(session)).length === 0 && this.#modelIsIdle;
    // This has the runtime give the model the news that it has held back.
    if (this.#hadCommands && (await isStuck())) await session.rpc.tasks.waitForPending?.();
    if (this.#agentFailed && (await isStuck())) this.#options.onIdle();
  }
}

/** Empty if the chat may not use the tool. */
async function listShells({ rpc }: SdkSession): Promise<string> {
  const call = { name: listTool, arguments: {}, toolCallId: ownCallId };
  const result = await rpc.tools.execute?.(call).catch(() => "");
  return typeof result === "object" ? result.textResultForLlm : (result ?? "");
}

/** The SDK's abort leaves background commands and agents running. */
export async function stopWork(session: SdkSession): Promise<void> {
  await session.abort();
  const running = await runningWork(session);
  await Promise.all(running.map(({ id }) => session.rpc.tasks.cancel({ id })));
}

/** The commands and agents that a turn waits for. Detached commands are meant to outlive it. */
async function runningWork(session: SdkSession): Promise<{ id: string }[]> {
  const { tasks } = await session.rpc.tasks.list();
  return tasks.filter(
    (task) =>
      task.status === "running" &&
      !("attachmentMode" in task && task.attachmentMode === "detached"),
  );
}

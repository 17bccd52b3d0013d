import { ToolGate, Turn } from "@farhand/backend";
import {
  BatchQueue,
  type ChatClient,
  type ChatSession,
  toErrorInfo,
  type ToolResult,
} from "@farhand/core";
import { type Batch, type Command, type Cursor, type OpenRequest } from "@farhand/core/backend";
import type { ClientEvent } from "@farhand/core/chat";
import { abortable, Serial, sleep } from "@farhand/core/support";
import type { Audit } from "./audit.ts";
import type { Dice } from "./dice.ts";
import { type Disk, root } from "./disk.ts";
import type { Process } from "./timeline.ts";

/**
 * A prompt is a list of these, and the model does them in order. `edit` makes a file where the chat
 * runs, `note` and `deploy` are the source's tools, and `ask` is a question. `edit` and `deploy` need
 * approval.
 */
export const steps = ["edit", "edit", "edit", "think", "note", "deploy", "ask"] as const;

/** Where a back end runs. */
export interface Machine {
  /** Null for the source. */
  worker: string | null;
  process: Process;
  disk: Disk;
  dice: Dice;
  audit: Audit;
}

/** A back end whose model follows its prompts to the letter, and tells the audit all that it sees and does. */
export class ScriptedBackend implements ChatClient {
  readonly #machine: Machine;
  readonly #boot = crypto.randomUUID();
  readonly #sessions = new Map<string, ScriptedSession>();

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  async info() {
    return { boot: this.#boot, reattach: false };
  }

  open(request: OpenRequest): ChatSession {
    const session = new ScriptedSession(request, this.#machine);
    this.#sessions.set(request.key, session);
    return session;
  }

  async held() {
    return [...this.#sessions].map(([key, { placement }]) => ({ key, placement }));
  }

  async forget(key: string, placement: number): Promise<void> {
    const session = this.#sessions.get(key);
    if (!session || session.placement >= placement) return;
    this.#sessions.delete(key);
    await session.close();
  }
}

class ScriptedSession implements ChatSession {
  readonly #request: OpenRequest;
  readonly #machine: Machine;
  readonly #out: BatchQueue;
  readonly #turns = new Serial();
  /** All that the model remembers: the ids of its turns, a line each. It is the session's one file. */
  #history?: string;
  #turn?: Turn;
  #isClosed = false;

  constructor(request: OpenRequest, machine: Machine) {
    this.#request = request;
    this.#machine = machine;
    this.#out = new BatchQueue(request.cursor, machine.process);
  }

  get placement(): number {
    return this.#request.cursor.placement;
  }

  /** It has no guard of its own against a prompt that comes twice. */
  send(command: Command): void {
    if (this.#isClosed) return;
    if (command.type === "prompt") {
      const turn = (this.#turn = new Turn(command, (event) => this.#out.push(event)));
      void this.#turns.run(() => this.#run(turn));
    } else if (command.turnId === this.#turn?.id) {
      this.#turn.receive(command);
    }
  }

  ack(cursor: Cursor): void {
    this.#out.ack(cursor);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#turn?.stop();
    this.#out.end();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  [Symbol.asyncIterator](): AsyncIterator<Batch> {
    return this.#out[Symbol.asyncIterator]();
  }

  async #run(turn: Turn): Promise<void> {
    const { turnId } = turn.prompt;
    const ended = await this.#follow(turn).then(
      () => ({ status: "completed" }) as const,
      (error: unknown) =>
        turn.signal.aborted
          ? ({ status: "aborted" } as const)
          : ({ status: "failed", error: toErrorInfo(error) } as const),
    );
    if (!this.#isClosed) this.#out.push({ type: "turn.ended", turnId, ...ended });
  }

  async #follow(turn: Turn): Promise<void> {
    const { turnId, text, automatic, notes } = turn.prompt;
    const { signal } = turn;
    const { audit, disk, dice, process } = this.#machine;
    const history = (this.#history ??= await this.#load(signal));
    signal.throwIfAborted();
    const files = disk.files(this.#request.setup.cwd);
    audit.prompted(this.#placeOf(turn), { history: history.split("\n"), notes, files });
    await this.#remember(turnId);

    // A turn that goes on after a move or a failover makes new calls.
    const [name, script] = automatic ? [`${turnId}+${this.placement}`, "edit"] : [turnId, text];
    for (const [index, step] of script.split(" ").entries()) {
      await sleep(process, step === "think" ? dice.between(500, 9000) : dice.duration(100), signal);
      for (const { steerId } of turn.steers.splice(0))
        this.#out.push({ type: "steer.taken", steerId });
      const callId = `${name}-${index}`;
      if (step === "edit") await this.#edit(turn, callId);
      else if (step === "note" || step === "deploy") await this.#callSource(turn, callId, step, {});
      else if (step === "ask") await this.#callSource(turn, callId, "ask_user", { question: "?" });
    }
    this.#out.push({ type: "message.completed", messageId: name, kind: "text", text: "Done." });
  }

  async #load(signal: AbortSignal): Promise<string> {
    const { key, stored, setup, readFiles } = this.#request;
    const resumed = stored.sessionId !== null;
    let history = "";
    for await (const change of resumed ? readFiles(signal) : [])
      if (change.op === "write") history += Buffer.from(change.data).toString();
    this.#out.push({ type: "session.opened", sessionId: key, resumed, cwd: setup.cwd ?? root });
    return history;
  }

  #remember(turnId: string): Promise<void> {
    const data = Buffer.from((this.#history += `${turnId}\n`));
    return this.#out.pushFiles([
      { op: "write", path: "history", offset: 0, data, size: data.length },
    ]);
  }

  async #edit(turn: Turn, callId: string): Promise<void> {
    const { audit, disk, dice, process } = this.#machine;
    const { signal } = turn;
    this.#start(callId, "create", { path: callId });
    const chat = { request: this.#request, tools: new Map(), denialOf: () => undefined };
    const question = { kind: "write", subject: callId };
    const refusal = await new ToolGate(chat, turn).approve({ callId }, { question });
    signal.throwIfAborted();
    if (refusal) return this.#end(callId, refusal.result);
    await abortable(Promise.resolve(this.#request.beforeTool?.()), signal);
    signal.throwIfAborted();
    audit.edited(this.#placeOf(turn), callId);
    disk.files(this.#request.setup.cwd).add(callId);
    await sleep(process, dice.duration(1000), signal);
    this.#end(callId, { status: "succeeded", output: "" });
  }

  async #callSource(turn: Turn, callId: string, name: string, input: Input): Promise<void> {
    this.#start(callId, name, input);
    await turn.callSource(callId, turn.signal);
  }

  #start(callId: string, name: string, input: Input): void {
    const facts = name === "create" ? ({ action: "create", subject: callId } as const) : {};
    this.#out.push({ type: "tool.started", callId, name, input, ...facts });
  }

  #end(callId: string, result: ToolResult): void {
    this.#out.push({ type: "tool.ended", callId, ...result });
  }

  #placeOf({ prompt: { turnId } }: Turn) {
    const { worker, process } = this.#machine;
    return { chatId: this.#request.chatId, turnId, worker, process, placement: this.placement };
  }
}

type Input = Extract<ClientEvent, { type: "tool.started" }>["input"];

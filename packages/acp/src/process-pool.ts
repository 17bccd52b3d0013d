import { FarhandError } from "@farhand/core";
import { abortable, onAbort } from "@farhand/core/support";
import { instructionsDiffer, type InstructionVersions } from "@farhand/workdirs";
import { AgentProcess, type Launch, type ProcessOptions } from "./agent-process.ts";
import { estimates } from "./limits.ts";
import { residentBytes } from "./memory.ts";

interface Member {
  process: AgentProcess;
  /** The chats that have a session in it, or are about to. */
  tenants: Set<object>;
  /** The instruction files as they were when it first met them. */
  instructions: Map<string, string>;
  turns: number;
  /** As last measured, plus an estimate for each session since. */
  bytes: number;
  /** False until it has had a session, and so grown to its working size. */
  warm: boolean;
  usedAt: number;
  leaving: boolean;
}

interface SeatRequest {
  launch: Launch;
  /** It is given the process that it had before, while that lasts. */
  tenant: object;
  /** Copilot reads each of these once, so a process that has met another version will not do. */
  instructions?: InstructionVersions;
}

interface Waiter extends SeatRequest {
  seat: (member: Member) => void;
  refuse: (error: unknown) => void;
}

/** A turn's hold on a process, which is not recycled until every hold is disposed of. */
export interface Seat extends Disposable {
  process: AgentProcess;
}

const measureEveryMs = 2000;

/** Warm agent processes within a memory budget. Turns are seated in the order in which they came. */
export class ProcessPool implements AsyncDisposable {
  readonly #options: ProcessOptions;
  readonly #members = new Set<Member>();
  readonly #waiters = new Set<Waiter>();
  /** The least that each agent's process has been seen to take. */
  readonly #baseBytes = new Map<string, number>();
  #cancelTimer?: () => void;
  #closed = false;

  constructor(options: ProcessOptions) {
    this.#options = options;
  }

  get processes(): { agent: string; pid: number | undefined; bytes: number; turns: number }[] {
    return [...this.#members].map(({ process, bytes, turns }) => {
      return { agent: process.launch.agent.name, pid: process.pid, bytes, turns };
    });
  }

  async seat(request: SeatRequest, signal: AbortSignal, onWait = () => {}): Promise<Seat> {
    const { limits, clock } = this.#options;
    signal.throwIfAborted();
    if (this.#closed) throw closed();
    const { promise, resolve, reject } = Promise.withResolvers<Member>();
    const waiter = { ...request, seat: resolve, refuse: reject };
    const giveUp = (error: unknown) => {
      if (!this.#waiters.delete(waiter)) return;
      reject(error);
      this.#serve();
    };
    this.#waiters.add(waiter);
    this.#serve();
    if (this.#waiters.size > limits.queuedTurns)
      giveUp(full(`${limits.queuedTurns} turns are waiting`));
    if (this.#waiters.has(waiter)) onWait();
    const cancel = clock.after(limits.queueMs, () =>
      giveUp(full(`none came free in ${limits.queueMs / 1000} s`)),
    );
    const stopWatching = onAbort(signal, () => giveUp(signal.reason));
    const member = await promise.finally(cancel).finally(stopWatching);

    using seat = new DisposableStack();
    seat.defer(() => {
      member.turns--;
      member.warm = true;
      member.usedAt = clock.now();
      this.#serve();
    });
    await abortable(member.process.ready, signal);
    return Object.assign(seat.move(), { process: member.process });
  }

  /** The tenant no longer has a session in any process. */
  leave(tenant: object): void {
    for (const { tenants } of this.#members) tenants.delete(tenant);
    this.#serve();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closed = true;
    this.#cancelTimer?.();
    for (const { refuse } of this.#waiters) refuse(closed());
    this.#waiters.clear();
    await Promise.all([...this.#members].map(({ process }) => process.stop()));
  }

  #serve(): void {
    const { limits, clock } = this.#options;
    for (const member of this.#members) {
      const rested = clock.now() - member.usedAt >= limits.idleMs;
      if (member.turns === 0 && (rested || !this.#usable(member))) this.#stop(member);
    }
    for (const waiter of this.#waiters) {
      const member = this.#place(waiter);
      if (!member) return;
      for (const { tenants } of this.#members) tenants.delete(waiter.tenant);
      member.tenants.add(waiter.tenant);
      for (const [path, version] of waiter.instructions ?? [])
        member.instructions.set(path, version);
      member.turns++;
      this.#waiters.delete(waiter);
      waiter.seat(member);
    }
  }

  #usable({ process, leaving }: Member): boolean {
    return !leaving && !process.stuck && !process.gone.aborted;
  }

  /** Finds or starts a process for the waiter. Failing that, it begins to make room. */
  #place({ launch, tenant, instructions = new Map() }: Waiter): Member | undefined {
    const { agent, key } = launch;
    const members = [...this.#members];
    const fitting = members.filter(
      (one) =>
        this.#usable(one) &&
        one.process.launch.key === key &&
        !instructionsDiffer(one.instructions, instructions),
    );
    const own = fitting.find(({ tenants }) => tenants.has(tenant));
    if (own) return own;

    const most = agent.sessions ?? (agent.isCopilot ? 100 : 1);
    const shared = fitting.find(({ tenants }) => tenants.size < most);
    const needed = shared
      ? estimates.sessionBytes
      : (this.#baseBytes.get(agent.name) ?? estimates.processBytes);
    const used = members.reduce((sum, { bytes }) => sum + bytes, 0);
    const alone = members.every((member) => member === shared && member.turns === 0);
    if (used + needed <= this.#options.limits.memoryBytes || alone) {
      if (shared) shared.bytes += needed;
      return shared ?? this.#start(launch, needed);
    }
    const idle = members.filter((member) => member.turns === 0 && member !== shared);
    const [oldest] = idle.sort((a, b) => a.usedAt - b.usedAt);
    if (oldest && !idle.some(({ leaving }) => leaving)) this.#stop(oldest);
    return undefined;
  }

  #start(launch: Launch, bytes: number): Member {
    const process = new AgentProcess(launch, this.#options);
    const usedAt = this.#options.clock.now();
    const member = {
      process,
      bytes,
      usedAt,
      tenants: new Set<object>(),
      instructions: new Map<string, string>(),
      turns: 0,
      warm: false,
      leaving: false,
    };
    this.#members.add(member);
    process.ready.catch(() => (member.leaving = true));
    void process.ended.then(() => {
      this.#members.delete(member);
      this.#serve();
    });
    if (!this.#cancelTimer) this.#measureLater();
    return member;
  }

  #stop(member: Member): void {
    member.leaving = true;
    void member.process.stop();
  }

  #measureLater(): void {
    const idle = this.#closed || this.#members.size === 0;
    this.#cancelTimer = idle
      ? undefined
      : this.#options.clock.after(measureEveryMs, () => {
          void Promise.allSettled([...this.#members].map((one) => this.#measure(one))).then(() => {
            this.#serve();
            this.#measureLater();
          });
        });
  }

  async #measure(member: Member): Promise<void> {
    const { process } = member;
    const working = member.warm || process.listeners.size > 0;
    const bytes = working && process.pid && (await residentBytes(process.pid));
    if (!bytes || member.leaving) return;
    const { name } = process.launch.agent;
    member.bytes = bytes;
    this.#baseBytes.set(name, Math.min(bytes, this.#baseBytes.get(name) ?? Infinity));
    const { processBytes, memoryBytes } = this.#options.limits;
    if (bytes > Math.min(processBytes, memoryBytes)) member.leaving = true;
  }
}

function closed(): FarhandError {
  return new FarhandError("closed", "The chat client is closed.");
}

function full(why: string): FarhandError {
  const message = `The ACP agents have used up their memory budget, and ${why}. Try again later, or raise the budget.`;
  return new FarhandError("limit_exceeded", message);
}

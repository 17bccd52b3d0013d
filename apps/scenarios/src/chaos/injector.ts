import { setTimeout } from "node:timers/promises";
import type { Fault, Target } from "./fault.ts";
import { Random } from "./random.ts";
import type { Rig } from "./rig.ts";
import type { Traffic } from "./traffic.ts";
import { until } from "./until.ts";
import type { WatchedChat } from "./watched-chat.ts";

/** No plan is silent for this long by itself. */
const suspectMs = 4000;
/** How long anything may take once every fault has been mended. */
export const patienceMs = 60_000;
/** How long a fault waits for the phase that it aims at, before any will do. */
const aimMs = 2000;
const maxAttempts = 25;

interface Attempt {
  fault: Fault;
  /** Its place in the schedule. */
  index: number;
  misses: number;
}

/** Starts faults in the order given, each when there is work for it to land on. */
export class Injector {
  /** The kind of each fault that has landed. */
  readonly landed: string[] = [];
  readonly log: string[] = [];
  /** The chats whose turn stood still with nothing broken. The first one ends the faults. */
  readonly stuck: WatchedChat[] = [];
  readonly #rig: Rig;
  readonly #traffic: Traffic;
  readonly #seed: number;
  readonly #failed = new AbortController();
  readonly #signal: AbortSignal;
  readonly #claimed = new Set<string>();
  #running = 0;
  #started = 0;

  constructor(rig: Rig, traffic: Traffic, seed: number, signal: AbortSignal) {
    this.#rig = rig;
    this.#traffic = traffic;
    this.#seed = seed;
    this.#signal = AbortSignal.any([signal, this.#failed.signal]);
  }

  /** Resolves with everything mended. Throws if a process died by itself, or a fault cannot land. */
  async inject(faults: Fault[]): Promise<void> {
    const queue = faults.map((fault): Attempt => ({ fault, index: this.#started++, misses: 0 }));
    try {
      while (this.stuck.length === 0) {
        if (queue.length === 0) await this.#mended();
        const next = queue.shift();
        if (!next) break;
        await this.#start(next, queue);
      }
      await this.#mended();
    } catch (error) {
      // A fault that is under way may be about to start a process, which must not outlive the run.
      await until(() => this.#running === 0, patienceMs);
      throw this.#signal.aborted ? this.#signal.reason : error;
    }
  }

  async #start(attempt: Attempt, queue: Attempt[]): Promise<void> {
    const { fault, index, misses } = attempt;
    const random = new Random(this.#seed, "fault", index);
    await setTimeout(random.between(20, 280) + misses * 100);
    const target = await this.#aim(fault, random, `fault${index}-${misses}`);
    if (!target) return;

    const claims = claimsOf(fault, target);
    const note = (what: string) => {
      const where = `chat ${target.chat.id} on ${target.machine.name}`;
      this.log.push(`${new Date().toISOString()} ${index} ${what}: ${fault.kind}, ${where}`);
    };
    for (const claim of claims) this.#claimed.add(claim);
    this.#running++;
    note("begins");
    void fault
      .inject(target)
      .then((outcome) => {
        note(outcome ?? "mended");
        if (outcome !== "missed") this.landed.push(fault.kind);
        else if (misses + 1 < maxAttempts) queue.unshift({ ...attempt, misses: misses + 1 });
        else throw new Error(`The fault "${fault.kind}" missed ${maxAttempts} times.`);
      })
      .catch((error: unknown) => this.#failed.abort(error))
      .finally(() => {
        for (const claim of claims) this.#claimed.delete(claim);
        this.#running--;
      });
  }

  /** Undefined if a turn is stuck. */
  async #aim(fault: Fault, random: Random, name: string): Promise<Target | undefined> {
    const rig = this.#rig;
    const traffic = this.#traffic;
    const [whichChat, whichOther] = [random.fraction(), random.fraction()];
    const phase = fault.aimsAt && random.pick(fault.aimsAt);
    const aimUntil = performance.now() + aimMs;
    let calmSince = performance.now();
    for (; ; await setTimeout(20, undefined, { signal: this.#signal })) {
      this.#checkAlive();
      const now = performance.now();
      if (this.#running > 0) calmSince = now;
      const chats = [...traffic.active];
      // The next kill or abort would end a stuck turn and hide it, so faults wait for a silent one.
      const silent = chats.filter((chat) => chat.busy && now - chat.progressAt > suspectMs);
      const targets = chats.flatMap((chat): Target[] => {
        const machine = rig.machines.find((candidate) => candidate.name === chat.worker);
        const others = rig.machines.filter((candidate) => candidate !== machine);
        const other = others[Math.floor(whichOther * others.length)];
        if (!machine || !other || !chat.inFlight || !machine.process.running) return [];
        if (fault.landsOn?.(chat) === false) return [];
        if (phase && now < aimUntil && !chat.activity.isIn(phase)) return [];
        const target = { rig, traffic, chat, machine, other, name, random };
        return claimsOf(fault, target).some((claim) => this.#claimed.has(claim)) ? [] : [target];
      });
      const target = targets[Math.floor(whichChat * targets.length)];
      if (target && silent.length === 0) return target;
      if (now - calmSince < patienceMs) continue;
      if (silent.length === 0)
        throw new Error("No chat takes prompts, although nothing is broken.");
      this.stuck.push(...silent);
      return undefined;
    }
  }

  async #mended(): Promise<void> {
    if (!(await until(() => this.#running === 0, 3 * patienceMs, this.#signal))) {
      throw new Error("A fault was never mended: a process did not come back, or did not answer.");
    }
    this.#signal.throwIfAborted();
    this.#checkAlive();
  }

  #checkAlive(): void {
    const { sources, machines } = this.#rig;
    const expected = [
      ...sources.map(({ process }) => ({ claim: "source", process })),
      ...machines.map(({ name, process }) => ({ claim: `worker ${name}`, process })),
    ];
    for (const { claim, process } of expected) {
      if (process.running || this.#claimed.has(claim)) continue;
      throw new Error(`The ${claim} died by itself:\n${process.stderr.slice(-2000)}`);
    }
  }
}

function claimsOf({ claims }: Fault, { machine }: Target): string[] {
  return claims.map((claim) => (claim === "source" ? claim : `${claim} ${machine.name}`));
}

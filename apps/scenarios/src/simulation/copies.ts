import { hash } from "node:crypto";
import { FarhandError } from "@farhand/core";
import { KeyedSerial, Serial, sleep } from "@farhand/core/support";
import type {
  AdoptRequest,
  Capture,
  CaptureRequest,
  CopyRequest,
  Pack,
  PackReader,
  Restored,
  Supply,
} from "@farhand/core/workdirs";
import type { HostedCopies } from "@farhand/workdirs/local";
import type { Machine } from "./backend.ts";
import { notModelled } from "./disk.ts";

/** Where every machine has the user's project. */
export const projectPath = "/projects/app";

/** All captures share this pack. Nothing reads it, so it only has to come in several pieces. */
const history = Buffer.from("history ".repeat(32));
const pieceBytes = 64;
/** For how long a copy that was asked for stays, unless a session comes for it. */
const promiseMs = 60_000;

/** A model of a machine's projects and copies. The last pack of a capture lists its files. */
export class Copies implements HostedCopies {
  readonly directory = "/copies";
  readonly #machine: Machine;
  readonly #onMade: (key: string) => void;
  readonly #writes = new KeyedSerial();
  readonly #arrivals = new Serial();
  /** The directory of each open session. */
  readonly #sessions = new Set<{ cwd: string | null }>();

  constructor(machine: Machine, onMade: (key: string) => void) {
    this.#machine = machine;
    this.#onMade = onMade;
  }

  async capture({ path }: CaptureRequest, signal: AbortSignal): Promise<Capture> {
    const { disk, audit, worker } = this.#machine;
    await this.#work(signal);
    const files = [...disk.files(path).add("project/readme")];
    const id = disk.snapshot(path);
    const packs = [history, Buffer.from(JSON.stringify(files))].map((bytes) => {
      const pack = { id: hash("sha256", bytes), size: bytes.length };
      disk.packs.set(pack.id, bytes);
      return pack;
    });
    audit.captures.set(id, files);
    const host = worker ?? "source";
    return {
      id,
      packs,
      project: { id: hash("md5", host), path: projectPath, host, subdirectory: "" },
    };
  }

  readonly readPack: PackReader = ({ id }, from, signal) => {
    const bytes = this.#machine.disk.packs.get(id);
    if (!bytes) throw new FarhandError("not_found", `This machine has no pack ${id}.`);
    if (from > 0) this.#machine.audit.reach("a pack goes on to the store from where it was cut");
    return this.#slowly(bytes.subarray(from), signal);
  };

  inspect = notModelled;
  setupOf = () => undefined;

  async has(key: string): Promise<boolean> {
    const { disk, process } = this.#machine;
    const copy = disk.copies.get(key);
    if (copy) copy.promisedUntil = process.now() + promiseMs;
    return copy?.stored !== undefined;
  }

  make(request: CopyRequest, supply: Supply, signal: AbortSignal): Promise<Restored> {
    const { key, id } = request;
    const { disk, process } = this.#machine;
    return this.#writes.run(key, async () => {
      await this.adopt(request, supply.readPack, signal);
      const files = await disk.filesOf(id, () => supply.readLog(0));
      signal.throwIfAborted();
      const cwd = this.#pathOf(key);
      disk.copies.set(key, { promisedUntil: 0 });
      disk.directories.set(cwd, new Set());
      await this.#work(signal);
      disk.directories.set(cwd, new Set(files));
      disk.copies.set(key, { stored: id, promisedUntil: process.now() + promiseMs });
      this.#onMade(key);
      return { cwd, saves: [] };
    });
  }

  adopt({ bases }: AdoptRequest, readPack: PackReader, signal: AbortSignal): Promise<void> {
    const { disk } = this.#machine;
    return this.#arrivals.run(async () => {
      for (const { id, packs } of bases) {
        let last: Buffer = Buffer.alloc(0);
        for (const pack of packs) last = await this.#fetch(pack, readPack, signal);
        disk.adopt(id, JSON.parse(String(last)) as string[]);
      }
    });
  }

  confirm(key: string, id: string): Promise<void> {
    return this.#writes.run(key, async () => {
      const copy = this.#machine.disk.copies.get(key);
      if (copy?.stored !== undefined) copy.stored = id;
    });
  }

  keys(): string[] {
    return [...this.#machine.disk.copies.keys()];
  }

  hold(key: string, cwd: string | null): Disposable {
    const session = { cwd };
    this.#sessions.add(session);
    const copy = this.#machine.disk.copies.get(key);
    if (copy) copy.promisedUntil = 0;
    return { [Symbol.dispose]: () => void this.#sessions.delete(session) };
  }

  remove(key: string): Promise<void> {
    return this.#writes.run(key, async () => this.#drop(key));
  }

  /** Evicts every copy that is not in use and has nothing that the store lacks. */
  evict(): void {
    const { disk, process, audit } = this.#machine;
    for (const [key, { stored, promisedUntil }] of disk.copies) {
      const cwd = this.#pathOf(key);
      const isHeld = this.#sessions.values().some((session) => session.cwd === cwd);
      if (isHeld || process.now() < promisedUntil || stored !== disk.snapshot(cwd)) continue;
      this.#drop(key);
      audit.reach("a copy is evicted");
    }
  }

  #drop(key: string): void {
    const { disk } = this.#machine;
    disk.copies.delete(key);
    disk.directories.delete(this.#pathOf(key));
  }

  async #fetch(pack: Pack, readPack: PackReader, signal: AbortSignal): Promise<Buffer> {
    const { disk, audit } = this.#machine;
    let held = disk.packs.get(pack.id) ?? Buffer.alloc(0);
    if (held.length === pack.size) return held;
    if (held.length > 0) audit.reach("a pack goes on to a worker from where it was cut");
    for await (const bytes of readPack(pack, held.length, signal)) {
      for await (const piece of this.#slowly(bytes, signal)) {
        held = Buffer.concat([held, piece]);
        // A capture here may have made the pack meanwhile.
        if (held.length > (disk.packs.get(pack.id)?.length ?? 0)) disk.packs.set(pack.id, held);
      }
    }
    audit.check(hash("sha256", held) === pack.id, `Packs: ${pack.id} arrived with other bytes.`);
    return held;
  }

  /** As over a slow link. */
  async *#slowly(bytes: Uint8Array, signal: AbortSignal): AsyncGenerator<Uint8Array> {
    for (let at = 0; at < bytes.length; at += pieceBytes) {
      await this.#work(signal, 1000);
      yield bytes.subarray(at, at + pieceBytes);
    }
  }

  #pathOf(key: string): string {
    return `${this.directory}/${key}`;
  }

  #work(signal: AbortSignal, maxMs = 200): Promise<void> {
    return sleep(this.#machine.process, this.#machine.dice.duration(maxMs), signal);
  }
}

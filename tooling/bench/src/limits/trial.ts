import { readFileSync, writeFileSync } from "node:fs";
import { messageOf } from "@farhand/core";
import { abortable } from "@farhand/core/support";
import { figure, printRow } from "../report.ts";

export const MiB = 2 ** 20;
/** Every process on trial runs with this heap. Buffers lie outside it, so its peak is watched too. */
export const heapCap = "--max-old-space-size=512";
const most = { residentMiB: 1024, refusalMs: 5000, workMs: 90_000 };

export interface Door {
  name: string;
  /** The processes that take the input. */
  pids(): number[];
  /** Throws unless another chat is whole, and can go on. */
  checkBystander(): Promise<void>;
}

/** Linux alone keeps a process's peak, and lets it be reset. */
function peakMiB(pid: number): number {
  try {
    return (
      Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024
    );
  } catch {
    return 0;
  }
}

/** `work` resolves if the input was taken, and otherwise throws what the user would be told. */
export async function attempt(
  door: Door,
  input: string,
  expected: "works" | RegExp,
  work: () => Promise<unknown>,
): Promise<void> {
  for (const pid of door.pids()) writeFileSync(`/proc/${pid}/clear_refs`, "5");
  let peak = 0;
  const look = () => (peak = Math.max(peak, ...door.pids().map(peakMiB)));
  const watch = setInterval(look, 20);
  const start = performance.now();
  const refusal = await abortable(work(), AbortSignal.timeout(most.workMs)).then(
    () => undefined,
    messageOf,
  );
  const ms = performance.now() - start;
  clearInterval(watch);
  look();

  const asExpected = expected === "works" ? !refusal : expected.test(refusal ?? "");
  const faults = [
    !asExpected && (refusal?.slice(0, 300).replaceAll(/\s+/g, " ") ?? "it was taken"),
    expected !== "works" && ms > most.refusalMs && "slow",
    peak > most.residentMiB && "too much memory",
    await door.checkBystander().then(() => false, messageOf),
  ].filter(Boolean);
  if (faults.length > 0) process.exitCode = 1;
  const result = expected === "works" ? "works" : "refused";
  printRow(
    `${door.name}: ${input}`,
    `${figure(ms)} ms, ${figure(peak)} MiB`,
    faults.length > 0 ? `**missed: ${faults.join("; ")}**` : result,
  );
}

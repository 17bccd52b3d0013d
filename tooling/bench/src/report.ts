export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median time of each task. They take turns, after one round that warms them up. */
export async function interleaved(
  rounds: number,
  ...tasks: (() => Promise<number>)[]
): Promise<number[]> {
  const times = tasks.map((): number[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, task] of tasks.entries()) times[index]?.push(await task());
  }
  return times.map((each) => median(each.slice(1)));
}

export function figure(value: number): string {
  return value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 2 : 0 });
}

export function printRow(...cells: (string | number)[]): void {
  process.stdout.write(
    `| ${cells.map((cell) => (typeof cell === "number" ? figure(cell) : cell)).join(" | ")} |\n`,
  );
}

export function printHead(title: string, ...columns: string[]): void {
  process.stdout.write(`\n### ${title}\n\n`);
  printRow(...columns);
  printRow(...columns.map(() => "---"));
}

/** A measured value beside its target. A miss is marked, and makes the run exit with 1. */
export function against(value: number, relation: "≥" | "≤", target: number, unit = "x"): string {
  const holds = relation === "≥" ? value >= target : value <= target;
  if (!holds) process.exitCode = 1;
  const text = `${figure(value)}${unit} (${relation} ${target.toLocaleString("en")})`;
  return holds ? text : `**${text} missed**`;
}

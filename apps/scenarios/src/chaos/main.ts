import { randomInt } from "node:crypto";
import { parseArgs } from "node:util";
import { messageOf } from "@farhand/core";
import { parseOrThrow } from "@farhand/core/support";
import { z } from "zod";
import { diskFaults } from "./disk-faults.ts";
import { runChaos } from "./run.ts";

const usage = `Usage: ./dev chaos [OPTIONS]

Runs concurrent chats on real source and worker processes and the real Copilot runtime, breaks
things while turns are in flight, and then holds the store against what the users, the model and
the tools saw.

  --seed N        default: a random one
  --faults N      default: 1000
  --chats N       how many at a time; default: 6
  --workers N     default: 2
  --sources N     1, or 2 on a MongoDB replica set of three; default: 1
  --store KIND    sqlite or mongo; default: sqlite for one source
  --keep          keep the logs of a run that passes, too
  --help

The same seed and options give the same faults in the same order, and the same prompts. Timing is
not replayed, so a fault may land on another chat or at another point of its turn.

It exits with 0 only if no commit or file was lost, every copy held its project and its own work
alone, no tool was repeated, every turn ended once, no process leaked, no chat had a second writer,
and enough turns completed for that to mean something. Otherwise it keeps the logs.`;

const whole = (least: number) =>
  z.string().regex(/^\d+$/, "Expected a whole number").transform(Number).pipe(z.int().min(least));

const optionsSchema = z
  .object({
    seed: whole(0).default(() => randomInt(1_000_000)),
    faults: whole(1).default(1000),
    chats: whole(1).default(6),
    workers: whole(2).default(2),
    sources: whole(1).pipe(z.int().max(2)).default(1),
    store: z.enum(["sqlite", "mongo"]).optional(),
  })
  .refine(({ sources, store }) => sources === 1 || store !== "sqlite", "Two sources need mongo")
  .transform(({ store, ...rest }) => ({
    ...rest,
    store: store ?? (rest.sources > 1 ? "mongo" : "sqlite"),
  }));

const print = (text: string) => void process.stdout.write(`${text}\n`);

async function main(): Promise<boolean> {
  const text = { type: "string" } as const;
  const flags = {
    seed: text,
    faults: text,
    chats: text,
    workers: text,
    sources: text,
    store: text,
  };
  const switches = { keep: { type: "boolean" }, help: { type: "boolean", short: "h" } } as const;
  const { values } = parseArgs({ options: { ...flags, ...switches } });
  if (values.help) {
    print(usage);
    return true;
  }
  const options = parseOrThrow(optionsSchema, values, "The command line");
  const args = Object.entries(options).map(([name, value]) => `--${name} ${value}`);
  const replay = `./dev chaos ${args.join(" ")}`;
  print(`Seed ${options.seed}. The same faults and prompts, but not the same timing: ${replay}`);
  if (diskFaults(options.store).length === 0) print("No full disks: they need Linux's prlimit.");

  const stop = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) {
    process.once(name, () => stop.abort(new Error("Stopped before a verdict.")));
  }
  const passed = await runChaos({ ...options, keep: values.keep, print, signal: stop.signal });
  print(passed ? "\nPassed." : `\nFailed: ${replay}`);
  return passed;
}

try {
  process.exitCode = (await main()) ? 0 : 1;
} catch (error) {
  process.stderr.write(`${messageOf(error)}\n`);
  process.exitCode = 2;
}

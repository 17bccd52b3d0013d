import { appendFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fingerprintCommand } from "./project.ts";

/** Set to the scratch directory in every process of a run. It marks them, and leads to the ledger. */
export const runVariable = "FARHAND_CHAOS";
/** Set to a worker's name in it and all that it starts. */
export const machineVariable = "FARHAND_CHAOS_MACHINE";
/** Set to a plan's id in the child of that plan's slow command. */
export const planVariable = "FARHAND_CHAOS_PLAN";

/** Of one length, so that a line torn by a full disk cannot pass for another token. */
export const tokenOf = (n: number) => `token${String(n).padStart(7, "0")}`;
export const tokensIn = (text: string): string[] => text.match(/token\d{7}/g) ?? [];
/** What a command leaves in its working directory, if its chat is in a pool or a copy. */
export const fileOf = (token: string) => token.replace("token", "file");
export const filesIn = (text: string): string[] => text.match(/file\d{7}/g) ?? [];

/**
 * A slow command has a child, which it ends only if it is still wanted. Once its runtime has died
 * or its turn is over, both stay until they are killed: a leak does not clear up by itself.
 */
const script = `token=$1 plan=$2 seconds=$3 runtime=$4
echo "$token" >> "$${runVariable}/ledger"
if [ "$seconds" != 0 ]; then
  ${planVariable}=$plan sleep 3600 &
  sleep "$seconds"
  if kill -0 "$runtime" && [ ! -e "$${runVariable}/over/$plan" ]; then kill $!; fi
  wait
fi
case $plan in pool* | copy*) touch "file\${token#token}" && ls ;; esac
case $plan in *copy*) ${fingerprintCommand} ;; esac
echo "done $token"
`;

/** The record of what tools really did. The product knows nothing of it. */
export class Ledger {
  readonly #directory: string;

  constructor(directory: string) {
    this.#directory = directory;
  }

  async create(): Promise<void> {
    await mkdir(join(this.#directory, "over"));
    await writeFile(join(this.#directory, "ledger"), "");
    await writeFile(join(this.#directory, "step.sh"), script);
  }

  add(token: string): Promise<void> {
    return appendFile(join(this.#directory, "ledger"), `${token}\n`);
  }

  /** A shell command that adds `token`, and then takes `ms`. */
  command(token: string, planId: string, ms: number): string {
    return `sh "$${runVariable}/step.sh" ${token} ${planId} ${ms / 1000} $PPID`;
  }

  markOver(planId: string): Promise<void> {
    return writeFile(join(this.#directory, "over", planId), "");
  }

  /** One entry for each run of a tool. */
  async tokens(): Promise<string[]> {
    return tokensIn(await readFile(join(this.#directory, "ledger"), "utf8"));
  }
}

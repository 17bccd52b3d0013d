import type { ChatEvent } from "@farhand/core";
import { fileOf, filesIn } from "./ledger.ts";
import { fingerprintIn } from "./project.ts";

const commandsIn = (log: ChatEvent[]) =>
  log
    .filter((event) => event.type === "tool.ended")
    .filter(
      (end) => end.status === "succeeded" && filesIn(end.output).includes(fileOf(end.callId)),
    );

/** The file of each call that the log knows of. */
export const filesMadeIn = (log: ChatEvent[]) =>
  log.flatMap((event) => (event.type === "tool.started" ? fileOf(event.callId) : []));

/**
 * Yields what is wrong if a command saw another project than the one that was sent, which has one of
 * the fingerprints in `sent`, or saw one of the files in `foreign`.
 */
export function* wrongCopies(
  log: ChatEvent[],
  sent: string[],
  foreign: Set<string>,
): Generator<string> {
  let possible = sent;
  for (const { callId, output } of commandsIn(log)) {
    const seen = fingerprintIn(output) ?? "nothing";
    if (possible.includes(seen)) possible = [seen];
    else yield `call ${callId} saw the project as ${seen}, and not as it was sent`;
    for (const file of filesIn(output).filter((name) => foreign.has(name)))
      yield `its copy has ${file}, of another chat`;
  }
}

/** Whether a command ran in a copy that was made after another had been worked in. */
export function wasCopiedAgain(log: ChatEvent[]): boolean {
  const commands = commandsIn(log);
  const [first = Infinity, last = 0] = [commands[0]?.seq, commands.at(-1)?.seq];
  return log.some((e) => e.type === "chat.placed" && e.copy && first < e.seq && e.seq < last);
}

/** Whether a checkpoint was stored after a command had made its file. */
export function wasSaved(log: ChatEvent[]): boolean {
  const first = commandsIn(log)[0]?.seq ?? Infinity;
  return log.some(({ type, seq }) => type === "checkpoint.saved" && seq > first);
}

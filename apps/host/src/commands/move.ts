import { resolve } from "node:path";
import type { FarhandClient } from "@farhand/client";
import { FarhandError, type Save } from "@farhand/core";
import { describePlace } from "@farhand/core/chat";
import { describeSave, listFiles, recoverCommand, shellWord } from "@farhand/core/workdirs";
import { fromHere } from "../chat-settings.ts";
import { advice } from "../command-line.ts";
import { connect, connectWithWorkers, type StoreOption, workerOf } from "../connect.ts";
import { inert, jsonLine, minuteOf, print, say } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

export async function move(
  given: string,
  options: StoreOption & { to: string; cwd?: string; files: boolean },
): Promise<void> {
  const { to, cwd, files } = options;
  const request = fromHere(
    { to: to === "." ? null : to, cwd, files },
    options.server ? undefined : resolve("."),
  );
  const both = async (client: FarhandClient) => [
    ...(await workerOf(given)(client)),
    ...(request.to ? [request.to] : []),
  ];
  await using source = await connectWithWorkers(options, both);
  const { client } = source;
  const { id, lastSeq } = await client.findChat(given);
  const chat = await withProgress("Moving", () => client.move(id, request));
  for await (const event of client.history(id, lastSeq)) {
    if (event.type === "turn.ended" && event.error) say(advice(event.error.message), "yellow");
    if (event.type === "notice" && event.level !== "info" && !event.turnId)
      say(advice(event.text), "yellow");
  }
  say(
    `Chat ${id} is now on ${describePlace(chat.worker)}${chat.cwd ? `, in ${chat.cwd}` : ""}.`,
    "reset",
  );
  const next = source.standalone ? "is paused. Go on" : "goes on there. Follow it";
  if (chat.turn) say(advice(`Its turn ${next} with: farhand attach ${id}`));
}

interface RecoverOptions extends StoreOption {
  worker?: string;
  into?: string;
  discard?: boolean;
  json?: boolean;
}

export async function recover(id: string | undefined, options: RecoverOptions): Promise<void> {
  if (id === undefined && (options.into !== undefined || options.discard))
    throw new FarhandError("invalid_input", "Name the save. `farhand recover` lists them.");
  const worker = options.worker === "." ? undefined : options.worker;
  await using source = await connect(options, async () => (worker ? [worker] : []));
  const { client } = source;
  if (id === undefined) {
    const saves = await client.saves({ worker });
    if (options.json) return print(jsonLine(saves));
    if (saves.length === 0) return say(`Nothing is saved on ${describePlace(worker ?? null)}.`);
    return print(inert(saves.map(saveLines).join("")));
  }
  if (options.discard) {
    await client.discardSave(id, { worker });
    return say(`Save ${id} is deleted.`, "reset");
  }
  const isHere = worker === undefined && !source.remote;
  const into = isHere && options.into !== undefined ? resolve(options.into) : options.into;
  const recovered = await client.recover(id, { worker, into });
  if (options.json) return print(jsonLine(recovered));
  const { cwd, from, save } = recovered;
  const tell = (text: string) => say(advice(text), "yellow");
  if (save) tell(describeSave(save, worker ?? null));
  if (cwd !== from && into === undefined)
    tell(
      `${from} has changed since the save, or is in use, and was left alone. To put the save there all the same, after saving what is there now: ${recoverCommand(worker ?? null, id)} --into ${shellWord(from)}`,
    );
  say(`The saved files are in ${cwd}.`, "reset");
}

function saveLines({ id, at, cwd, bytes, removed, overwritten }: Save): string {
  const files = Object.entries({ removed, overwritten })
    .filter(([, list]) => list.paths.length > 0)
    .map(([fate, list]) => `  ${fate}: ${listFiles(list)}\n`);
  return `${id}  ${minuteOf(at)}  ${(bytes / 2 ** 20).toFixed(1)} MiB  ${cwd}\n${files.join("")}`;
}

import { type ApprovalMode, FarhandError, fromErrorInfo } from "@farhand/core";
import { connect, type StoreOption, workerOf } from "../connect.ts";
import { excerpt, printList, say } from "../terminal/output.ts";
import { watchTurn } from "../watch-turn.ts";

type Options = StoreOption & { json?: boolean };

function noTurn(id: string): FarhandError {
  return new FarhandError(
    "not_found",
    `Chat ${id} has no turn running. \`farhand show ${id}\` prints it.`,
  );
}

/** Follows the running turn, and then each that is queued. */
export async function attach(
  given: string,
  { approve, json, ...options }: Options & { approve: ApprovalMode },
): Promise<void> {
  await using source = await connect({ ...options, staying: true }, workerOf(given));
  const { client } = source;
  let chat = await client.findChat(given);
  const { id } = chat;
  if (chat.status !== "running") throw noTurn(id);
  if (approve === "none") await client.tighten(id, approve);
  const secrets = source.secretsOf(chat);
  await secrets.give();
  while (chat.status === "running") {
    const turnId = chat.turn?.id ?? chat.queue[0] ?? "";
    const start = async () => turnId;
    if ((await watchTurn({ client, secrets, chat, approve, json, start })) === "aborted") return;
    chat = await client.getChat(id);
  }
}

export async function steer(given: string, text: string, options: Options): Promise<void> {
  await using source = await connect(options, workerOf(given));
  const { id, turn } = await source.client.findChat(given);
  if (!turn) throw noTurn(id);
  const steered = await source.client.send(id, { text, steer: true });
  say(
    steered.id === turn.id
      ? "The running turn will be told."
      : "It came too late to steer, and runs as the next turn.",
  );
}

export async function stop(given: string, options: Options): Promise<void> {
  await using source = await connect(options, workerOf(given));
  const { id, status, turn, lastSeq } = await source.client.findChat(given);
  await source.client.abort(id, turn?.id);
  for await (const event of source.client.history(id, lastSeq)) {
    if (
      event.type === "turn.ended" &&
      event.turnId === turn?.id &&
      event.error?.code === "worker_offline"
    )
      throw fromErrorInfo(event.error);
  }
  say(
    status === "running" ? `The turn of chat ${id} has ended.` : `Chat ${id} had no turn running.`,
  );
}

export async function compact(
  given: string,
  hint: string | undefined,
  options: Options,
): Promise<void> {
  await using source = await connect({ ...options, staying: true }, workerOf(given));
  const { client } = source;
  const chat = await client.findChat(given);
  const { id } = chat;
  const secrets = source.secretsOf(chat);
  await secrets.give();
  const start = async () => (await client.send(id, { text: hint ?? "", compact: true })).id;
  await watchTurn({ client, secrets, chat, approve: "ask", json: options.json, start });
}

interface QueueOptions extends Options {
  edit?: string;
  first?: boolean;
  remove?: boolean;
}

/** `turn` is a queued turn's id, or enough of its start to tell it from the others. */
export async function queue(
  given: string,
  turn: string | undefined,
  options: QueueOptions,
): Promise<void> {
  const { edit: text, first, remove } = options;
  if ((turn !== undefined) !== Boolean(text !== undefined || first || remove)) {
    throw new FarhandError(
      "invalid_input",
      "To change the queue, name a turn and give --edit, --first or --remove.",
    );
  }
  await using source = await connect(options);
  const { client } = source;
  const { id } = await client.findChat(given);
  if (turn !== undefined) {
    const [found, other] = (await client.queue(id)).filter((queued) => queued.id.startsWith(turn));
    if (!found || other)
      throw new FarhandError(
        "not_found",
        `${other ? "More than one" : "No"} queued turn starts with ${turn}.`,
      );
    await (remove
      ? client.removeQueued(id, found.id)
      : client.editQueued(id, found.id, { text, first }));
  }
  await printList(await client.queue(id), {
    json: options.json,
    head: ["TURN", "PROMPT"],
    row: (queued) => [queued.id.slice(0, 8), excerpt(queued.text)],
    none: "The queue is empty.",
  });
}

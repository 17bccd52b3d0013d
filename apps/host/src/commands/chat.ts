import type { FarhandClient } from "@farhand/client";
import { FarhandError } from "@farhand/core";
import { ignoring } from "@farhand/core/support";
import {
  applySettings,
  type ChatOptions,
  checkProject,
  readAttachments,
  readSettings,
  settingsAfter,
  workersFor,
} from "../chat-settings.ts";
import { Screen } from "../chat/screen.ts";
import { Session } from "../chat/session.ts";
import { costOfLeaving, isConnected } from "../chat/status.ts";
import { advice } from "../command-line.ts";
import { allWorkers, cannotLink, checkWorker, connect, type PickWorkers } from "../connect.ts";
import { latestChat } from "../projects/latest-chat.ts";
import { stopRequested } from "../signals.ts";
import { say } from "../terminal/output.ts";

type Options = ChatOptions & { continue?: boolean };

export async function chat(prompt: string | undefined, options: Options): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === "dumb")
    throw new FarhandError(
      "invalid_input",
      "`farhand chat` needs a terminal. In a script or a pipe, use `farhand run`.",
    );
  const resuming = options.chat !== undefined || options.continue === true;
  const settings = await readSettings(options, resuming);
  if (!resuming) await checkProject(options);
  const attachments = await readAttachments(options.attach ?? []);
  const idOf = async (client: FarhandClient) =>
    options.continue ? latestChat(client, options.project ?? ".", !options.server) : options.chat;
  await using source = await connectToAll({ ...options, creating: !resuming }, async (client) =>
    workersFor(settings, await idOf(client))(client),
  );
  const { client } = source;
  await checkWorker(client, settings.worker);
  const id = await idOf(client);
  const opened =
    id === undefined ? id : await applySettings(client, settings, await client.findChat(id));

  const forNew = opened
    ? settingsAfter(await readSettings(options, false), opened, source.server)
    : settings;
  using session = new Session(source, forNew, options.approve);
  session.attachments = attachments;
  session.open(opened);
  {
    await using screen = new Screen(session);
    if (!opened) session.hint();
    if (prompt) screen.submit(prompt);
    await Promise.race([screen.left, stopRequested()]);
  }
  if (session.id === undefined) return;
  const { snapshot } = session;
  if (snapshot?.turn && isConnected(snapshot))
    say(costOfLeaving(session) ?? "The turn goes on.", "yellow");
  if (session.hasChangedCopy)
    say(advice(`Bring its changes home with: farhand apply ${session.id}`));
  say(advice(`Come back with: farhand chat --chat ${session.id}`));
}

/** With no `serve`, /move and /chats may lead to any worker. The chat itself needs only `needed`. */
async function connectToAll(options: Options, needed: PickWorkers) {
  const staying = { ...options, staying: true };
  return (
    (await connect(staying, allWorkers).catch(ignoring(...cannotLink))) ?? connect(staying, needed)
  );
}

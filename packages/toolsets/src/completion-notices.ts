import type { Chats } from "@farhand/agent-chat";
import {
  FarhandError,
  hasCode,
  type Logger,
  messageOf,
  type SourceToolContext,
} from "@farhand/core";
import { approvalModeSchema } from "@farhand/core/chat";
import { backoffMs, Serial, sleep } from "@farhand/core/support";
import { z } from "zod";
import type { ChatTrees } from "./chat-trees.ts";
import { type ChildChats, sentByAgent } from "./child-chats.ts";
import { toolsetLimits } from "./limits.ts";
import { findChat, untilIdle } from "./stored-chats.ts";
import type { RecordHost } from "./stored-value.ts";

const collection = "completion-notices";

const noticeSchema = z.object({
  /** The chat that asked, and the approval mode of the turn in which it did. */
  recipientId: z.string(),
  approve: approvalModeSchema,
  /** When it asked. */
  approvedAt: z.number().default(0),
  childId: z.string(),
  message: z.string(),
});
type Notice = z.infer<typeof noticeSchema>;

interface NoticeHost extends RecordHost {
  chats: Chats;
  trees: ChatTrees;
  children: ChildChats;
  logger: Logger;
  closed: AbortSignal;
}

export type CompletionNotices = ReturnType<typeof completionNotices>;

/**
 * Messages that wait for a child to become idle. Each is a record until it has been sent, and the
 * record's key is the prompt's idempotency key, so a crash between the two sends nothing twice.
 */
export function completionNotices(host: NoticeHost) {
  const { chats, trees, children, records, clock, logger, closed } = host;
  const watching = new Map<string, Promise<void>>();
  const additions = new Serial();

  /** Resolves once the notice is stored. */
  function add(
    { chatId, approve }: SourceToolContext,
    childId: string,
    message: string,
  ): Promise<void> {
    // A chat's tools run in one process at a time, so taking turns here keeps the count exact.
    return additions.run(async () => {
      const own = (await stored()).filter(({ notice }) => notice.recipientId === chatId);
      if (own.length >= toolsetLimits.noticesPerChat) {
        const text = `This session already has ${own.length} messages that wait for children.`;
        throw new FarhandError("limit_exceeded", text);
      }
      const key = crypto.randomUUID();
      const notice = { recipientId: chatId, approve, approvedAt: clock.now(), childId, message };
      await records.putRecord(collection, key, notice, 0);
      watch(key, notice);
    });
  }

  /** Takes up the notices that other processes stored. */
  async function resume(): Promise<void> {
    for (const { key, notice } of await stored()) watch(key, notice);
  }

  /** Resolves once nothing is being watched, which is soon after the host closes. */
  async function settled(): Promise<void> {
    await Promise.all(watching.values());
  }

  async function stored(): Promise<{ key: string; notice: Notice }[]> {
    return (await records.listRecords(collection)).flatMap(({ key, value }) => {
      const notice = noticeSchema.safeParse(value).data;
      return notice ? { key, notice } : [];
    });
  }

  function watch(key: string, notice: Notice): void {
    if (watching.has(key) || closed.aborted) return;
    const delivered = keepTrying(key, notice).finally(() => watching.delete(key));
    watching.set(key, delivered);
  }

  async function keepTrying(key: string, notice: Notice): Promise<void> {
    for (let attempt = 0; !closed.aborted; attempt++) {
      try {
        return await deliver(key, notice);
      } catch (error) {
        if (closed.aborted) return;
        const log = hasCode(error, "conflict", "closed") ? "debug" : "warn";
        const fields = { chatId: notice.recipientId, error: messageOf(error) };
        logger[log]("Could not yet tell a chat that its child is done.", fields);
      }
      await sleep(clock, backoffMs(attempt, 200, 15_000), closed).catch(() => {});
    }
  }

  async function deliver(
    key: string,
    { recipientId, childId, message, ...approval }: Notice,
  ): Promise<void> {
    const text = await untilIdle(host, childId, closed).then(
      () => message,
      (error: unknown) => {
        if (!hasCode(error, "not_found")) throw error;
        return `${message}\n\n(Session ${childId} was deleted.)`;
      },
    );
    // Another process may have delivered it so long ago that the chat has forgotten the key.
    const record = await records.getRecord(collection, key);
    if (!record) return;
    if (await isWanted(recipientId)) {
      const options = { id: key, ...approval, ...sentByAgent };
      await children.prompt(recipientId, (chat) => chat.send(text, options));
    }
    await records.deleteRecord(collection, key, record.version);
  }

  /** A notice must not wake a chat that was disposed. */
  async function isWanted(recipientId: string): Promise<boolean> {
    if (!(await findChat(chats, recipientId))) return false;
    return (await trees.get(recipientId, ".")).state === "live";
  }

  return { add, resume, settled };
}

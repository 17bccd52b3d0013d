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

/**
 * Messages that wait for a child to become idle. Each is a record until it has been sent, and the
 * record's key is the prompt's idempotency key, so a crash between the two sends nothing twice.
 */
export class CompletionNotices {
  readonly #host: NoticeHost;
  readonly #watching = new Map<string, Promise<void>>();
  readonly #additions = new Serial();

  constructor(host: NoticeHost) {
    this.#host = host;
  }

  /** Resolves once the notice is stored. */
  add({ chatId, approve }: SourceToolContext, childId: string, message: string): Promise<void> {
    // A chat's tools run in one process at a time, so taking turns here keeps the count exact.
    return this.#additions.run(async () => {
      const own = (await this.#stored()).filter(({ notice }) => notice.recipientId === chatId);
      if (own.length >= toolsetLimits.noticesPerChat) {
        const text = `This session already has ${own.length} messages that wait for children.`;
        throw new FarhandError("limit_exceeded", text);
      }
      const key = crypto.randomUUID();
      const notice = {
        recipientId: chatId,
        approve,
        approvedAt: this.#host.clock.now(),
        childId,
        message,
      };
      await this.#host.records.putRecord(collection, key, notice, 0);
      this.#watch(key, notice);
    });
  }

  /** Takes up the notices that other processes stored. */
  async resume(): Promise<void> {
    for (const { key, notice } of await this.#stored()) this.#watch(key, notice);
  }

  /** Resolves once nothing is being watched, which is soon after the host closes. */
  async settled(): Promise<void> {
    await Promise.all(this.#watching.values());
  }

  async #stored(): Promise<{ key: string; notice: Notice }[]> {
    return (await this.#host.records.listRecords(collection)).flatMap(({ key, value }) => {
      const notice = noticeSchema.safeParse(value).data;
      return notice ? { key, notice } : [];
    });
  }

  #watch(key: string, notice: Notice): void {
    if (this.#watching.has(key) || this.#host.closed.aborted) return;
    const watching = this.#keepTrying(key, notice).finally(() => this.#watching.delete(key));
    this.#watching.set(key, watching);
  }

  async #keepTrying(key: string, notice: Notice): Promise<void> {
    const { clock, closed, logger } = this.#host;
    for (let attempt = 0; !closed.aborted; attempt++) {
      try {
        return await this.#deliver(key, notice);
      } catch (error) {
        if (closed.aborted) return;
        const log = hasCode(error, "conflict", "closed") ? "debug" : "warn";
        const fields = { chatId: notice.recipientId, error: messageOf(error) };
        logger[log]("Could not yet tell a chat that its child is done.", fields);
      }
      await sleep(clock, backoffMs(attempt, 200, 15_000), closed).catch(() => {});
    }
  }

  async #deliver(
    key: string,
    { recipientId, childId, message, ...approval }: Notice,
  ): Promise<void> {
    const { children, records, closed } = this.#host;
    const text = await untilIdle(this.#host, childId, closed).then(
      () => message,
      (error: unknown) => {
        if (!hasCode(error, "not_found")) throw error;
        return `${message}\n\n(Session ${childId} was deleted.)`;
      },
    );
    // Another process may have delivered it so long ago that the chat has forgotten the key.
    const record = await records.getRecord(collection, key);
    if (!record) return;
    if (await this.#isWanted(recipientId)) {
      const options = { id: key, ...approval, ...sentByAgent };
      await children.prompt(recipientId, (chat) => chat.send(text, options));
    }
    await records.deleteRecord(collection, key, record.version);
  }

  /** A notice must not wake a chat that was disposed. */
  async #isWanted(recipientId: string): Promise<boolean> {
    const { chats, trees } = this.#host;
    if (!(await findChat(chats, recipientId))) return false;
    return (await trees.get(recipientId, ".")).state === "live";
  }
}

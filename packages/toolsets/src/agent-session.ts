import type { Chats } from "@farhand/agent-chat";
import { type Clock, defineTool, FarhandError, type StreamEvent, type Tool } from "@farhand/core";
import { z } from "zod";
import type { ChatTrees, Member } from "./chat-trees.ts";
import type { ChildChats } from "./child-chats.ts";
import type { CompletionNotices } from "./completion-notices.ts";
import { finishesWithin } from "./finishes-within.ts";
import { previewQuerySchema, readPreviews } from "./event-previews.ts";
import { toolsetLimits } from "./limits.ts";
import { changesOf, reportOf, sessionStatuses, summaryOf } from "./session-report.ts";
import { findChat, untilIdle, useChat } from "./stored-chats.ts";

const session_id = z.string().describe('A descendant\'s id, or "." for this session.');
const descendantId = z.string().describe("A descendant's id.");
const promptText = z.string().regex(/\S/, "expected some text");

/** The tools behind `kind: agent-session`. */
export function agentSessionTools(parts: {
  chats: Chats;
  clock: Clock;
  trees: ChatTrees;
  children: ChildChats;
  notices: CompletionNotices;
}): Tool[] {
  const { chats, clock, trees, children, notices } = parts;

  async function descendant(callerId: string, id: string, action: string): Promise<Member> {
    const member = await trees.get(callerId, id);
    if (member.id !== callerId) return member;
    throw new FarhandError("invalid_input", `A session cannot ${action} itself. Name a child.`);
  }

  return [
    defineTool({
      name: "agent_session_create",
      description:
        "Starts a child session: a stored chat with a context of its own, which runs beside this one, perhaps on another worker. It knows only what you send it.",
      input: z.object({
        definition: z
          .string()
          .max(64)
          .optional()
          .describe("The name of a registered agent. Default: your own."),
        worker: z
          .string()
          .min(1)
          .max(200)
          .optional()
          .describe("A worker's name. Default: where you run."),
        copy: z
          .boolean()
          .optional()
          .describe(
            "Give it its own copy of your directory as that is now, so that its edits and yours cannot collide. agent_session_changes then shows them. Default: on your worker it shares your directory.",
          ),
        initial_message: promptText.optional(),
      }),
      async handler({ definition, worker, copy, initial_message: message }, context) {
        const place = worker === "." ? null : worker;
        const id = await children.create(context, { definition, worker: place, copy, message });
        return summaryOf(await chats.get(id), await trees.get(context.chatId, id));
      },
    }),
    defineTool({
      name: "agent_session_list",
      description: "Lists this session's own children, oldest first.",
      input: z.object({ status: z.enum(sessionStatuses).optional() }),
      async handler({ status }, { chatId }) {
        const sessions = [];
        for (const member of await trees.descendants(chatId)) {
          const chat = member.ancestors.at(-1) === chatId && (await findChat(chats, member.id));
          if (chat) sessions.push(summaryOf(chat, member));
        }
        return { sessions: sessions.filter((session) => !status || session.status === status) };
      },
    }),
    defineTool({
      name: "agent_session_get",
      description:
        "Describes a session: its status, what it waits for, the calls that it is running, and its last answer.",
      input: z.object({ session_id }),
      handler: async (input, { chatId, signal }) =>
        reportOf(chats, await trees.get(chatId, input.session_id), signal),
    }),
    defineTool({
      name: "agent_session_changes",
      description:
        "Lists the files that a child has changed in its own copy, and gives their patch. To take its work, save the patch to a file and run `git apply` on it at the top of your repository.",
      input: z.object({
        session_id: descendantId,
        paths: z.array(z.string()).max(1000).optional().describe("Default: all of them."),
      }),
      async handler({ session_id: id, paths }, { chatId }) {
        await descendant(chatId, id, "list the changes of");
        return changesOf(chats, id, paths);
      },
    }),
    defineTool({
      name: "agent_session_send",
      description: "Sends a message to a session, and returns without waiting for the answer.",
      input: z.object({
        session_id,
        text: promptText,
        immediacy: z
          .enum(["immediate", "queue"])
          .default("queue")
          .describe("If a turn is running: steer it, or wait behind it."),
      }),
      async handler({ session_id: id, text, immediacy }, context) {
        const target = await trees.get(context.chatId, id);
        return {
          session_id: target.id,
          ...(await children.send(context, target, text, immediacy)),
        };
      },
    }),
    defineTool({
      name: "agent_session_stop",
      description: "Interrupts a session's turn. Messages that are queued behind it then run.",
      input: z.object({
        session_id,
        dispose: z
          .boolean()
          .default(false)
          .describe(
            "Also end its queue and its descendants, and free their places for new children. Their events stay readable.",
          ),
      }),
      async handler({ session_id: id, dispose }, { chatId, signal }) {
        const stopped = dispose
          ? await children.dispose(await descendant(chatId, id, "dispose"), signal)
          : await children.interrupt(await trees.get(chatId, id), signal);
        const target = await trees.get(chatId, id);
        const note = `It has been told to stop, and has not yet.${dispose ? " Dispose of it again once it has." : ""}`;
        return { ...summaryOf(await chats.get(target.id), target), ...(!stopped && { note }) };
      },
    }),
    defineTool({
      name: "agent_session_read_events",
      description: "Reads a session's history as short previews, oldest first.",
      input: z.object({ session_id, ...previewQuerySchema.shape }),
      handler: async (input, { chatId, signal }) =>
        readPreviews(chats, (await trees.get(chatId, input.session_id)).id, input, signal),
    }),
    defineTool({
      name: "agent_session_wait",
      description:
        "Waits for a child, and returns its status and last answer. If the wait times out or is interrupted, the child runs on, and it is safe to wait again.",
      input: z.object({
        session_id: descendantId,
        timeout_seconds: z.number().min(0).max(300).default(30),
        wait_for_idle: z
          .boolean()
          .default(true)
          .describe(
            "If false, also return when one turn ends, or is held up by an approval, a question or an offline worker.",
          ),
      }),
      async handler({ session_id: id, timeout_seconds, wait_for_idle }, { chatId, signal }) {
        const target = await descendant(chatId, id, "wait for");
        const done = await finishesWithin(clock, timeout_seconds * 1000, signal, (until) =>
          untilIdle(parts, id, until, wait_for_idle ? undefined : needsAttention),
        );
        const report = await reportOf(chats, target, signal);
        return { ...report, timed_out: !done && report.is_busy };
      },
    }),
    defineTool({
      name: "agent_session_on_complete",
      description:
        "Has a message queued on this session once a child is idle, or at once if it is now. You can then end your turn instead of waiting.",
      input: z.object({
        session_id: descendantId,
        message: promptText.max(toolsetLimits.noticeLength),
      }),
      async handler({ session_id: id, message }, context) {
        await descendant(context.chatId, id, "wait for");
        await notices.add(context, id, message);
        return { session_id: id, registered: true };
      },
    }),
    defineTool({
      name: "agent_session_acquire",
      description:
        "Reattaches a child: takes up a turn that a restart left open, and makes a disposed session usable again.",
      input: z.object({ session_id }),
      async handler({ session_id: id }, { chatId, signal }) {
        const target = await trees.get(chatId, id);
        // Opening the chat takes up its turn. One that is being disposed must not undo that itself.
        if (target.id !== chatId) await useChat(chats, target.id, () => trees.revive(target));
        return reportOf(chats, await trees.get(chatId, id), signal);
      },
    }),
  ];
}

function needsAttention(event: StreamEvent): boolean {
  if (event.type !== "turn.waiting") return event.type === "turn.ended";
  return ["approval", "question", "worker"].includes(event.reason);
}

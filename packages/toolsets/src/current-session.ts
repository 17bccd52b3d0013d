import { arch, hostname, platform, userInfo } from "node:os";
import { defineTool, type Tool } from "@farhand/core";
import { z } from "zod";

const getCurrentSession = defineTool({
  name: "get_current_session",
  description:
    "Describes this chat and the computer that owns it. Your shell and file tools may run on another computer, which agent_session.worker names.",
  input: z.object({
    include_profile: z.boolean().default(true).describe("Include the user and their computer."),
    include_definition: z.boolean().default(true).describe("Include the agent's definition."),
  }),
  handler({ include_profile, include_definition }, chat) {
    const profile = () => {
      const user = { name: userName() };
      const computer = { name: hostname(), os: platform(), architecture: arch() };
      const user_computer_profile = {
        user: user.name,
        computer: computer.name,
        process_id: process.pid,
      };
      return { user_computer_profile, user, computer };
    };
    return {
      agent_session: {
        session_id: chat.chatId,
        turn_id: chat.turnId,
        backend_session_id: chat.sessionId,
        worker: chat.worker,
        working_directory: chat.cwd,
      },
      ...(include_profile && profile()),
      ...(include_definition && { agent_definition: chat.definition }),
    };
  },
});

/** A container's user often has no entry in the password file. */
function userName(): string | null {
  try {
    return userInfo().username;
  } catch {
    return null;
  }
}

/** The tools behind `kind: current-session`. */
export const currentSession: Tool[] = [getCurrentSession];

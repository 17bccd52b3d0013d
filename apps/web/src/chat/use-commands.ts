import {
  parseApply,
  parseMove,
  parseSync,
  type SlashCommand,
  slashCommands,
} from "@farhand/client";
import type { Project } from "@farhand/core/workdirs";
import { useLocation } from "wouter";
import { heedWarning } from "../projects/heed-warning.ts";
import { merging, panel } from "../state/panel.ts";
import { useSource } from "../state/source.ts";

export type PageCommand = SlashCommand<(argument: string) => unknown>;

/** The slash commands of a chat's message box. Only the main chat has the side panel, and only one in a copy a `project`. */
export function useCommands(
  chatId: string,
  project: Project | undefined,
  isMain: boolean,
): PageCommand[] {
  const { client } = useSource();
  const [, navigate] = useLocation();
  return slashCommands<PageCommand["run"]>({
    compact: (text) => client.send(chatId, { text, compact: true }),
    move: (argument) => client.move(chatId, parseMove(argument)),
    stop: () => client.abort(chatId),
    new: () => navigate("/"),
    workers: () => navigate("/workers"),
    ...(project && {
      async apply(argument) {
        const options = parseApply(argument);
        const merged = await client.apply(chatId, options);
        merging.set({ kind: "apply", chatId, project, options, merged });
      },
      async sync(argument) {
        const options = parseSync(argument);
        const merged = await heedWarning(project, "send again", (acceptedWarning) =>
          client.sync(chatId, { ...options, acceptedWarning }),
        );
        merging.set({ kind: "sync", chatId, project, options, merged });
      },
    }),
    ...(isMain && {
      diff: (turnId) => panel.set({ tab: "changes", turnId }),
      plan: () => panel.set({ tab: "plan" }),
      async model(model) {
        if (model) await client.updateChat(chatId, { model });
        panel.set({ tab: "plan" });
      },
    }),
  });
}

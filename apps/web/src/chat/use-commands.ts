import { parseMove, type SlashCommand, slashCommands } from "@farhand/client";
import { useLocation } from "wouter";
import { panel } from "../state/panel.ts";
import { useSource } from "../state/source.ts";

export type PageCommand = SlashCommand<(argument: string) => unknown>;

/** The slash commands of a chat's message box. Only the main chat has the side panel. */
export function useCommands(chatId: string, isMain: boolean): PageCommand[] {
  const { client } = useSource();
  const [, navigate] = useLocation();
  return slashCommands<PageCommand["run"]>({
    compact: (text) => client.send(chatId, { text, compact: true }),
    move: (argument) => client.move(chatId, parseMove(argument)),
    stop: () => client.abort(chatId),
    new: () => navigate("/"),
    workers: () => navigate("/workers"),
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

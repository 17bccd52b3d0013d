import type { ChatSnapshot } from "@farhand/client";
import type { TranscriptNode } from "@farhand/core";
import { argumentOf } from "@farhand/core/chat";
import { counted } from "@farhand/core/support";
import { describeGaps } from "@farhand/core/workdirs";
import { FileDiff } from "lucide-react";
import { createContext, type ReactNode, use, useMemo } from "react";
import { panel } from "../state/panel.ts";
import { useSource } from "../state/source.ts";
import { DiffStat, totalOf } from "../text/diff.tsx";
import { useLoaded } from "../ui/use-loaded.ts";

type Checkpoints = ChatSnapshot["checkpoints"];

/** Absent where turns show no changes. `detached` is the ids of those turns, joined. */
const ChangesContext = createContext<
  { chatId: string; isOn: boolean; checkpoints: Checkpoints; detached: string } | undefined
>(undefined);

/** The turns that left a command running, or may have, which may go on changing files. */
export function detachedTurns(nodes: readonly TranscriptNode[]): string[] {
  return nodes.flatMap((node) => {
    if (node.type !== "tool") return [];
    const cause = node.result?.cause;
    // A rough test for `&`. The source parses the command itself; this only saves asking it about every turn.
    const mayStartJob = /(?<![&>])&(?![&>])/.test(argumentOf(node.input, "command") ?? "");
    const isLeft = cause === "detached" || cause === "unreported" || mayStartJob;
    return isLeft ? [node.turnId ?? ""] : detachedTurns(node.children);
  });
}

/** Differs once another checkpoint has arrived. */
export function latestCheckpoint(checkpoints: Checkpoints): string {
  return JSON.stringify(Object.entries(checkpoints).at(-1));
}

interface ShowingChangesProps {
  chatId: string;
  chat: ChatSnapshot;
  isShown: boolean;
  children: ReactNode;
}

/** Lets the turns within it show their changes. */
export function ShowingChanges({ chatId, chat, isShown, children }: ShowingChangesProps) {
  const { checkpoints } = chat;
  const isOn = chat.chat?.checkpoints ?? false;
  const detached = detachedTurns(chat.nodes).join();
  const value = useMemo(
    () => (isShown ? { chatId, isOn, checkpoints, detached } : undefined),
    [isShown, chatId, isOn, checkpoints, detached],
  );
  return <ChangesContext value={value}>{children}</ChangesContext>;
}

/** For a turn that has ended: how many files it changed, or that this is not known. */
export function TurnChanges({ turnId }: { turnId: string }) {
  const context = use(ChangesContext);
  if (!context) return null;
  const { chatId, isOn, checkpoints, detached } = context;
  const { from, to } = checkpoints[turnId] ?? {};
  const isSettled = from && to && !detached.includes(turnId);
  if (isSettled ? from === to : !isOn) return null;
  const version = isSettled ? from + to : latestCheckpoint(checkpoints);
  return <Chip chatId={chatId} turnId={turnId} version={version} />;
}

function Chip({ chatId, turnId, version }: { chatId: string; turnId: string; version: string }) {
  const { client } = useSource();
  const { value, error } = useLoaded(`${turnId}/${version}`, (signal) =>
    // One at a time for all tabs, so that a connection stays free for prompts and answers.
    navigator.locks.request("farhand-turn-changes", { signal }, () =>
      client.changes(
        chatId,
        { turn: turnId, detail: "counts" },
        AbortSignal.any([signal, AbortSignal.timeout(30_000)]),
      ),
    ),
  );
  if (!value && !error) return null;
  const files = value?.files ?? [];
  const isWhole = value && describeGaps(value).length === 0;
  if (isWhole && files.length === 0 && !value.live) return null;
  const changed = `${counted(files.length, "file")} changed`;
  const partly = files.length > 0 ? `${changed}, perhaps more` : "Changes not known";
  return (
    <button className="chip" onClick={() => panel.set({ tab: "changes", turnId })}>
      <FileDiff />
      {isWhole ? (
        `${changed}${value.live ? " so far" : ""}`
      ) : (
        <span className="warn">{partly}</span>
      )}
      <DiffStat {...totalOf(files)} />
    </button>
  );
}

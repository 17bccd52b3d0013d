import type { ChatSnapshot } from "@farhand/client";
import type { FileDiff } from "@farhand/core";
import { describeGaps, describeNoChange, fromCheckpointWarning } from "@farhand/core/workdirs";
import { Download } from "lucide-react";
import { useState } from "react";
import { panel } from "../state/panel.ts";
import { useSource } from "../state/source.ts";
import { Diff, DiffStat } from "../text/diff.tsx";
import { firstWords } from "../text/format.ts";
import { Near } from "../text/near.tsx";
import { Revealed } from "../text/revealed.tsx";
import { Empty } from "../ui/empty.tsx";
import { Fold } from "../ui/fold.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { saveFile } from "../ui/save-file.ts";
import { attempt, complain } from "../ui/toasts.tsx";
import { useAction } from "../ui/use-action.tsx";
import { useLoaded } from "../ui/use-loaded.ts";
import { detachedTurns, latestCheckpoint } from "./turn-changes.tsx";

interface ChangesProps {
  chatId: string;
  chat: ChatSnapshot;
  /** Default: the whole chat's. */
  turnId?: string;
}

export const filesAtOnce = 100;
/** So many files, from the first, start unfolded. */
export const filesOpen = 12;

export function Changes({ chatId, chat, turnId = "" }: ChangesProps) {
  const { checkpoints, nodes } = chat;
  const isOn = chat.chat?.checkpoints;
  const calls = nodes.filter((node) => node.type === "tool");
  if (Object.keys(checkpoints).length === 0 && !(isOn && calls.length > 0))
    return <NoCheckpoint chatId={chatId} chat={chat} />;
  const firsts = new Map(nodes.toReversed().map((node) => [node.turnId, node]));
  const promptOf = (id: string) => {
    const first = firsts.get(id);
    return first?.type === "message" ? firstWords(first.text).slice(0, 70) : "A turn";
  };
  const detached = detachedTurns(nodes);
  const turns = Object.entries(checkpoints)
    .filter(([id, { from, to }]) => from !== to || detached.includes(id))
    .map(([id]) => id);
  const range = checkpoints[turnId];
  const isSettled = range?.from && range.to && !detached.includes(turnId);
  const news = [
    latestCheckpoint(checkpoints),
    chat.turn?.id,
    calls.filter((call) => call.result).length,
  ];
  return (
    <>
      <select
        className="turn-picker"
        aria-label="Turn"
        value={turnId}
        onChange={({ target }) => panel.set({ tab: "changes", turnId: target.value })}
      >
        <option value="">The whole chat</option>
        {[...new Set(turnId ? [...turns, turnId] : turns)].map((id) => (
          <option key={id} value={id}>
            {promptOf(id)}
          </option>
        ))}
      </select>
      <Files key={turnId} chatId={chatId} turnId={turnId} version={isSettled ? "" : news.join()} />
    </>
  );
}

function NoCheckpoint({ chatId, chat }: ChangesProps) {
  const { client, canWrite } = useSource();
  const { run, failure } = useAction();
  if (chat.chat?.checkpoints)
    return <Empty title="No changes yet">Each turn’s changes show here.</Empty>;
  const turnOn = () => client.updateChat(chatId, { checkpoints: true });
  return (
    <Empty title="Checkpoints are off">
      With them on, the working directory is recorded around each turn, and its changes show here.
      {canWrite && <button onClick={() => run(turnOn)}>Turn on checkpoints</button>}
      {failure}
    </Empty>
  );
}

/**
 * A diff, once there is a `version`. It asks again when that changes, or the user says so. It never
 * polls, as each answer may cost a snapshot. Requests with the same `lock` go one at a time.
 */
export function useChanges(chatId: string, turnId: string, version?: string, lock = chatId) {
  const { client } = useSource();
  const loaded = useLoaded(`${version}`, async (signal) => {
    if (version === undefined) return undefined;
    return navigator.locks.request(`farhand-changes-${lock}`, { signal }, () =>
      client.changes(chatId, { turn: turnId || undefined }, AbortSignal.timeout(300_000)),
    );
  });
  // The last answer stays up while the next one loads.
  const [{ value, error }, setShown] = useState(loaded);
  const isLoading = !loaded.value && !loaded.error;
  if (!isLoading && (loaded.value !== value || loaded.error !== error)) setShown(loaded);
  const refresh = (
    <button className="link" disabled={isLoading} onClick={loaded.reload}>
      Refresh
    </button>
  );
  return { value, error, isLoading, refresh };
}

function Files({ chatId, turnId, version }: { chatId: string; turnId: string; version: string }) {
  const { value, error, refresh } = useChanges(chatId, turnId, version);
  const [count, setCount] = useState(filesAtOnce);
  if (error)
    return (
      <div className="files">
        <Gap text={error} />
        {refresh}
      </div>
    );
  if (!value) return <span className="spinner alone" role="img" aria-label="Loading" />;
  return (
    <div className="files">
      {describeGaps(value).map((gap) => (
        <Gap key={gap} text={gap} />
      ))}
      {value.live && <p className="faint">This was read from the chat’s directory. {refresh}</p>}
      {value.behind && !value.live && refresh}
      {value.files.length === 0 && <Empty title={describeNoChange(value).slice(0, -1)} />}
      {value.files.slice(0, count).map((file, index) => (
        <File key={file.path} chatId={chatId} file={file} open={index < filesOpen} />
      ))}
      {value.files.length > count && (
        <button className="link" onClick={() => setCount(count + filesAtOnce)}>
          Show more of the {value.files.length.toLocaleString()} files
        </button>
      )}
    </div>
  );
}

export function Gap({ text }: { text: string }) {
  return (
    <p className="warn gap" role="status">
      <Revealed text={text} />
    </p>
  );
}

interface FileProps {
  chatId: string;
  file: FileDiff;
  open: boolean;
  onToggle?: () => void;
}

export function File({ chatId, file, ...fold }: FileProps) {
  const { client } = useSource();
  const { path, from, status, patch, binary, additions, deletions } = file;
  const save = async () => {
    const read = await client.readFile(chatId, path);
    await saveFile(path.split("/").at(-1) ?? path, read.bytes);
    if (read.from === "checkpoint") complain(fromCheckpointWarning(path));
  };
  const summary = (
    <>
      <span className="mono file-path">
        <Revealed text={from ? `${from} → ${path}` : path} />
      </span>
      {status !== "changed" && <span className="faint">{status}</span>}
      <DiffStat {...file} />
    </>
  );
  return (
    <div className="file box" role="group" aria-label={path}>
      <Fold summary={summary} {...fold}>
        {patch ? (
          <Near eager={false} lines={Math.min(additions + deletions + 6, 120)}>
            <Diff patch={patch} path={path} />
          </Near>
        ) : (
          <p className="faint">{binary ? "A binary file." : "No lines to show."}</p>
        )}
      </Fold>
      {status !== "deleted" && (
        <IconButton icon={Download} label="Download as it is now" onClick={() => attempt(save())} />
      )}
    </div>
  );
}

import { parseLine } from "@farhand/client";
import type { ApprovalMode } from "@farhand/core";
import { isFreer } from "@farhand/core/chat";
import { ArrowUp, Paperclip, Square, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { Draft } from "../state/outbox.ts";
import { isTouch } from "../state/panel.ts";
import type { DraftState } from "../state/use-draft.ts";
import { sizeOf } from "../text/format.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { isKey, legendOf } from "../ui/keys.ts";
import { attempt } from "../ui/toasts.tsx";
import { useAction } from "../ui/use-action.tsx";
import type { PageCommand } from "./use-commands.ts";

interface ComposerProps {
  draft: DraftState;
  commands?: PageCommand[];
  placeholder: string;
  takesFocus: boolean;
  /** The draft is cleared once this has succeeded. */
  onSend: (draft: Draft) => Promise<unknown>;
  onMode?: (mode: ApprovalMode) => void;
  /** Given while a turn runs. */
  onStop?: () => void;
}

export function Composer(props: ComposerProps) {
  const { draft, commands = [], placeholder, takesFocus, onSend, onMode, onStop } = props;
  const { text, files, approve } = draft;
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const { run, busy, failure } = useAction();
  useEffect(() => {
    if (takesFocus && !isTouch()) box.current?.focus();
  }, [takesFocus]);

  // The running turn takes a stricter mode at once, and a freer one never.
  const [turnMode, setTurnMode] = useState(approve);
  if (onStop ? isFreer(turnMode, approve) : turnMode !== approve) setTurnMode(approve);

  const { name, command, argument, prompt } = parseLine(text, commands);
  const offered = commands.filter((one) => name !== undefined && one.name.startsWith(name));
  const canSend = text.trim() !== "" && !busy;
  // A steering message is text alone.
  const canSteer = !!onStop && files.length === 0;
  const send = (steer: boolean) => {
    if (!canSend) return;
    box.current?.focus();
    run(async () => {
      const sent = command ? [] : await draft.readFiles();
      if (command) await command.run(argument);
      else await onSend({ text: prompt, files: sent, approve, steer: steer && sent.length === 0 });
      draft.remove({ text, files: sent });
    });
  };
  const attach = (added: FileList | null) => attempt(draft.attach([...(added ?? [])]));

  return (
    <div
      className="composer"
      onDragOver={(event) => event.dataTransfer.types.includes("Files") && event.preventDefault()}
      onDrop={(event) => {
        if (event.dataTransfer.files.length === 0) return;
        event.preventDefault();
        attach(event.dataTransfer.files);
      }}
    >
      {failure}
      {offered.map(({ name, argumentHint, description }) => (
        <p key={name} className="faint small">
          <code>{`/${name} ${argumentHint ?? ""}`}</code> {description}
        </p>
      ))}
      {files.length > 0 && (
        <div className="chips">
          {files.map((file, index) => (
            <span key={index} className="chip">
              <span className="clip">{file.name}</span>
              <span className="faint">{sizeOf(file.size)}</span>
              <IconButton
                icon={X}
                label={`Remove ${file.name}`}
                onClick={() => draft.remove({ text: "", files: [file] })}
              />
            </span>
          ))}
        </div>
      )}
      <textarea
        ref={box}
        aria-label="Message"
        rows={1}
        placeholder={placeholder}
        value={text}
        onChange={({ target }) => draft.setText(target.value)}
        onPaste={({ clipboardData }) => {
          if (!clipboardData.types.includes("text/plain")) attach(clipboardData.files);
        }}
        onKeyDown={({ nativeEvent: event }) => {
          if (isKey(event, "send") && !isTouch()) send(canSteer);
          else if (isKey(event, "queue")) send(false);
          else if (isKey(event, "stop") && !event.repeat) onStop?.();
          else return;
          event.preventDefault();
        }}
      />
      <div className="composer-bar row">
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            attach(target.files);
            target.value = "";
          }}
        />
        <IconButton icon={Paperclip} label="Attach files" onClick={() => picker.current?.click()} />
        <select
          aria-label="Approvals"
          className={`quiet ${approve === "all" ? "warn" : ""}`}
          value={approve}
          onChange={({ target }) => {
            draft.setApprove(target.value as ApprovalMode);
            onMode?.(target.value as ApprovalMode);
          }}
        >
          <option value="ask">Ask me first</option>
          <option value="all">Approve all</option>
          <option value="none">Deny all</option>
        </select>
        {turnMode !== approve && <small className="clip">From the next turn</small>}
        <span className="spacer" />
        {onStop && (
          <button title={legendOf("stop")} onClick={onStop}>
            <Square className="filled" /> Stop
          </button>
        )}
        {onStop && canSend && (
          <button title={`After this turn (${legendOf("queue")})`} onClick={() => send(false)}>
            Queue
          </button>
        )}
        {canSteer && canSend && (
          <button className="primary" title="Into this turn (Enter)" onClick={() => send(true)}>
            Steer
          </button>
        )}
        {!onStop && (
          <IconButton
            icon={ArrowUp}
            label="Send"
            className="primary"
            disabled={!canSend}
            onClick={() => send(false)}
          />
        )}
      </div>
    </div>
  );
}

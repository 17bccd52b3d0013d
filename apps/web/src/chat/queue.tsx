import type { QueuedPrompt } from "@farhand/core/api";
import { ArrowUpToLine, Pencil, X } from "lucide-react";
import { useState } from "react";
import { useSource } from "../state/source.ts";
import { firstWords } from "../text/format.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { fieldOf } from "../ui/form.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { attempt } from "../ui/toasts.tsx";

export function Queue({ chatId, queue }: { chatId: string; queue: readonly QueuedPrompt[] }) {
  const { client, canWrite } = useSource();
  const [editing, setEditing] = useState<QueuedPrompt>();
  const row = (prompt: QueuedPrompt, index: number) => (
    <li key={prompt.id}>
      <span className="faint">{index === 0 ? "Next" : "Then"}</span>
      <span className="clip spacer">{firstWords(prompt.text) || "/compact"}</span>
      {canWrite && (
        <>
          {index > 0 && (
            <IconButton
              icon={ArrowUpToLine}
              label="Run next"
              onClick={() => attempt(client.editQueued(chatId, prompt.id, { first: true }))}
            />
          )}
          <IconButton icon={Pencil} label="Edit" onClick={() => setEditing(prompt)} />
          <IconButton
            icon={X}
            label="Remove"
            onClick={() => attempt(client.removeQueued(chatId, prompt.id))}
          />
        </>
      )}
    </li>
  );
  return (
    <>
      {queue.length > 0 && (
        <ol className="queue" aria-label="Queue" tabIndex={0}>
          {queue.map(row)}
        </ol>
      )}
      {editing && (
        <FormDialog
          title="Edit the queued prompt"
          verb="Save"
          action={(form) => client.editQueued(chatId, editing.id, { text: fieldOf(form, "text") })}
          onClose={() => setEditing(undefined)}
        >
          <textarea name="text" aria-label="Prompt" required rows={6} defaultValue={editing.text} />
        </FormDialog>
      )}
    </>
  );
}

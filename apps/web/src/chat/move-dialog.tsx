import type { ChatSnapshot } from "@farhand/client";
import { useState } from "react";
import { useSource, useWorkers } from "../state/source.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { fieldOf } from "../ui/form.tsx";
import { Place } from "../ui/place.tsx";

export function MoveDialog(props: { chatId: string; chat: ChatSnapshot; onClose: () => void }) {
  const { client } = useSource();
  const { worker, turn } = props.chat;
  const isCopy = props.chat.chat?.copy;
  const others = useWorkers().workers.filter(({ name, online }) => online && name !== worker);
  const [chosen, setChosen] = useState<string>();
  const [files, setFiles] = useState(true);
  const toSource = (chosen ?? others[0]?.name ?? "") === "";
  const move = (form: FormData) =>
    client.move(props.chatId, {
      to: fieldOf(form, "to") || null,
      cwd: fieldOf(form, "cwd") || undefined,
      files,
    });
  return (
    <FormDialog title="Move this chat" verb="Move" action={move} onClose={props.onClose}>
      <p>
        It runs on <Place worker={worker} /> now. The agent keeps all that it knows
        {turn && ", and the running turn goes on there"}.
      </p>
      <label>
        To
        <select
          name="to"
          required={worker === null}
          onChange={(event) => setChosen(event.target.value)}
        >
          {others.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
          <option value="">{worker === null ? "No worker is online" : "The source"}</option>
        </select>
      </label>
      <label>
        Directory
        <input
          name="cwd"
          className="mono"
          required={toSource && files && !isCopy}
          placeholder={
            isCopy
              ? "A new copy, unless you name a directory"
              : toSource
                ? "Your clone, or an empty directory"
                : "A new one, unless you name a clone"
          }
        />
      </label>
      <label className="check">
        <input
          type="checkbox"
          name="files"
          checked={files}
          disabled={isCopy}
          onChange={(event) => setFiles(event.target.checked)}
        />{" "}
        Take the files along
      </label>
    </FormDialog>
  );
}

import { hasCode } from "@farhand/core";
import type { Project } from "@farhand/core/workdirs";
import { useState } from "react";
import { useLocation } from "wouter";
import { merging } from "../state/panel.ts";
import { useSource } from "../state/source.ts";
import { forgetDraft } from "../state/use-draft.ts";
import { Revealed } from "../text/revealed.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { complain } from "../ui/toasts.tsx";

interface DeleteDialogProps {
  chatId: string;
  title: string;
  /** Given if the chat works in a copy of it. */
  project?: Project;
  onClose: () => void;
}

export function DeleteDialog({ chatId, title, project, onClose }: DeleteDialogProps) {
  const { client } = useSource();
  const [, navigate] = useLocation();
  /** Why the source has kept the chat. */
  const [unapplied, setUnapplied] = useState<string>();
  const remove = async (force: boolean) => {
    try {
      const { warning } = await client.removeChat(chatId, { force });
      if (warning) complain(warning);
    } catch (error) {
      if (!project || !hasCode(error, "conflict") || error.reason !== "unapplied") throw error;
      // Its last line advises commands, for which there are buttons here.
      return setUnapplied(error.message.replace(/\n.*$/, ""));
    }
    navigate("/");
    await forgetDraft(chatId);
  };
  const dialog = { danger: true, staysOpen: true, onClose };

  if (project && unapplied) {
    const apply = () => {
      onClose();
      merging.set({ kind: "apply", chatId, project });
    };
    return (
      <FormDialog
        key="unapplied"
        title="Delete work that was never applied?"
        verb="Delete anyway"
        action={() => remove(true)}
        {...dialog}
      >
        <p className="merge-line">
          <Revealed text={unapplied} />
        </p>
        <p>
          It would be lost with the chat’s copy.{" "}
          <button type="button" className="link" onClick={apply}>
            Apply it first
          </button>
        </p>
      </FormDialog>
    );
  }
  return (
    <FormDialog title="Delete this chat?" verb="Delete" action={() => remove(false)} {...dialog}>
      <p>
        The transcript and checkpoints of “{title}” go for good
        {project
          ? ", and so does its copy. The project itself stays as it is."
          : ". The files in its working directory stay."}
      </p>
    </FormDialog>
  );
}

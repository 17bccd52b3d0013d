import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { Form } from "./form.tsx";
import { IconButton } from "./icon-button.tsx";
import { useAction } from "./use-action.tsx";

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({ title, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing it before it is removed gives the focus back.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{title}</h2>
      {children}
      <IconButton icon={X} label="Close" className="dialog-close" onClick={onClose} />
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  /** The words on its button. */
  verb: string;
  danger?: boolean;
  /** The dialog closes once this has succeeded, unless it `staysOpen`. */
  action: (form: FormData) => Promise<unknown>;
  staysOpen?: boolean;
}

export function FormDialog(props: FormDialogProps) {
  const { verb, danger, action, staysOpen, children, ...dialog } = props;
  const { run, busy, failure } = useAction();
  return (
    <Dialog {...dialog}>
      <Form
        onSubmit={(form) => run(() => action(form).then(staysOpen ? undefined : dialog.onClose))}
      >
        {children}
        {failure}
        <div className="buttons">
          <button type="button" onClick={dialog.onClose}>
            Cancel
          </button>
          <button className={danger ? "danger" : "primary"} disabled={busy}>
            {busy && <span className="spinner" />}
            {verb}
          </button>
        </div>
      </Form>
    </Dialog>
  );
}

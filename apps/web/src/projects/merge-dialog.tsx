import { type ApplyOptions, describeMerge, type Merged } from "@farhand/core/workdirs";
import { type MergeShown, merging } from "../state/panel.ts";
import { useAdvice, useSource } from "../state/source.ts";
import { Revealed } from "../text/revealed.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Fold } from "../ui/fold.tsx";
import { fieldOf, Form } from "../ui/form.tsx";
import { complain } from "../ui/toasts.tsx";
import { useAction } from "../ui/use-action.tsx";
import { heedWarning } from "./heed-warning.ts";
import { describeProject } from "./project-facts.tsx";

const titles: Record<Merged["outcome"], string> = {
  merged: "Merged",
  unchanged: "Nothing to merge",
  conflict: "The changes conflict",
  undone: "Undone",
  branched: "The branch is made",
};

/** Applies a chat's changes to its project, or syncs the other way, and says how that went. */
export function MergeDialog(shown: MergeShown) {
  const { kind, chatId, project, attempt, merged, options = {} } = shown;
  const { client } = useSource();
  const { run, busy, failure } = useAction();
  const close = () => merging.set(null);
  const merge = (how: ApplyOptions) =>
    run(async () => {
      // What follows a slash command goes to the directory that it named.
      const request = { into: options.into, from: options.from, ...how };
      const call =
        kind === "apply"
          ? client.apply(chatId, request)
          : heedWarning(project, "sync again", (acceptedWarning) =>
              client.sync(chatId, { ...request, acceptedWarning }),
            );
      // Closing the dialog stops nothing, so what came of it is still shown.
      const result = await call.catch((error: unknown) => {
        if (!merging.snapshot()) complain(error);
        throw error;
      });
      merging.set({ ...shown, options: request, merged: result });
    });

  const isApply = kind === "apply";
  const outcome = merged?.outcome;
  const isOpen = !outcome || outcome === "conflict";
  const where = (
    <code>
      <Revealed text={describeProject(project)} />
    </code>
  );
  const title =
    merged?.outcome === "merged" && merged.conflicts.paths.length > 0
      ? "Merged, with conflicts to resolve"
      : outcome && titles[outcome];
  const verb = options.undo ? "Undo" : isApply ? "Apply" : "Sync";
  return (
    <Dialog
      // The button that had the focus is gone, and a new dialog gives it to its first.
      key={outcome}
      title={
        title ??
        (isApply
          ? `Apply ${attempt ? `attempt ${attempt}` : "the changes"}`
          : "Sync the chat’s copy")
      }
      onClose={close}
    >
      <div className="stack merge">
        {merged ? (
          describeMerge(kind, chatId, merged, { ...options, hasButtons: true }).map((line) => (
            <Line key={line.text} {...line} />
          ))
        ) : isApply ? (
          <p>
            The chat’s changes are merged into {where} as uncommitted edits, beside your own. If
            they conflict, nothing is changed.
          </p>
        ) : (
          <p>
            The chat gets what you have changed in {where} since it last saw it, and the model is
            told. If that conflicts with its work, nothing is changed.
          </p>
        )}
        {failure}
        <div className="buttons">
          {busy && <span className="spinner" role="img" aria-label="Merging" />}
          {!outcome && (
            <button className="primary" disabled={busy} onClick={() => merge({})}>
              {verb}
            </button>
          )}
          <button onClick={close}>{isOpen && !busy ? "Cancel" : "Close"}</button>
          {outcome === "conflict" && (
            <button disabled={busy} onClick={() => merge({ markers: true, undo: options.undo })}>
              {verb} with conflict markers
            </button>
          )}
          {isApply && (outcome === "merged" || outcome === "unchanged" || !outcome) && (
            <button className="undo" disabled={busy} onClick={() => merge({ undo: true })}>
              {outcome === "merged" ? "Undo" : "Undo the last apply"}
            </button>
          )}
        </div>
        {isApply && isOpen && !options.undo && (
          <Fold summary="Make a branch instead" open={outcome === "conflict"}>
            <Form className="as-branch" onSubmit={(form) => merge({ branch: fieldOf(form, "to") })}>
              <input
                name="to"
                className="mono"
                aria-label="Branch name"
                required
                spellCheck={false}
                autoCapitalize="none"
                defaultValue={`farhand/${chatId}`}
              />
              <button disabled={busy}>Make the branch</button>
            </Form>
          </Fold>
        )}
      </div>
    </Dialog>
  );
}

function Line({ text, level }: { text: string; level: string }) {
  return (
    <p className={level === "warning" ? "merge-line warn" : "merge-line"}>
      <Revealed text={useAdvice(text)} />
    </p>
  );
}

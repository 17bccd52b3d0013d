import type { WorkerStatus } from "@farhand/core";
import type { ModelList } from "@farhand/core/api";
import { useState } from "react";
import { useSource } from "../state/source.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Failure, useAction } from "../ui/use-action.tsx";
import { useLoaded } from "../ui/use-loaded.ts";
import { GitHubSignIn } from "./github-sign-in.tsx";

interface ModelDialogProps {
  /** Where the chat would run. Left out, on the source. */
  worker?: WorkerStatus;
  /** Empty for the agent's own. */
  chosen: string;
  onChoose: (choice: string) => void;
  onClose: () => void;
}

const titles: Record<string, string> = {
  "github-copilot": "Copilot SDK",
  acp: "Copilot CLI, over ACP",
  "copilot-api": "Copilot, with no runtime",
};

/** Listing starts each back end, so it happens only when somebody opens this. */
export function ModelDialog({ worker, chosen, onChoose, onClose }: ModelDialogProps) {
  const { client } = useSource();
  const lists = useLoaded("", () => client.models({ worker: worker?.name }));
  const [lent, setLent] = useState(worker?.sharesLogin === true);
  const { run, failure } = useAction();
  const option = (choice: string, label: string) => (
    <button
      key={choice}
      aria-pressed={choice === chosen}
      onClick={() => {
        onChoose(choice);
        onClose();
      }}
    >
      {label}
    </button>
  );
  const group = ({ backend, models = [], error }: ModelList) => (
    <section key={backend} aria-label={titles[backend]}>
      <h3>{titles[backend]}</h3>
      {models.length === 0 ? (
        <p className="faint small">
          {error?.code === "not_signed_in"
            ? "Not signed in."
            : (error?.message ?? "It lists no models.")}
        </p>
      ) : (
        <div className="models">
          {models.map(({ choice, id, name }) => option(choice, name ?? id))}
        </div>
      )}
    </section>
  );
  return (
    <Dialog title={`Models on ${worker?.name ?? "the source"}`} onClose={onClose}>
      <div className="stack model-lists">
        <div className="models">{option("", "The agent’s own")}</div>
        {lists.value?.map(group)}
        {lists.error && <Failure message={lists.error} />}
        {!lists.value && !lists.error && (
          <p className="activity" role="status">
            <span className="spinner" /> Asking each back end
          </p>
        )}
        <GitHubSignIn onChange={lists.reload} />
        {worker && (
          <label className="check">
            <input
              type="checkbox"
              checked={lent}
              onChange={({ target: { checked } }) =>
                run(async () => {
                  await client.shareLogin(worker.name, checked);
                  setLent(checked);
                  lists.reload();
                })
              }
            />
            Lend the source’s sign-in to {worker.name}. Whoever controls it can read the token.
          </label>
        )}
        {failure}
      </div>
    </Dialog>
  );
}

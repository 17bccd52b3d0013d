import { messageOf } from "@farhand/core";
import { useState } from "react";
import { useAdvice } from "../state/source.ts";

/** Runs a form's action, one at a time. `failure` is an element that says why the last one failed. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState("");
  const run = (action: () => Promise<unknown>) => {
    if (busy) return;
    setBusy(true);
    setError("");
    action()
      .catch((cause: unknown) => setError(messageOf(cause)))
      .finally(() => setBusy(false));
  };
  return { run, busy, failure: error && <Failure message={error} /> };
}

export function Failure({ message }: { message: string }) {
  return (
    <p className="failure" role="alert">
      {useAdvice(message)}
    </p>
  );
}

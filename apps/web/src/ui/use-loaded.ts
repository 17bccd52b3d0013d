import { messageOf } from "@farhand/core";
import { useEffect, useEffectEvent, useReducer, useState } from "react";

/** Loads something, and again on `reload` or a new `version`. While it loads, there is no `value` or `error`. */
export function useLoaded<T>(version: string, load: (unwanted: AbortSignal) => Promise<T>) {
  const [reloads, reload] = useReducer((count: number) => count + 1, 0);
  const key = `${version}/${reloads}`;
  const [outcome, setOutcome] = useState<{ key: string; value?: T; error?: string }>();
  const start = useEffectEvent(load);
  useEffect(() => {
    const current = new AbortController();
    const { signal } = current;
    start(signal).then(
      (value) => !signal.aborted && setOutcome({ key, value }),
      (error: unknown) => !signal.aborted && setOutcome({ key, error: messageOf(error) }),
    );
    return () => current.abort();
  }, [key]);
  const { value, error } = outcome?.key === key ? outcome : {};
  return { value, error, reload };
}

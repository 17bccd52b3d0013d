import { hasCode } from "@farhand/core";
import { useEffect, useState } from "react";
import { complain } from "../ui/toasts.tsx";
import { useAction } from "../ui/use-action.tsx";

/** A click or a key meant for the request before this one must not answer it. */
const armingMs = 400;

/** Gives the one answer to an approval or a question. `send` resolves to whether it counted. */
export function useAnswer() {
  const { run, busy, failure } = useAction();
  const [isOpen, setOpen] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setOpen(true), armingMs);
    return () => clearTimeout(timer);
  }, []);
  const give = (send: () => Promise<boolean>) =>
    run(async () => {
      const counted = await send().catch((cause: unknown) => {
        // The message stays on show after the connection is back, so it is in the past tense.
        if (!hasCode(cause, "link_down")) throw cause;
        throw new Error("The source was out of reach when you answered. Answer again.", { cause });
      });
      setOpen(false);
      if (!counted)
        complain("Your answer did not count: that request had been answered already, or closed.");
    });
  return { give, disabled: busy || !isOpen, failure };
}

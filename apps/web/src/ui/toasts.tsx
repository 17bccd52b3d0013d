import { messageOf } from "@farhand/core";
import { X } from "lucide-react";
import { createValue, useLive } from "../state/value.ts";
import { IconButton } from "./icon-button.tsx";

const failure = createValue("");

export function complain(error: unknown): void {
  failure.set(messageOf(error));
}

/** For an action with no form of its own in which to say that it failed. */
export function attempt(action: Promise<unknown>): void {
  failure.set("");
  action.catch(complain);
}

export function Toast() {
  const message = useLive(failure);
  return (
    message && (
      <div className="toast row" role="alert">
        <span>{message}</span>
        <IconButton icon={X} label="Dismiss" onClick={() => failure.set("")} />
      </div>
    )
  );
}

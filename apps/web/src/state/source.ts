import { type CommandLine, type FarhandClient, pasteable } from "@farhand/client";
import type { Identity } from "@farhand/core/api";
import { isLoopback } from "@farhand/core/support";
import { shellWord } from "@farhand/core/workdirs";
import { createContext, use } from "react";
import { ChangeCounter } from "./change-counts.ts";
import { Outbox } from "./outbox.ts";
import { useLive } from "./value.ts";

/** All that the page holds of the source that it is signed in to. */
export function attach(client: FarhandClient, identity: Identity) {
  return {
    client,
    identity,
    canWrite: identity.scope === "full",
    workers: client.watchWorkers(),
    workspace: client.watchWorkspace(),
    outbox: new Outbox(client),
    counter: new ChangeCounter(client),
    commandLine: commandLineOf(identity),
  };
}
export type Source = ReturnType<typeof attach>;

/** A page on loopback is taken to be on the source's machine. Any other names the source by its address. */
function commandLineOf({ commandLine }: Identity): CommandLine {
  if (commandLine && isLoopback(location.hostname)) return commandLine;
  return { program: "farhand", flags: `--server ${shellWord(new URL(".", location.href).href)}` };
}

export const SourceContext = createContext<Source | null>(null);

export function useSource(): Source {
  const source = use(SourceContext);
  if (!source) throw new Error("This component belongs inside the shell.");
  return source;
}

/** `text`, with each command that it advises written so that it reaches this source. */
export function useAdvice(text: string): string {
  const source = use(SourceContext);
  return source ? pasteable(text, source.commandLine) : text;
}

export const useWorkers = () => useLive(useSource().workers);
export const useWorkspace = () => useLive(useSource().workspace);

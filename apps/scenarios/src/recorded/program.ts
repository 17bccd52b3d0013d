import type { Json } from "@farhand/core";
import type { Asked, Program, Setting, Started } from "./setting.ts";

/** What the program was asked to do. Calls in one reply come in any order, so order is not kept. */
export interface ProgramLog {
  handled: Record<string, Json[]>;
  approvals: string[];
  questions: Asked[];
}

/** The program that a setting describes, for one run. */
export function programFor({ approves = true, answer }: Setting): Program & { log: ProgramLog } {
  const log: ProgramLog = { handled: {}, approvals: [], questions: [] };
  const starts = new Map<string, PromiseWithResolvers<void>>();
  const startOf = (name: string) => {
    const start = starts.get(name) ?? Promise.withResolvers<void>();
    starts.set(name, start);
    return start;
  };
  const started: Started = (name) => startOf(name).promise;
  return {
    log,
    async run({ name, run }, input) {
      (log.handled[name] ??= []).push(input);
      startOf(name).resolve();
      return run(input, started);
    },
    approve(kind, subject) {
      // Farhand does not ask about reads in the working directory, which the shell makes freely.
      if (kind !== "read") log.approvals = [...log.approvals, `${kind} ${subject}`].sort();
      return approves;
    },
    answer:
      answer &&
      (async (question) => {
        log.questions.push(question);
        return answer(question, started);
      }),
  };
}

import { describeCounts } from "@farhand/client";
import type { ChangeCounts } from "@farhand/core/api";
import { abbreviate } from "@farhand/core/support";
import { countsOf } from "@farhand/core/workdirs";
import { advice } from "../command-line.ts";
import { NewChats } from "../projects/new-chats.ts";
import { excerpt, inert, jsonLine, print, say, table } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";
import { createAttempts, type Outcome, type Run, runAttempts } from "./run-attempts.ts";

type Result = Outcome & { changes?: ChangeCounts };

/** `run --attempts`. It succeeds if any of them completes. */
export async function attempt(run: Run, count: number, ifDenied?: string): Promise<void> {
  const { source, settings, json } = run;
  const chats = await withProgress("Starting", (reports) =>
    createAttempts(run, new NewChats(source, settings, reports), count),
  );
  const outcomes = await runAttempts(run, chats);
  const withChanges = async (outcome: Outcome): Promise<Result> => ({
    ...outcome,
    // Unlike `countChanges`, this waits for the turn's last checkpoint.
    changes: await source.client
      .changes(outcome.chat.id, { detail: "counts" })
      .then(countsOf, () => undefined),
  });
  const results = await withProgress("Collecting the changes", () =>
    Promise.all(outcomes.map(withChanges)),
  );

  process.exitCode = results.some(({ ending }) => ending.status === "completed") ? 0 : 1;
  if (ifDenied && results.some(({ hadDenial }) => hadDenial)) say(ifDenied, "yellow");
  if (json) {
    const group = chats[0]?.attempt?.group;
    return print(jsonLine({ type: "attempts.ended", group, attempts: results.map(asJson) }));
  }
  const head = ["#", "CHAT", "WORKER", "OUTCOME", "CHANGES", "TOKENS", "ANSWER"];
  await print(inert(table([head, ...results.map(row)])));
  if (results.some(({ changes }) => changes?.files !== 0))
    say(advice("Read one with `farhand diff CHAT`, and bring it home with `farhand apply CHAT`."));
}

function asJson({ number, chat, worker, ending, changes, usage }: Result) {
  return { number, chatId: chat.id, worker, ...ending, changes, usage };
}

function row({ number, chat, worker, ending, changes, usage }: Result): string[] {
  const { inputTokens, outputTokens = 0 } = usage;
  return [
    String(number),
    chat.id,
    worker ?? (chat.pool ? "-" : "."),
    ending.status,
    changes ? describeCounts(changes) : "?",
    inputTokens === undefined
      ? "-"
      : `${abbreviate(inputTokens)} in, ${abbreviate(outputTokens)} out`,
    excerpt(ending.error?.message ?? ending.text, 60),
  ];
}

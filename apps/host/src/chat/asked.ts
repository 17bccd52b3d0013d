import type { ChatSnapshot, FarhandClient } from "@farhand/client";
import { type ApprovalRequest, counted, describePlace, type Question } from "@farhand/core";
import {
  approvalAnswer,
  approvalHint,
  approvalTitle,
  childTitle,
  questionAnswer,
  questionHint,
} from "../terminal/answers.ts";
import { excerpt, visible } from "../terminal/output.ts";
import { type Drawing, hanging, paragraph, quoted } from "./lines.ts";
import type { Session } from "./session.ts";
import { bold, diffStyle, dim, warning } from "./theme.ts";
import { hunksOf } from "./tool-lines.ts";

/** An approval or a question that waits for the user. */
export interface Asked {
  key: string;
  hint: string;
  draw(width: number, rows: number): string[];
  /** Undefined if the line is no answer. Resolves to false if somebody else had answered. */
  answer(line: string): Promise<boolean> | undefined;
}

interface Asker {
  client: FarhandClient;
  id: string;
  snapshot: ChatSnapshot;
}

/** The first of the chat's open approvals and questions, or else of a child chat's. */
export function firstAsked(session: Session): Asked | undefined {
  const { client, id, snapshot, child } = session;
  const answersItself = session.ownsTurn && session.approve === "all" && snapshot?.approvals[0];
  const own = id && snapshot && !answersItself ? firstOf({ client, id, snapshot }) : undefined;
  if (own || !child) return own;
  const asked = firstOf({ client, ...child });
  return (
    asked && {
      ...asked,
      draw: (width, rows) =>
        paragraph("", childTitle(child.id), width, warning).concat(asked.draw(width, rows)),
    }
  );
}

function firstOf(asker: Asker): Asked | undefined {
  const { turn, approvals, questions } = asker.snapshot;
  if (!turn || turn.stopping) return undefined;
  if (approvals[0]) return approval(asker, approvals[0]);
  return questions[0] && question(asker, questions[0]);
}

function approval({ client, id, snapshot }: Asker, request: ApprovalRequest): Asked {
  const { kind, subject, detail, requestId, callId } = request;
  const call = snapshot.nodes.findLast((node) => node.type === "tool" && node.callId === callId);
  const where = call?.type === "tool" ? dim(` on ${excerpt(describePlace(call.worker))}`) : "";
  const title = bold(warning(excerpt(approvalTitle(request)))) + where;
  const body: Drawing = (width) => [
    ...quoted(visible(subject), width, () => bold),
    ...(detail && kind === "write" ? quoted(visible(hunksOf(detail)), width, diffStyle) : []),
    ...(detail && kind !== "write" ? quoted(visible(detail), width) : []),
  ];
  return {
    key: `${id} ${snapshot.turn?.id} approval ${requestId}`,
    hint: approvalHint,
    // Nothing is left out, however long: nobody can approve what they cannot see.
    draw(width, rows) {
      const lines = body(width);
      const scroll = `${approvalTitle(request)} It is ${counted(lines.length, "line")} long: scroll up to read all of it.`;
      return [
        ...hanging("", title, width),
        ...lines,
        ...(lines.length > rows - 8 ? paragraph("", scroll, width, warning) : []),
      ];
    },
    answer(line) {
      const answer = line === "" ? undefined : approvalAnswer(line);
      return answer && client.answer(id, requestId, answer);
    },
  };
}

function question({ client, id, snapshot }: Asker, asked: Question): Asked {
  return {
    key: `${id} ${snapshot.turn?.id} question ${asked.callId}`,
    hint: questionHint(asked),
    draw: (width) => [
      ...paragraph("", asked.question, width, (line) => bold(warning(line))),
      ...asked.choices.flatMap((choice, index) => paragraph(`  ${index + 1}. `, choice, width)),
    ],
    answer(line) {
      const reply = questionAnswer(asked, line);
      return reply === undefined ? undefined : client.reply(id, asked.callId, reply);
    },
  };
}

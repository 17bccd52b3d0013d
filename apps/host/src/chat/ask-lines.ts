import { workerOfAsk } from "@farhand/client";
import { describePlace } from "@farhand/core/chat";
import { counted } from "@farhand/core/support";
import { approvalTitle, childTitle } from "../terminal/answers.ts";
import { excerpt, visible } from "../terminal/output.ts";
import { hanging, paragraph, quoted } from "./lines.ts";
import type { ShownAsk } from "./session.ts";
import { bold, diffStyle, dim, warning } from "./theme.ts";
import { withoutHeader } from "./tool-lines.ts";

/** An approval or a question. Nothing is left out, however long: nobody can approve what they cannot see. */
export function askLines({ ask, chat, isChild }: ShownAsk, width: number, rows: number): string[] {
  const whose = isChild ? paragraph("", childTitle(ask.chatId), width, warning) : [];
  if (ask.type === "question.asked")
    return [
      ...whose,
      ...paragraph("", ask.question, width, (line) => bold(warning(line))),
      ...ask.choices.flatMap((choice, index) => paragraph(`  ${index + 1}. `, choice, width)),
    ];
  const { kind, subject, detail } = ask;
  const where = dim(` on ${excerpt(describePlace(workerOfAsk(chat, ask)))}`);
  const body = [
    ...quoted(visible(subject), width, () => bold),
    ...(detail && kind === "write" ? quoted(visible(withoutHeader(detail)), width, diffStyle) : []),
    ...(detail && kind !== "write" ? quoted(visible(detail), width) : []),
  ];
  const scroll = `${approvalTitle(ask)} It is ${counted(body.length, "line")} long: scroll up to read all of it.`;
  return [
    ...whose,
    ...hanging("", bold(warning(excerpt(approvalTitle(ask)))) + where, width),
    ...body,
    ...(body.length > rows - 8 ? paragraph("", scroll, width, warning) : []),
  ];
}

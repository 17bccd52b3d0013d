import { leftBehindLimits } from "@farhand/core/workdirs";

/** One short line that is safe to print. */
export function asLabel(text: string): string {
  const { nameLength } = leftBehindLimits;
  const short = text.length > nameLength ? `${text.slice(0, nameLength - 1)}…` : text;
  return short.toWellFormed().replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, "?");
}

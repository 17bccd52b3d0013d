import { createContext, type ReactNode, use } from "react";

/** Controls, characters that reorder text, and tags, which can carry a message that nobody sees. */
const deceptive = /((?:[^\P{Cc}\t\n]|\p{Bidi_Control}|[\u{e0000}-\u{e007f}])+)/u;
/** Also whatever draws as nothing or as a space, though honest text has such characters too. */
const invisible = /((?:(?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])+)/u;

/** True inside something that the user is asked to approve: no character may pass unseen. */
export const RevealsAll = createContext(false);

export const hasInvisible = (text: string): boolean => invisible.test(text);

/** Text, with the code point of each hidden character in its place. */
export function Revealed({ text }: { text: string }): ReactNode {
  const parts = use(RevealsAll)
    ? text.split(invisible)
    : text.replaceAll(/\r(?=\n|$)/g, "").split(deceptive);
  return parts.map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <mark key={index} className="hidden-character">
        {Array.from(part, codePointOf).join(" ")}
      </mark>
    ),
  );
}

function codePointOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}

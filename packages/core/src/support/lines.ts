import { FarhandError } from "./error.ts";

/**
 * The lines of UTF-8 text that are not blank, trimmed. `node:readline` will not do: it has no
 * bound, and it also ends a line at U+2028, which JSON leaves unescaped.
 */
export async function* readLines(
  bytes: AsyncIterable<Uint8Array>,
  maxLength: number,
): AsyncGenerator<{ text: string; number: number }, undefined> {
  const decoder = new TextDecoder();
  let open = "";
  let number = 1;
  const extend = (text: string) => {
    if (open.length + text.length > maxLength) {
      const message = `Line ${number} is longer than ${maxLength} characters.`;
      throw new FarhandError("limit_exceeded", message);
    }
    open += text;
  };
  for await (const chunk of bytes) {
    const [rest = "", ...more] = decoder.decode(chunk, { stream: true }).split("\n");
    extend(rest);
    for (const next of more) {
      if (open.trim()) yield { text: open.trim(), number };
      open = "";
      number++;
      extend(next);
    }
  }
  if (open.trim()) yield { text: open.trim(), number };
}

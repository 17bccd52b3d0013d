import { FarhandError } from "@farhand/core";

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
  for await (const chunk of bytes) {
    const [rest = "", ...more] = decoder.decode(chunk, { stream: true }).split("\n");
    open += rest;
    for (const next of more) {
      if (open.trim()) yield { text: open.trim(), number };
      open = next;
      number++;
    }
    if (open.length > maxLength) {
      throw new FarhandError(
        "limit_exceeded",
        `Line ${number} is longer than any that Farhand writes.`,
      );
    }
  }
  if (open.trim()) yield { text: open.trim(), number };
}

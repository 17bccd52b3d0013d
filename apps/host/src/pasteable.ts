import { shellWord } from "@farhand/core";
import { farhand } from "./installation.ts";

/**
 * A source advises commands without knowing how the user runs this program, or reaches that source.
 * This adds both. A URL with a password is not shown.
 */
export function pasteable(text: string, { server, store }: { server?: string; store?: string }) {
  const [flag, value] = server ? ["--server", server] : ["--store", store];
  const where = !value || /:\/\/[^/]*@/.test(value) ? "" : ` ${flag} ${shellWord(value)}`;
  return text.replace(
    /: farhand ((?:recover|move|attach) .*)$/gm,
    (_, command: string) => `: ${farhand} ${command}${where}`,
  );
}

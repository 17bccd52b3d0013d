import { enclosing, toBytes, within } from "../disk/paths.ts";
import { git, type GitLocation, gitRecords } from "../git/run.ts";
import { type Entry, isRegular, TreeReader } from "../git/trees.ts";
import type { Pace } from "../pace.ts";
import type { Manifest } from "../storage/manifest.ts";
import type { CheckpointStorage } from "../storage/storage.ts";

// A checkpoint has each file's bytes as they were on the disk, which may not be what git would store.

export type Ending = "\n" | "\r\n";

/** What git does to one path between the disk and a commit. */
export interface Conversion {
  /** Whether it changes line endings. `auto`: unless the file is binary, or is staged with CRLF. */
  text: boolean | "auto";
  /** What a checkout writes. */
  ending: Ending;
  /** Whether a filter or an encoding applies too. */
  filtered: boolean;
}

/** By the attributes and settings at `location`. With `cached`, by the attributes in its index. */
export async function conversionsAt(
  location: GitLocation,
  paths: string[],
  { cached = false, signal }: { cached?: boolean; signal: AbortSignal | undefined },
): Promise<Map<string, Conversion>> {
  const names = ["text", "crlf", "eol", "filter", "working-tree-encoding"];
  const args = ["check-attr", "-z", "--stdin", ...(cached ? ["--cached"] : []), ...names];
  const query = ["config", "--get-regexp", String.raw`^core\.(autocrlf|eol)$`];
  const [output, lines] = await Promise.all([
    git(location, args, { input: paths, signal }),
    gitRecords(location, query, { signal, mayDecline: true }),
  ]);
  const settings = new Map(
    lines.map((line) => line.toLowerCase().split(" ") as [string, string | undefined]),
  );
  const autocrlf = settings.has("core.autocrlf") ? (settings.get("core.autocrlf") ?? "true") : "";
  const converts = !/^(false|no|off|0|)$/.test(autocrlf);
  const native = process.platform === "win32" ? "crlf" : "lf";
  const configured = (settings.get("core.eol") ?? "native").replace("native", native);
  const usual = converts ? (autocrlf === "input" ? "lf" : "crlf") : configured;

  const values = output.split("\0").filter((_, at) => at % 3 === 2);
  return new Map(
    paths.map((path, at) => {
      const [text, crlf, eol = "", ...others] = values.slice(at * 5, at * 5 + 5);
      const said = [text, crlf].find((value = "") => /^(set|unset|auto|input)$/.test(value));
      const fixed = /^(lf|crlf)$/.test(eol) ? eol : said === "input" ? "lf" : undefined;
      const unsaid = fixed ? true : converts && "auto";
      const conversion: Conversion = {
        text: said === "auto" ? "auto" : said ? said !== "unset" : unsaid,
        ending: (fixed ?? usual) === "crlf" ? "\r\n" : "\n",
        filtered: others.some((value) => !/^(unspecified|unset|)$/.test(value)),
      };
      return [path, conversion];
    }),
  );
}

/** Rewrites the line endings of files, where git would take both forms for the same. */
export class LineEndings {
  readonly #storage: CheckpointStorage;
  readonly #indexes: Map<string, string | undefined>;
  readonly #trees: TreeReader;
  readonly #pace: Pace;

  /** The indexes of `manifest` tell which files are staged with CRLF. */
  constructor(storage: CheckpointStorage, { repositories }: Manifest, pace: Pace) {
    this.#storage = storage;
    this.#indexes = new Map(repositories.map(({ path, index }) => [toBytes(path), index[0]]));
    this.#trees = new TreeReader(storage.objects);
    this.#pace = pace;
  }

  /** The ending that `file` has, or else that a checkout gives. Undefined if it has both. */
  async of(file: Entry | undefined, { ending }: Conversion): Promise<Ending | undefined> {
    const text = await this.#textOf(file);
    const [hasCrlf, hasLf] = [text.includes("\r\n"), /(?<!\r)\n/.test(text)];
    if (hasCrlf) return hasLf ? undefined : "\r\n";
    return hasLf ? "\n" : ending;
  }

  /** `file` with `ending`, or as it is if git would not convert it. */
  async convert(file: Entry, conversion: Conversion, ending: Ending): Promise<Entry> {
    if (!conversion.text || conversion.filtered) return file;
    const text = await this.#textOf(file);
    const converted = text.replace(/\r?\n/g, ending);
    if (converted === text) return file;
    if (conversion.text === "auto" && (isBinary(text) || (await this.#isStagedWithCrlf(file))))
      return file;
    const id = await this.#storage.objects.write("blob", Buffer.from(converted, "latin1"));
    return { ...file, id };
  }

  async #isStagedWithCrlf({ path }: Entry): Promise<boolean> {
    const area = enclosing(this.#indexes, path);
    const index = this.#indexes.get(area);
    const staged = index ? await this.#trees.find(index, within(area, path)) : undefined;
    return (await this.#textOf(staged)).includes("\r\n");
  }

  /** Empty for what is no regular file, or is too large to be taken for text. */
  async #textOf(file: Entry | undefined): Promise<string> {
    if (this.#pace.due) await this.#pace.rest();
    const { objects } = this.#storage;
    if (!file || !isRegular(file) || objects.sizeOf(file.id) > maxTextBytes) return "";
    return (await objects.body(file.id, "blob")).toString("latin1");
  }
}

const maxTextBytes = 32 * 1024 * 1024;

/** Git's test for `text=auto`: a NUL, a lone CR, or one control character in 128. */
function isBinary(text: string): boolean {
  if (/\0|\r(?!\n)/.test(text)) return true;
  let controls = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 127 || (code < 32 && !"\b\t\n\f\r\u001b".includes(text.charAt(at)))) controls++;
  }
  return (text.length - controls) >> 7 < controls;
}

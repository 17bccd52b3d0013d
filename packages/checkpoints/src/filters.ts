import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { isFilterName, readFilterSettings } from "./git-config.ts";
import { asLines } from "./git.ts";
import {
  exactStats,
  filteredFiles,
  type IndexStat,
  isUnwritten,
  readIndexStats,
} from "./index-stats.ts";
import type { Area } from "./listing.ts";
import { type Filters, type Manifest, maxFilters, type RepositoryState } from "./manifest.ts";
import type { Pace } from "./pace.ts";
import { below, isSafePath, onDisk, replaceFile, textOf, toBytes } from "./paths.ts";
import { fileKey } from "./stamp.ts";
import { type Entry, flatten, isRegular, modes, TreeReader, TreeWriter } from "./trees.ts";
import type { UserRepository } from "./user-repository.ts";
import type { Vault } from "./vault.ts";

// Under a clean and smudge filter, such as git-crypt's or LFS's, a file has two forms: the stored
// one, which the index names, and the working one. A checkpoint has both, but never the filter.

export interface Forms {
  stored: string;
  working: string;
}

/** The unmodified files of one repository whose two forms differ, by their path in it. */
export async function formsIn(vault: Vault, { filters, index }: RepositoryState, pace: Pace) {
  const found = new Map<string, Forms>();
  if (!filters) return found;
  const trees = new TreeReader(vault.objects);
  for (const { path, id } of (await flatten(vault.objects, filters.unmodified, pace)).values()) {
    const stored = await trees.find(index[0] ?? "", path);
    if (stored && isRegular(stored)) found.set(path, { stored: stored.id, working: id });
  }
  return found;
}

/** The same for a whole checkpoint, by their path in the working directory. */
export async function allFormsIn(vault: Vault, { repositories }: Manifest, pace: Pace) {
  const found = new Map<string, Forms>();
  for (const state of repositories) {
    for (const [path, forms] of await formsIn(vault, state, pace))
      found.set(below(toBytes(state.path), path), forms);
  }
  return found;
}

/** Finds out which filters one of the user's repositories uses, and runs none of them. */
export class FilterReader {
  readonly #vault: Vault;
  /** Holds the pairs of forms that are known to belong together, for when the index no longer shows it. */
  readonly #notePath: string;
  readonly #trees: TreeWriter;
  #texts = new Map<string, string>();
  #settings?: { key: string | undefined; value: Awaited<ReturnType<typeof readFilterSettings>> };
  #entries?: { key: string | undefined; value: IndexStat[] };

  constructor(vault: Vault, notePath: string) {
    this.#vault = vault;
    this.#notePath = notePath;
    this.#trees = new TreeWriter(vault.objects);
  }

  /** Nothing if no attribute names a filter that is set up here. `files` are the whole working directory's. */
  async read(
    repository: UserRepository,
    area: Area,
    files: Entry[],
    pace: Pace,
  ): Promise<Filters | undefined> {
    const carried = await this.#carriedRules(area, files);
    const local = textOf(join(repository.commonDir, "info", "attributes"));
    const { commands, attributesFile } = await this.#settingsOf(repository, carried + local, pace);
    if (commands.size === 0) return undefined;

    const attributes = filterRules(
      `${textOf(globalAttributes(repository, attributesFile))}\n${local}`,
    );
    const used = new Set((carried + attributes).match(/(?<=\sfilter=)\S+/g));
    const names = [...used].filter((name) => commands.has(name) && isFilterName(name));
    if (names.length === 0) return undefined;
    const unmodified = await this.#unmodified(repository, area, files, carried + attributes, pace);
    return {
      names: names.sort().slice(0, maxFilters),
      attributes,
      unmodified: await this.#trees.write(unmodified, pace),
    };
  }

  /** The names of all that are set up, used or not. Nothing if there are none. */
  async setUp(repository: UserRepository, pace: Pace): Promise<string[] | undefined> {
    const { commands } = await this.#settingsOf(repository, "", pace);
    const names = [...commands.keys()].filter(isFilterName).sort().slice(0, maxFilters);
    return names.length > 0 ? names : undefined;
  }

  /** After a restore. */
  remember(forms: Iterable<Forms>): void {
    this.#note([...this.#known(), ...Array.from(forms, ({ stored, working }) => stored + working)]);
  }

  /** The user's global settings are read again when the repository's or the `rules` change. */
  async #settingsOf(repository: UserRepository, rules: string, { signal }: Pace) {
    const key = fileKey(join(repository.commonDir, "config"), rules);
    if (!key || key !== this.#settings?.key)
      this.#settings = { key, value: await readFilterSettings(repository, signal) };
    return this.#settings.value;
  }

  async #unmodified(
    repository: UserRepository,
    area: Area,
    files: Entry[],
    rules: string,
    pace: Pace,
  ) {
    const key = fileKey(join(repository.gitDir, "index"), rules);
    if (!key || key !== this.#entries?.key)
      this.#entries = {
        key,
        value: await readIndexStats(repository, [filteredFiles], pace.signal),
      };
    const working = new Map(files.map((file) => [file.path, file]));
    const staged = new Set(this.#entries.value.map(({ id }) => id));
    const known = new Set(this.#known().filter((pair) => staged.has(pair.slice(0, 40))));
    const found: Entry[] = [];
    for (const entry of this.#entries.value) {
      if (pace.due) await pace.rest();
      const file = working.get(below(area.path, entry.path));
      if (!file || file.id === entry.id || !isRegular(file) || !isSafePath(entry.path)) continue;
      const pair = entry.id + file.id;
      if (!known.has(pair) && !isUnwritten(entry, exactStats(onDisk(repository.cwd, entry.path))))
        continue;
      known.add(pair);
      found.push({ path: entry.path, mode: modes.file, id: file.id });
    }
    this.#note(known);
    return found;
  }

  /** What the area's `.gitattributes` files say of filters. */
  async #carriedRules({ path: directory }: Area, files: Entry[]): Promise<string> {
    const texts = new Map<string, string>();
    const prefix = directory && `${directory}/`;
    for (const { path, id } of files) {
      if (!path.endsWith(".gitattributes") || !path.startsWith(prefix)) continue;
      texts.set(
        id,
        this.#texts.get(id) ?? filterRules(String(await this.#vault.objects.body(id, "blob"))),
      );
    }
    this.#texts = texts;
    return [...texts.values()].join("");
  }

  #known(): string[] {
    return textOf(this.#notePath).match(/^\w{80}$/gm) ?? [];
  }

  #note(pairs: Iterable<string>): void {
    const text = asLines(new Set(pairs));
    if (text !== textOf(this.#notePath)) replaceFile(this.#notePath, text);
  }
}

function globalAttributes({ cwd }: UserRepository, setting: string | undefined): string {
  if (setting !== undefined)
    return resolve(
      cwd,
      setting.replace(/^~(?=\/)/, () => homedir()),
    );
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", "attributes");
}

/** The lines of an attributes file that set or unset a filter, with nothing else that they say. */
export function filterRules(text: string): string {
  const lines = text.split("\n").flatMap((line) => {
    const [, pattern, rest = ""] = /^\s*("(?:[^"\\]|\\.)*"|[^#\s]\S*)(.*)/s.exec(line) ?? [];
    const filter = rest.split(/\s+/).findLast((word) => /^([-!]filter|filter=.+)$/.test(word));
    return pattern && filter ? [`${pattern} ${filter}`] : [];
  });
  return asLines(lines);
}

import { join } from "node:path";
import { exactStats, readText, replaceIfChanged } from "../disk/files.ts";
import { below, isSafePath, onDisk } from "../disk/paths.ts";
import { keyOfFiles } from "../disk/stamp.ts";
import { filterRules, userFile } from "../git/attributes.ts";
import { isFilterName, readFilterSettings } from "../git/config.ts";
import { filteredFiles, type IndexStat, isUnwritten, readIndexStats } from "../git/index-stats.ts";
import { asLines } from "../git/run.ts";
import { type Entry, isRegular, keyedByPath, modes, TreeWriter } from "../git/trees.ts";
import type { UserRepository } from "../git/user-repository.ts";
import { LastResult } from "../last-result.ts";
import type { Pace } from "../pace.ts";
import type { Forms } from "../storage/filtered-forms.ts";
import { type Filters, maxFilters } from "../storage/manifest.ts";
import type { CheckpointStorage } from "../storage/storage.ts";
import type { Area } from "./listing.ts";

/** Finds out which filters one of the user's repositories uses, and runs none of them. */
export class FilterReader {
  readonly #storage: CheckpointStorage;
  /** Holds the pairs of forms that are known to belong together, for when the index no longer shows it. */
  readonly #notePath: string;
  readonly #trees: TreeWriter;
  #texts = new Map<string, string>();
  readonly #settings = new LastResult<Awaited<ReturnType<typeof readFilterSettings>>>();
  readonly #entries = new LastResult<IndexStat[]>();

  constructor(storage: CheckpointStorage, notePath: string) {
    this.#storage = storage;
    this.#notePath = notePath;
    this.#trees = new TreeWriter(storage.objects);
  }

  /** Undefined if no attribute names a filter that is set up here. `files` are the whole working directory's. */
  async read(
    repository: UserRepository,
    area: Area,
    files: Entry[],
    pace: Pace,
  ): Promise<Filters | undefined> {
    const carried = await this.#carriedRules(area, files);
    const local = readText(join(repository.commonDir, "info", "attributes"));
    const { commands, attributesFile } = await this.#settingsOf(repository, carried + local, pace);
    if (commands.size === 0) return undefined;

    const global = readText(userFile(repository, "attributes", attributesFile));
    const attributes = filterRules(`${global}\n${local}`);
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

  /** The names of all the filters that are set up, used or not. Undefined if there are none. */
  async allNames(repository: UserRepository, pace: Pace): Promise<string[] | undefined> {
    const { commands } = await this.#settingsOf(repository, "", pace);
    const names = [...commands.keys()].filter(isFilterName).sort().slice(0, maxFilters);
    return names.length > 0 ? names : undefined;
  }

  /** Notes the forms that a restore has brought. */
  remember(forms: Iterable<Forms>): void {
    this.#note([...this.#known(), ...Array.from(forms, ({ stored, working }) => stored + working)]);
  }

  /** The user's global settings are read again when the repository's or the `rules` change. */
  #settingsOf(repository: UserRepository, rules: string, { signal }: Pace) {
    const key = keyOfFiles([join(repository.commonDir, "config")], rules);
    return this.#settings.get(key, () => readFilterSettings(repository, signal));
  }

  async #unmodified(
    repository: UserRepository,
    area: Area,
    files: Entry[],
    rules: string,
    pace: Pace,
  ) {
    const key = keyOfFiles([join(repository.gitDir, "index")], rules);
    const entries = await this.#entries.get(key, () =>
      readIndexStats(repository, [filteredFiles], pace.signal),
    );
    const working = keyedByPath(files);
    const staged = new Set(entries.map(({ id }) => id));
    const known = new Set(this.#known().filter((pair) => staged.has(pair.slice(0, 40))));
    const found: Entry[] = [];
    for (const entry of entries) {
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
    const prefix = below(directory, "");
    for (const { path, id } of files) {
      if (!path.endsWith(".gitattributes") || !path.startsWith(prefix)) continue;
      const read = async () => filterRules(String(await this.#storage.objects.body(id, "blob")));
      texts.set(id, this.#texts.get(id) ?? (await read()));
    }
    this.#texts = texts;
    return [...texts.values()].join("");
  }

  #known(): string[] {
    return readText(this.#notePath).match(/^\w{80}$/gm) ?? [];
  }

  #note(pairs: Iterable<string>): void {
    replaceIfChanged(this.#notePath, asLines(new Set(pairs)));
  }
}

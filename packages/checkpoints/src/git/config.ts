import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { FarhandError } from "@farhand/core";
import { toText } from "../disk/paths.ts";
import { type GitLocation, gitRecords } from "./run.ts";

export type Setting = [key: string, value: string];

const word = String.raw`[^\p{Cc}\s"\\-][^\p{Cc}\s"\\]*`;

const maxSettingLength = 16_384;

type Rule = [key: RegExp, allows: (value: string) => boolean];

/** The only settings that travel, and what each may be. None can name a program. */
const portable: Rule[] = [
  [new RegExp(`^remote\\.${word}\\.(url|pushurl)$`, "u"), (url) => url === withoutCredentials(url)],
  [
    new RegExp(`^remote\\.${word}\\.fetch$`, "u"),
    (spec) => /^\+?refs\/\S+:refs\/(remotes|tags)\/\S+$/.test(spec),
  ],
  [new RegExp(`^branch\\.${word}\\.remote$`, "u"), (name) => /^(\.|\w[\w.-]*)$/.test(name)],
  [new RegExp(`^branch\\.${word}\\.merge$`, "u"), (ref) => /^refs\/\S+$/.test(ref)],
  [/^core\.(autocrlf|eol)$/, (value) => /^(true|false|input|lf|crlf|native)$/.test(value)],
  [/^user\.(name|email)$/, () => true],
];

/** Those that travel too, with a whole repository. */
const portableWhole: Rule[] = [
  ...portable,
  [
    new RegExp(`^(submodule\\.${word}\\.url|remote\\.${word}\\.lfsurl|lfs\\.url)$`, "u"),
    (url) => url === withoutCredentials(url),
  ],
  [new RegExp(`^submodule\\.${word}\\.active$`, "u"), (value) => /^(true|false)$/.test(value)],
  [
    new RegExp(`^submodule\\.${word}\\.ignore$`, "u"),
    (value) => /^(all|dirty|untracked|none)$/.test(value),
  ],
  [
    new RegExp(`^(branch\\.${word}\\.(push)?remote|remote\\.pushdefault)$`, "u"),
    (name) => /^\w[\w./-]*$/.test(name),
  ],
  [
    new RegExp(`^remote\\.${word}\\.push$`, "u"),
    (spec) => /^(HEAD|refs\/\S+):refs\/\S+$/.test(spec),
  ],
  [/^push\.default$/, (value) => /^(nothing|current|upstream|tracking|simple)$/.test(value)],
  [/^push\.autosetupremote$/, (value) => /^(true|false)$/.test(value)],
  // The files come from a file system that has no such thing, and must not look changed for that.
  [/^core\.(filemode|symlinks)$/, (value) => value === "false"],
  [/^core\.safecrlf$/, (value) => /^(true|false|warn)$/.test(value)],
  [/^(author|committer)\.(name|email)$/, () => true],
];

function isAllowed(rules: Rule[], [key, value]: Setting): boolean {
  if (key.length + value.length > maxSettingLength) return false;
  return !/\p{Cc}/u.test(value) && rules.some(([name, allows]) => name.test(key) && allows(value));
}

export function isPortable(setting: Setting): boolean {
  return isAllowed(portableWhole, setting);
}

export function usesSha1(settings: Setting[]): boolean {
  return settings.every(([key, value]) => key !== "extensions.objectformat" || value === "sha1");
}

/** Undefined for a relative path, or what git would hand to a helper program or take for an option. */
function withoutCredentials(url: string): string | undefined {
  if (/^[\w+.-]*::|(^|@|\/\/)\[?-/.test(url)) return undefined;
  const [, scheme, rest = ""] = /^([^/]*):\/\/(.*)$/.exec(url) ?? [];
  if (scheme === undefined) {
    return /^(\/|[^/]+:)/.test(url) ? url.replace(/^([^/:@]*):[^/@]*@/, "$1@") : undefined;
  }
  if (scheme === "file") return url;
  if (scheme === "ssh") return `ssh://${rest.replace(/^([^/:@]*):.*@/, "$1@")}`;
  if (!["https", "http", "git"].includes(scheme)) return undefined;
  // A token is often given as the user's name, and its slashes are not always escaped. So all before
  // the last "@" goes, unless that only starts a directory, as in "example.com/@team/project".
  const scoped = /^(?:[^/]*@)?([\w-]+(?:\.[\w-]+)+(?::\d+)?\/(?:[^@:]|(?<=\/)@)*)$/.exec(rest)?.[1];
  return `${scheme}://${(scoped ?? rest.replace(/^.*@/, "")).replace(/[?#].*/, "")}`;
}

/** The repository's own settings, without the user's global ones. */
export async function readConfig(location: GitLocation, signal?: AbortSignal): Promise<Setting[]> {
  return readSettings(location, ["--local", "--list"], { signal });
}

async function readSettings(
  location: GitLocation,
  query: string[],
  options: { signal?: AbortSignal; mayDecline?: boolean },
): Promise<Setting[]> {
  return (await gitRecords(location, ["config", "-z", ...query], options)).map((record) => {
    const [key = "", ...value] = toText(record).split("\n");
    return [key, value.join("\n")];
  });
}

export function isFilterName(name: string): boolean {
  return new RegExp(`^${word}$`, "u").test(name);
}

/** From all the settings that apply at `location`: each filter's commands for cleaning, by its name. */
export async function readFilterSettings(location: GitLocation, signal?: AbortSignal) {
  const keys = String.raw`^(filter\..*\.(clean|process)|core\.attributesfile)$`;
  const query = ["--get-regexp", keys];
  const settings = new Map(await readSettings(location, query, { signal, mayDecline: true }));
  const commands = new Map<string, string[]>();
  for (const [key, command] of settings) {
    const name = sectionOf(key).slice("filter.".length);
    if (name && command) commands.set(name, [...(commands.get(name) ?? []), command]);
  }
  return { commands, attributesFile: settings.get("core.attributesfile") };
}

/** Settings that switch off the hooks that a recent git takes from config, whatever `core.hooksPath` says. */
export async function hooksOff(location: GitLocation): Promise<string[]> {
  const query = ["--get-regexp", String.raw`^hook\..*\.event$`];
  const keys = (await readSettings(location, query, { mayDecline: true })).map(([key]) => key);
  const odd = keys.find((key) => /[=\ufffd]/.test(key));
  if (odd)
    throw new FarhandError(
      "unsupported",
      `The setting ${odd} in ${location.cwd} cannot be switched off. Rename or remove it.`,
    );
  return keys.map((key) => `${sectionOf(key)}.enabled=false`);
}

/** What is worth carrying of `settings`: of the branches, only `branch`. */
export function carriedSettings(settings: Setting[], branch: string | undefined): Setting[] {
  const isWanted = ([key]: Setting) =>
    !key.startsWith("branch.") || sectionOf(key) === `branch.${branch}`;
  return allowedOf(settings.filter(isWanted), portable);
}

/** What a whole repository carries of its `own` settings and its `user`'s, sorted by key. */
export function wholeSettings(own: Setting[], user: Setting[] = []): Setting[] {
  const replaced = new Set(user.map(([key]) => key));
  const all = [...own.filter(([key]) => !replaced.has(key)), ...user];
  return allowedOf(all, portableWhole).sort(([a], [b]) => (a < b ? -1 : Number(a > b)));
}

function allowedOf(settings: Setting[], rules: Rule[]): Setting[] {
  return settings
    .flatMap(([key, value]): Setting[] => {
      const clean = key.endsWith("url") ? withoutCredentials(value) : value;
      return clean === undefined ? [] : [[key, clean]];
    })
    .filter((setting) => isAllowed(rules, setting));
}

export function sectionOf(key: string): string {
  return key.slice(0, key.lastIndexOf("."));
}

/** Adds portable settings, or Farhand's own, to the config of the repository in `commonDir`. */
export function addSettings(commonDir: string, settings: Setting[]): void {
  if (settings.length === 0) return;
  const blocks = Map.groupBy(settings, ([key]) => sectionOf(key));
  const texts = Array.from(blocks, ([section, each]) => {
    const lines = each.map(
      ([key, value]) =>
        `\t${key.slice(section.length + 1)} = "${value.replace(/["\\]/g, "\\$&")}"\n`,
    );
    return `[${section.replace(/\.(.*)/s, ' "$1"')}]\n${lines.join("")}`;
  });
  appendFileSync(join(commonDir, "config"), `\n${texts.join("")}`);
}

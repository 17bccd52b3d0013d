import { isAbsolute, join } from "node:path";
import { readText } from "../disk/files.ts";
import { toText } from "../disk/paths.ts";
import { lineEndingRules, userFile, userPath } from "../git/attributes.ts";
import { sectionOf, type Setting, wholeSettings } from "../git/config.ts";
import { git } from "../git/run.ts";
import type { UserRepository } from "../git/user-repository.ts";
import type { History } from "../storage/manifest.ts";

// A copy is on a machine that lacks the user's own git settings. So a capture takes those that
// decide what `git status` shows, who commits and where a push goes, whichever file sets them.

const keys = [
  String.raw`(user|author|committer)\.(name|email)`,
  String.raw`core\.(autocrlf|eol|safecrlf|filemode|symlinks|excludesfile|attributesfile)`,
  String.raw`push\.(default|autosetupremote)`,
  String.raw`remote\..*\.(push)?url`,
  String.raw`url\..*\.insteadof`,
];

type Carried = Pick<History, "config" | "exclude" | "lineEndings">;

/** All the settings of interest that apply in `repository`, each with its scope, such as `global`. */
export async function readEffective(repository: UserRepository, signal: AbortSignal | undefined) {
  const args = ["config", "-z", "--show-scope", "--get-regexp", `^(${keys.join("|")})$`];
  const output = toText(await git(repository, args, { signal, mayDecline: true }));
  // A key with no value is true.
  return Array.from(
    output.matchAll(/(\w+)\0([^\n\0]*)(?:\n([^\0]*))?\0/gy),
    ([, scope = "", key = "", value = "true"]) => ({ scope, key, value }),
  );
}

type Effective = Awaited<ReturnType<typeof readEffective>>;

/** What a capture carries, given what the repository's `own` files say. */
export function withEffective(repository: UserRepository, own: Carried, found: Effective): Carried {
  const last = (key: string) => found.findLast((setting) => setting.key === key);
  const excludes = last("core.excludesfile");
  // A repository's config is not trusted to name a file whose text would then leave this machine.
  const isUsers = !excludes || ["global", "system"].includes(excludes.scope);
  const ignored = isUsers ? readText(userFile(repository, "ignore", excludes?.value)) : "";
  const attributes = userFile(repository, "attributes", last("core.attributesfile")?.value);
  return {
    config: wholeSettings(own.config, [...singleSettings(found), ...remoteUrls(repository, found)]),
    // Git ranks the user's rules just below `info/exclude`, and the last rule that matches wins.
    exclude: ignored ? `${ignored}\n${own.exclude.replace(/^\ufeff/, "")}` : own.exclude,
    lineEndings: lineEndingsOf(repository, attributes),
  };
}

/** Undefined if neither `userAttributes`, which is a path, nor `info/attributes` has such a rule. */
export function lineEndingsOf({ commonDir }: UserRepository, userAttributes: string) {
  const user = lineEndingRules(readText(userAttributes));
  const own = lineEndingRules(readText(join(commonDir, "info", "attributes")));
  return user || own ? { user, own } : undefined;
}

function singleSettings(found: Effective): Setting[] {
  const { env } = process;
  const given = (key: string, value: string | undefined): Setting[] =>
    value ? [[key, value]] : [];
  const spelled = (value: string) =>
    value
      .toLowerCase()
      .replace(/^(yes|on|1)$/, "true")
      .replace(/^(no|off|0|)$/, "false");
  const configured = found
    .filter(({ key }) => !/^(remote|url)\./.test(key))
    .map(({ key, value }): Setting => [key, /^(core|push)\./.test(key) ? spelled(value) : value]);
  const settings = new Map<string, string>([
    // Git's default is stated, since the copy's machine may have another.
    ["core.autocrlf", "false"],
    ...given("user.email", env.EMAIL),
    ...configured,
    ...given("author.name", env.GIT_AUTHOR_NAME),
    ...given("author.email", env.GIT_AUTHOR_EMAIL),
    ...given("committer.name", env.GIT_COMMITTER_NAME),
    ...given("committer.email", env.GIT_COMMITTER_EMAIL),
  ]);
  return [...settings];
}

/**
 * With relative paths, and short names such as `gh:me/project`, spelled out. A full address stays as
 * it is: whether to reach it by ssh or https is each machine's own choice.
 */
function remoteUrls(repository: UserRepository, found: Effective): Setting[] {
  const aliases = found
    .filter(({ key }) => key.startsWith("url."))
    .sort((a, b) => b.value.length - a.value.length);
  return found
    .filter(({ key }) => key.startsWith("remote."))
    .map(({ key, value }) => {
      const alias = !/:\/\/|@/.test(value) && aliases.find((it) => value.startsWith(it.value));
      const url = alias
        ? sectionOf(alias.key).slice("url.".length) + value.slice(alias.value.length)
        : value;
      const isRelative = url !== "" && !isAbsolute(url) && !/^[^/]*:/.test(url);
      return [key, isRelative ? userPath(repository, url) : url];
    });
}

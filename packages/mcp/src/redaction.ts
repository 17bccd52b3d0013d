import type { McpConnection } from "@farhand/core";
import type { Environment } from "@farhand/core/support";

/** Whether a variable, header or flag of this name holds a credential. */
export function isCredentialName(name: string): boolean {
  return /(^|[_-])(key|apikey|token|secret|password|pat|authorization)$/i.test(name);
}

/** A value, and the name that it was given under. */
type Named = [name: string, value: string];

/** Returns the function that takes out of a text whatever in a connection may be a secret. */
export function redactorFor(
  { apiKey = "", headers = {}, env = {}, args = [], endpoint }: McpConnection,
  base: Environment,
): (text: string) => string {
  const named: Named[] = [
    ["key", apiKey],
    ...Object.entries(headers),
    ...Object.entries(env),
    ...Object.entries(base).map(([name, value = ""]): Named => [
      name,
      isCredentialName(name) ? value : "",
    ]),
    ...args.flatMap((arg, at) => argumentSecrets(arg, args[at - 1] ?? "")),
    ...urlSecrets(endpoint ?? ""),
  ];
  const forms = named
    .flatMap((pair) => [pair, ...urlSecrets(pair[1])])
    .flatMap(([name, value]) =>
      // A server may quote one line of a key, or a token without its `Bearer`.
      [value, ...value.split(/\r?\n/), value.replace(/^([\w-]+: *)?([a-z]{1,10} )?/i, "")]
        // Shorter values are settings or placeholders, and would match ordinary words.
        .filter((part) => part.trim().length >= (isCredentialName(name) ? 4 : 8)),
    )
    .flatMap((value) => [
      value,
      JSON.stringify(value).slice(1, -1),
      encodeURIComponent(value.toWellFormed()),
    ]);
  const secrets = [...new Set(forms)].sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text);
}

/** Flags, paths and scoped packages stay readable: most failures to start are about them. */
function argumentSecrets(arg: string, previous: string): Named[] {
  if (previous.startsWith("-") && isCredentialName(previous)) return [[previous, arg]];
  const [, name, value] = /^([\w-]+)=([^=].*)$/s.exec(arg) ?? [];
  if (name && value) return [[name, value]];
  return /^(--?[a-z-]+$|\.{0,2}[/\\]|[A-Z]:\\|@[\w-]+\/)/.test(arg) ? [] : [["", arg]];
}

function urlSecrets(text: string): Named[] {
  const url = URL.parse(text);
  if (!url?.host) return [];
  return [
    ["password", url.password],
    ...url.searchParams,
    ...[url.username, ...url.pathname.split("/")].map((part): Named => ["", part]),
  ];
}

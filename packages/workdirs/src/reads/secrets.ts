import { closeSync, constants, openSync, readSync } from "node:fs";
import { hasErrno } from "../errno.ts";

/** A `key` is secret wherever it is. `settings` are secret unless the project has committed them. */
export type SecretKind = "key" | "settings";

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join("|"));

const example =
  /[._-](example|sample|template|tmpl|dist|defaults?|schema)($|\.)|^(example|sample)\./;
/** Code and media. What they hold is the project's, even if it looks like a key. */
const sourceFile =
  /\.([cm]?[jt]sx?|map|vue|svelte|py[ci]?|rb|go|rs|java|class|kt|swift|scala|cs|php|[ch](pp)?|cc|o|dart|exs?|lua|s?css|less|html?|mdx?|rst|svg|png|jpe?g|gif|webp|ico|woff2?|ttf|wasm|pub)$/;
const keyName = /^id_(rsa|dsa|ecdsa|ed25519)|\.(key|p8|p12|pfx|ppk|jks|keystore|kdbx)$/;
const settingsName = anyOf(
  /^\.env(rc)?($|[._~-])|\.env(\.local|\.bak|~)?$|^\.(flaskenv|dev\.vars)/,
  /^[._]netrc$|^\.(git-credentials|pgpass|pypirc|htpasswd|my\.cnf|s3cfg|vault-token)$/,
  /^\.?(secrets?|credentials?|tokens?)(\.local)?(\.(json|ya?ml|toml|ini|txt|properties))?$/,
  /^(client_secret.*|auth|local\.settings)\.json$|kubeconfig$|\.tf(vars|state)(\.json|\.backup)?$/,
  // What Farhand's data directory has, beside `secret`.
  /^(serve|github|key)\.json(\.new)?$|^(hub-token|acp-agents\.yaml)$|^farhand\.db/,
);
const settingsFolder = /(^|\/)(\.(ssh|aws|azure|gnupg|kube|docker)|\.?secrets)\//;

/** Files that are ordinary until a credential is put in them. */
const mayHoldLogin =
  /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|\.gitconfig|\.git\/(.*\/)?config(\.worktree)?)$/;
const login =
  /:\/\/(?!git@)[^/\s]+@|(token|password|_auth|authident|extraheader)"?\s*[=:]\s*(?!["']?\$\{)\S/i;
const privateKey = /-----BEGIN [A-Z0-9 ]*PRIVATE KEY|PuTTY-User-Key-File-|AGE-SECRET-KEY-1/;
const publicPart = /-----BEGIN [A-Z0-9 ]*(CERTIFICATE|PUBLIC KEY|PARAMETERS|CRL)/;

const head = Buffer.alloc(64 * 1024);

/** What a path says of its file. It is from the chat's directory, with forward slashes. */
export function kindByName(path: string): SecretKind | undefined {
  const lower = path.toLowerCase();
  const name = lower.slice(lower.lastIndexOf("/") + 1);
  if (example.test(name) || (sourceFile.test(name) && !name.startsWith(".env."))) return undefined;
  if (keyName.test(name)) return "key";
  return settingsName.test(name) || settingsFolder.test(lower) ? "settings" : undefined;
}

export function needsLookInside(path: string): boolean {
  return !sourceFile.test(path.toLowerCase());
}

/** What the start of the regular file at `real` says of it. */
export function kindByContent(real: string): SecretKind | undefined {
  const lower = real.toLowerCase().replaceAll("\\", "/");
  const text = startOf(real);
  if (text === undefined) return undefined;
  if (privateKey.test(text) || (lower.endsWith(".pem") && !publicPart.test(text))) return "key";
  return mayHoldLogin.test(lower) && holdsLogin(text) ? "key" : undefined;
}

/** Undefined if no tool could read it either. An asynchronous read would cost many times as much. */
function startOf(file: string): string | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
    return head.toString("latin1", 0, readSync(descriptor, head));
  } catch (error) {
    if (hasErrno(error, "ENOENT", "EACCES")) return undefined;
    throw error;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Whether some settings have a password or a token, alone or in an address. */
export function holdsLogin(text: string): boolean {
  return login.test(text);
}

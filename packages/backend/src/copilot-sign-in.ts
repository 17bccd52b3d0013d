import type { SignIn } from "@farhand/core";
import type { GitHubCredential } from "@farhand/core/backend";
import { allowedEnvironment, type Environment } from "@farhand/core/support";

// How GitHub's own programs are signed in: the SDK's runtime, and the CLI over ACP.

/** A Copilot runtime's environment: the allowed part of `inherited`, then all of `extra`. */
export function runtimeEnvironment(inherited: Environment, extra: Environment = {}): Environment {
  // The runtime signs in with any of these, but hides only the first from its shell.
  const token = inherited.COPILOT_GITHUB_TOKEN || inherited.GH_TOKEN || inherited.GITHUB_TOKEN;
  return {
    ...allowedEnvironment(inherited),
    ...(token && { COPILOT_GITHUB_TOKEN: token }),
    ...extra,
  };
}

/**
 * The credential for GitHub's own programs, which take no bearer: the one that the source shared,
 * or else this machine's. A token imported from an editor is not used if the program is signed in.
 */
export async function oauthFor(
  shared: GitHubCredential | undefined,
  own: SignIn | undefined,
  hasItsOwn: () => boolean | Promise<boolean>,
): Promise<GitHubCredential | undefined> {
  if (shared?.kind === "oauth") return shared;
  const credential = await own?.credential();
  if (credential?.kind !== "oauth") return undefined;
  return (await own?.status())?.origin === "import" && (await hasItsOwn()) ? undefined : credential;
}

import { allowedEnvironment, type Environment } from "@farhand/core";

/** The runtime's environment: the allowed part of `inherited`, then all of `extra`. */
export function runtimeEnvironment(inherited: Environment, extra: Environment = {}): Environment {
  // The runtime signs in with any of these, but hides only the first from its shell.
  const token = inherited.COPILOT_GITHUB_TOKEN || inherited.GH_TOKEN || inherited.GITHUB_TOKEN;
  return {
    ...allowedEnvironment(inherited),
    ...(token && { COPILOT_GITHUB_TOKEN: token }),
    ...extra,
  };
}

export type { DeviceLogin, DevicePoll } from "./device-flow.ts";
export { GitHubAuth, type GitHubAuthOptions, registrationHelp } from "./github-auth.ts";
export { askGitHub, type GitHubReply, readText, unreachable } from "./request.ts";
export {
  type GitHubOptions,
  type GitHubSettings,
  type GitHubUrls,
  secureUrlSchema,
  urlsOf,
} from "./settings.ts";

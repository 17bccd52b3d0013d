import { oauthFor } from "@farhand/backend";
import { FarhandError, type SignIn } from "@farhand/core";
import { type GitHubCredential } from "@farhand/core/backend";
import type { SessionConfig } from "@github/copilot-sdk";
import type { Supervised } from "./runtime-supervisor.ts";

/** The runtime asks again before this has passed, and so finds a token that has been renewed. */
const lifetimeSeconds = 100 * 60;

/** Undefined if the runtime is to use a sign-in of its own. Throws if there is none at all. */
export async function credentialFor(
  { sdk, env }: Supervised,
  shared: GitHubCredential | undefined,
  own: SignIn | undefined,
): Promise<GitHubCredential | undefined> {
  const credential = await oauthFor(shared, own, () => sdk.isSignedIn());
  if (credential) checkHost(credential, env.COPILOT_GH_HOST || env.GH_HOST || "github.com");
  if (credential || (await sdk.isSignedIn())) return credential;
  throw new FarhandError(
    "not_signed_in",
    "The machine that runs this chat is not signed in to GitHub Copilot. Run `farhand login` there, or `farhand share-login WORKER` on a source that is signed in. Or give the agent a model.connection.",
    { reason: "no_credential" },
  );
}

/** The token goes to the runtime for this session alone, and into no environment or file. */
export async function tokenProviderFor(
  ...args: Parameters<typeof credentialFor>
): Promise<SessionConfig["gitHubTokenProvider"]> {
  if (!(await credentialFor(...args))) return undefined;
  return async ({ host }) => {
    const credential = await credentialFor(...args);
    if (!credential) return { kind: "cancelled" };
    checkHost(credential, host);
    return { kind: "token", accessToken: credential.token, expiresIn: lifetimeSeconds };
  };
}

function checkHost({ host }: GitHubCredential, used: string): void {
  const name = used.replace(/^https?:\/\/|\/$/g, "").toLowerCase();
  if (name === host) return;
  const message = `The sign-in is for ${host}, and the Copilot runtime would send it to ${name}. Set COPILOT_GH_HOST=${host} on the machine that runs the chat, and restart Farhand there.`;
  throw new FarhandError("not_signed_in", message);
}

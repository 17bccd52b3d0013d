import { describeSignIn } from "@farhand/core/backend";
import { registrationHelp } from "@farhand/github-auth";
import { useProxyForFetch } from "../fetch-proxy.ts";
import { github } from "../github.ts";
import { inert, jsonLine, print, say } from "../terminal/output.ts";

export async function login(options: {
  host?: string;
  status?: boolean;
  json?: boolean;
}): Promise<void> {
  useProxyForFetch();
  if (!options.status) await signIn(options.host);
  // The status is printed after a sign-in too, since a variable outranks the login that was just stored.
  const status = await github.status({ verify: true });
  if (options.json) await print(jsonLine(status ?? null));
  else
    await print(
      `${status ? inert(describeSignIn(status)) : "Not signed in. Run `farhand login`."}\n`,
    );
  if (!status || status.valid === false) process.exitCode = 1;
}

async function signIn(host: string | undefined): Promise<void> {
  if (!github.settings.clientId) {
    await github.adopt({ host });
    return say(registrationHelp);
  }
  const attempt = await github.start({ host });
  say(`Open ${attempt.verificationUri} and enter ${attempt.userCode}`, "bold");
  await attempt.wait();
}

export async function logout(): Promise<void> {
  const had = await github.logout();
  say(
    had
      ? "The stored login is deleted. To revoke its token too, see Settings > Applications on GitHub."
      : "There was no stored login.",
    "reset",
  );
  const left = await github.status();
  if (!left) return;
  const remedy = left.origin === "import" ? "Set GITHUB_COPILOT_NO_LOCAL_IMPORT=1" : "Unset it";
  say(`Still: ${describeSignIn(left)} ${remedy} to stop that.`, "yellow");
}

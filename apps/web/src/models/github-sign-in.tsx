import { FarhandError, systemClock } from "@farhand/core";
import { describeSignIn, type LoginStep } from "@farhand/core/backend";
import { sleep } from "@farhand/core/support";
import { useEffect, useRef, useState } from "react";
import { useSource } from "../state/source.ts";
import { OutsideLink } from "../text/outside-link.tsx";
import { Copyable } from "../ui/copy-button.tsx";
import { Failure, useAction } from "../ui/use-action.tsx";
import { useLoaded } from "../ui/use-loaded.ts";

const endings = { expired: "The code has expired.", denied: "The sign-in was denied on GitHub." };

/** The source's GitHub sign-in: whose it is, and the device flow. */
export function GitHubSignIn({ onChange }: { onChange: () => void }) {
  const { client } = useSource();
  const status = useLoaded("", async () => (await client.loginStatus()) ?? null);
  const [pending, setPending] = useState<Extract<LoginStep, { state: "pending" }>>();
  const { run, busy, failure } = useAction();
  const shown = useRef<AbortController>(null);
  useEffect(() => {
    const controller = (shown.current = new AbortController());
    return () => controller.abort();
  }, []);

  const change = (action: () => Promise<void>) =>
    run(async () => {
      await action().finally(() => setPending(undefined));
      status.reload();
      onChange();
    });
  const signIn = async () => {
    let step = await client.startLogin();
    while (step.state === "pending") {
      setPending(step);
      await sleep(systemClock, step.retryInMs, shown.current?.signal);
      step = await client.pollLogin();
    }
    if (step.state !== "done") throw new FarhandError("not_signed_in", endings[step.state]);
  };

  const { value } = status;
  const isStored = value && value.origin !== "environment" && value.origin !== "import";
  return (
    <section aria-label="GitHub">
      <h3>GitHub</h3>
      {pending ? (
        <div className="stack" role="status">
          <p>
            Enter this code at{" "}
            <OutsideLink href={pending.verificationUri}>{pending.verificationUri}</OutsideLink>, and
            keep this open.
          </p>
          <Copyable text={pending.userCode} label="Copy the code" />
        </div>
      ) : (
        <div className="buttons">
          <p className="faint small spacer">
            {value ? describeSignIn(value) : value === null && "The source is not signed in."}
          </p>
          {value?.origin !== "environment" && (
            <button
              disabled={busy}
              onClick={() => change(isStored ? () => client.logout() : signIn)}
            >
              {isStored ? "Sign out of GitHub" : "Sign in to GitHub"}
            </button>
          )}
        </div>
      )}
      {status.error && <Failure message={status.error} />}
      {failure}
    </section>
  );
}

import { z } from "zod";
import type { AgentDefinition } from "../definition/agent-definition.ts";
import type { GitHubCredential } from "./github-credential.ts";

/** It holds no secret. */
export const signInStatusSchema = z.object({
  host: z.string(),
  /** Absent for a ready bearer, and for a token in the environment that was not verified. */
  account: z.string().optional(),
  origin: z.enum(["environment", "login", "import", "copilot", "gh"]),
  /** The variable, file or command. */
  from: z.string(),
  /** Whether GitHub takes the token. Absent if it was not asked, or could not say. */
  valid: z.boolean().optional(),
});
export type SignInStatus = z.infer<typeof signInStatusSchema>;

/** A machine's GitHub sign-in. `GitHubAuth` is one. */
export interface SignIn {
  /** Where its login is stored. */
  readonly file?: string;
  credential(signal?: AbortSignal): Promise<GitHubCredential | undefined>;
  /** Only with `verify` is GitHub asked. */
  status(options?: { verify?: boolean; signal?: AbortSignal }): Promise<SignInStatus | undefined>;
}

/** Whether an agent's model is reached by a GitHub sign-in, and not by an endpoint or agent of its own. */
export function usesSignIn({ connection, agent = "copilot" }: AgentDefinition["model"]): boolean {
  return connection === undefined && agent === "copilot";
}

/** What `POST /login` and its polls answer. */
export const loginStepSchema = z.discriminatedUnion("state", [
  z.object({
    state: z.literal("pending"),
    userCode: z.string(),
    verificationUri: z.string(),
    retryInMs: z.number(),
  }),
  z.object({ state: z.enum(["expired", "denied"]) }),
  z.object({ state: z.literal("done"), status: signInStatusSchema }),
]);
export type LoginStep = z.infer<typeof loginStepSchema>;

export function describeSignIn({ account, host, origin, from, valid }: SignInStatus): string {
  const whence = {
    environment: `the variable ${from}`,
    login: `the login in ${from}`,
    import: `another program's file, ${from}`,
    copilot: "the sign-in of copilot",
    gh: "the sign-in of gh",
  }[origin];
  const refused = valid === false ? " GitHub no longer takes it: sign in again." : "";
  return `Signed in to ${host}${account ? ` as ${account}` : ""}, by ${whence}.${refused}`;
}

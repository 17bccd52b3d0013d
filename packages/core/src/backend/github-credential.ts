import { z } from "zod";

export const githubHostSchema = z
  .string()
  .regex(/^(github\.com|[a-z\d][a-z\d-]{0,62}\.ghe\.com)$/, "expected github.com or NAME.ghe.com");

/** Only what a header can hold, since `fetch` quotes a bad header in its error. */
export const githubTokenSchema = z.string().regex(/^[!-~]{1,8192}$/, "expected a token");

/** A secret: keep it in memory. It is sent only to the endpoints of its own `host`. */
export const githubCredentialSchema = z.object({
  /** `oauth` is GitHub's own token. A `bearer` is one that Copilot has issued for it. */
  kind: z.enum(["oauth", "bearer"]),
  token: githubTokenSchema,
  host: githubHostSchema,
});
export type GitHubCredential = z.infer<typeof githubCredentialSchema>;

import { z } from "zod";
import { endpointSchema, word } from "./definition-fields.ts";

const strings = z.record(z.string(), z.string());
const names = z.array(z.string().min(1));

/** A server to start, or one to call. */
export const mcpConnectionSchema = z
  .strictObject({
    command: z.string().min(1).optional(),
    args: z.array(z.string()).optional(),
    env: strings.optional(),
    endpoint: endpointSchema.optional(),
    /** Sent as a bearer token. */
    apiKey: z.string().optional(),
    headers: strings.optional(),
  })
  .refine(
    ({ command, args, env, endpoint, apiKey, headers }) =>
      command ? !(endpoint ?? apiKey ?? headers) : endpoint && !(args ?? env),
    "expected either command, with args and env, or endpoint, with apiKey and headers",
  );
export type McpConnection = z.infer<typeof mcpConnectionSchema>;

export const mcpEntrySchema = z.strictObject({
  kind: z.literal("mcp"),
  serverName: z.string().regex(/^[\w-]{1,32}$/, "expected 1 to 32 letters, digits, '_' or '-'"),
  runsOn: word("worker", "source").default("worker"),
  /** Left out, it is the server that the machine's owner registered as `serverName`. */
  connection: mcpConnectionSchema.optional(),
  /** The server's own names for the tools to offer. Default: all. */
  allowedTools: names.optional(),
  /** With `specify`, every tool asks but those in `neverRequireApprovalTools`. */
  approvalMode: word("always", "never", "specify").default("always"),
  neverRequireApprovalTools: names.optional(),
});
export type McpEntry = z.infer<typeof mcpEntrySchema>;

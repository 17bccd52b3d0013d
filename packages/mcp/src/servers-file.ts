import { FarhandError, type McpConnection, parseOrThrow } from "@farhand/core";
import { z } from "zod";
import type { Environment } from "./policy.ts";

const strings = z.record(z.string(), z.union([z.string(), z.number()]).transform(String));
const unsupported = (advice: string) => z.never(`not supported; ${advice}`).optional();

/** Other clients' settings are ignored, but for those that change what runs or what is offered. */
const serverSchema = z
  .object({
    type: z
      .enum(
        ["stdio", "local", "http", "streamable-http", "streamableHttp"],
        "expected stdio or http; the older sse transport is not supported",
      )
      .optional(),
    command: z.string().min(1).optional(),
    args: z.array(z.string()).optional(),
    env: strings.optional(),
    url: z
      .string()
      .regex(/^(https?:\/\/.|\$\{)/i, "expected a URL that starts with http:// or https://")
      .optional(),
    headers: strings.optional(),
    tools: z
      .array(z.string())
      .refine((names) => names.includes("*"), "not supported; use the entry's allowedTools")
      .optional(),
    cwd: unsupported("a server starts in the chat's working directory"),
    envFile: unsupported("use env"),
  })
  .refine(
    ({ type, command, url }) =>
      command ? !url && !/http/i.test(type ?? "") : url && type !== "stdio" && type !== "local",
    "expected either command, for type stdio, or url, for type http",
  );

const isDisabled = (value: unknown) => Reflect.get(Object(value), "disabled") === true;
const serversSchema = z.record(
  z.string(),
  z.preprocess((value) => (isDisabled(value) ? null : value), serverSchema.nullable()),
);
const fileSchema = z
  .object({ mcpServers: serversSchema.optional(), servers: serversSchema.optional() })
  .refine(({ mcpServers, servers }) => mcpServers ?? servers, "expected mcpServers or servers");

/**
 * Reads the `mcpServers` or `servers` JSON of Claude, Copilot and VS Code; `what` names it in
 * errors. Given `variables`, it fills in `${NAME}`, `${NAME:-default}` and `${env:NAME}`.
 */
export function parseMcpServers(
  value: unknown,
  what: string,
  variables?: Environment,
): Record<string, McpConnection> {
  const { mcpServers, servers } = parseOrThrow(fileSchema, value, what);
  return Object.fromEntries(
    Object.entries({ ...servers, ...mcpServers }).flatMap(([name, server]) => {
      if (!server) return [];
      const fill = (text: string) =>
        variables ? fillReferences(text, variables, `${what}, for the server ${name},`) : text;
      return [[name, toConnection(server, fill)]];
    }),
  );
}

function toConnection(
  { command, args, env, url = "", headers }: z.infer<typeof serverSchema>,
  fill: (text: string) => string,
): McpConnection {
  const fillAll = (record: Record<string, string>) =>
    Object.fromEntries(Object.entries(record).map(([name, text]) => [name, fill(text)]));
  if (!command) return { endpoint: fill(url), ...(headers && { headers: fillAll(headers) }) };
  return {
    command: fill(command),
    ...(args && { args: args.map(fill) }),
    ...(env && { env: fillAll(env) }),
  };
}

function fillReferences(text: string, variables: Environment, where: string): string {
  return text.replace(
    /\$\{(?:env:)?([^}]+?)(?::-([^}]*))?\}/g,
    (_, name: string, fallback: string | undefined) => {
      const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
      const filled = value || (fallback ?? value);
      if (filled !== undefined) return filled;
      throw new FarhandError(
        "invalid_input",
        `${where} needs \${${name}}, which is not an environment variable that is set.`,
      );
    },
  );
}

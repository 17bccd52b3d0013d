import type { Fault, McpConnection } from "@farhand/core";
import { parseWritten, refuseFaults } from "@farhand/core/definition";
import { type Environment, slipOf } from "@farhand/core/support";
import { z } from "zod";

const strings = z.record(
  z.string(),
  z.union([z.string(), z.number()], "expected text. Put it in quotes").transform(String),
);
const unsupported = (advice: string) => z.never(`not supported; ${advice}`).optional();

const allowedToolsInstead = "use the entry's allowedTools";
/** Clients write an empty list where nothing is left out. */
const noneLeftOut = z.array(z.string()).max(0, `not supported; ${allowedToolsInstead}`).optional();

/** Other clients' settings are ignored, but not what looks like one of `shape`'s, misspelt. */
const settings = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.looseObject(shape).superRefine((value, context) => {
    const keys = Object.keys(value).filter((key) => slipOf(key, Object.keys(shape)));
    if (keys.length > 0) context.addIssue({ code: "unrecognized_keys", keys });
  });

/** It refuses those settings of other clients that change what runs or what is offered. */
const serverSchema = settings({
  disabled: z.boolean().optional(),
  enabled: z.boolean().optional(),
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
    .refine((names) => names.includes("*"), `not supported; ${allowedToolsInstead}`)
    .optional(),
  allowedTools: unsupported("put it in the agent's entry for this server"),
  includeTools: unsupported(allowedToolsInstead),
  enabledTools: unsupported(allowedToolsInstead),
  excludeTools: noneLeftOut,
  disabledTools: noneLeftOut,
  sandboxEnabled: z.literal(false, "not supported; Farhand does not confine a server").optional(),
  cwd: unsupported("a server starts in the chat's working directory"),
  envFile: unsupported("use env"),
}).refine(
  ({ type, command, url }) =>
    command ? !url && !/http/i.test(type ?? "") : url && type !== "stdio" && type !== "local",
  "expected either command, for type stdio, or url, for type http",
);

const isDisabled = (value: unknown) =>
  Reflect.get(Object(value), "disabled") === true ||
  Reflect.get(Object(value), "enabled") === false;
const serversSchema = z.record(
  z.string(),
  z.preprocess((value) => (isDisabled(value) ? null : value), serverSchema.nullable()),
);
const fileSchema = settings({
  mcpServers: serversSchema.optional(),
  servers: serversSchema.optional(),
}).refine(({ mcpServers, servers }) => mcpServers ?? servers, "expected mcpServers or servers");

/**
 * Reads the `mcpServers` or `servers` JSON of Claude, Copilot and VS Code; `what` names it in
 * errors. Given `variables`, it fills in `${NAME}`, `${NAME:-default}` and `${env:NAME}`.
 */
export function parseMcpServers(
  value: unknown,
  what: string,
  variables?: Environment,
): Record<string, McpConnection> {
  const file = parseWritten(fileSchema, value, what);
  const unset: Fault[] = [];
  const listed = (list: "servers" | "mcpServers") =>
    Object.entries(file[list] ?? {}).flatMap(([name, server]) => {
      if (!server || (list === "servers" && Object.hasOwn(file.mcpServers ?? {}, name))) return [];
      const fill: Fill = (text, ...field) =>
        variables
          ? fillReferences(text, variables, (reference) => {
              const message = `needs \${${reference}}, which is not an environment variable that is set.`;
              unset.push({ path: [list, name, ...field], message });
            })
          : text;
      return [[name, toConnection(server, fill)] as const];
    });
  const connections = Object.fromEntries([...listed("servers"), ...listed("mcpServers")]);
  refuseFaults(what, unset);
  return connections;
}

type Fill = (text: string, ...field: PropertyKey[]) => string;

function toConnection(
  { command, args, env, url = "", headers }: z.infer<typeof serverSchema>,
  fill: Fill,
): McpConnection {
  const fillAll = (record: Record<string, string>, field: string) =>
    Object.fromEntries(
      Object.entries(record).map(([name, text]) => [name, fill(text, field, name)]),
    );
  if (!command)
    return { endpoint: fill(url, "url"), ...(headers && { headers: fillAll(headers, "headers") }) };
  return {
    command: fill(command, "command"),
    ...(args && { args: args.map((text, at) => fill(text, "args", at)) }),
    ...(env && { env: fillAll(env, "env") }),
  };
}

function fillReferences(
  text: string,
  variables: Environment,
  onUnset: (name: string) => void,
): string {
  return text.replace(
    /\$\{(?:env:)?([^}]+?)(?::-([^}]*))?\}/g,
    (_, name: string, fallback: string | undefined) => {
      const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
      const filled = value || (fallback ?? value);
      if (filled === undefined) onUnset(name);
      return filled ?? "";
    },
  );
}

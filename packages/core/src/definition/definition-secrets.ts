import type { AgentDefinition, ModelConnection } from "./agent-definition.ts";

const reference = /\$\{([A-Za-z_]\w*)\}/g;
/** Such as `${KEY}`, `Bearer ${KEY}` or `${USER}:${KEY}`. */
const onlyReferences = /^([a-z]{1,10} )?(\$\{[A-Za-z_]\w*\}\W?)+$/i;

/** Stands in a stored definition for a key or a header that was written out in full. */
export const withheld = "<withheld>";

type Change = (value: string, field: string, secret: boolean) => string;

const secretFields = new Set(["apiKey", "headers", "env"]);

/** Applies `change` to every string in a connection, also those in its lists and maps. */
function mapConnection<T extends object>(connection: T, path: string, change: Change): T {
  const map = (value: unknown, field: string, secret: boolean): unknown => {
    if (typeof value === "string") return value && change(value, field, secret);
    if (Array.isArray(value)) return value.map((item) => map(item, field, secret));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => [
        name,
        map(item, `${field}.${name}`, secret || secretFields.has(name)),
      ]),
    );
  };
  return map(connection, path, false) as T;
}

/** Instructions are left alone: `${…}` is common in the code that they quote. */
function mapSettings(definition: AgentDefinition, change: Change): AgentDefinition {
  const model = { ...definition.model, id: change(definition.model.id, "model.id", false) };
  if (model.connection)
    model.connection = mapConnection(model.connection, "model.connection", change);
  const tools = definition.tools.map((entry, index) =>
    entry.kind === "mcp" && entry.connection
      ? {
          ...entry,
          connection: mapConnection(entry.connection, `tools[${index}].connection`, change),
        }
      : entry,
  );
  return { ...definition, model, tools };
}

/** The definition as it is stored: references stay, and literal keys, headers and variables do not. */
export function withoutSecrets(definition: AgentDefinition): AgentDefinition {
  return mapSettings(definition, (value, _, secret) =>
    secret && !onlyReferences.test(value) ? withheld : value,
  );
}

/** Whether a stored definition needs its original in order to be used. */
export function hasWithheld(definition: AgentDefinition): boolean {
  let found = false;
  mapSettings(definition, (value) => ((found ||= value === withheld), value));
  return found;
}

/**
 * Puts back what was withheld, from the definition as its file now has it. A secret goes only into
 * a connection that is otherwise unchanged, so never to another endpoint or command.
 */
export function restoreSecrets(
  stored: AgentDefinition,
  original: AgentDefinition,
): AgentDefinition {
  const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);
  const blanked = withoutSecrets(original);
  const { connection } = (
    same(blanked.model.connection, stored.model.connection) ? original : stored
  ).model;
  const tools = stored.tools.map(
    (entry) => original.tools[blanked.tools.findIndex((other) => same(other, entry))] ?? entry,
  );
  return { ...stored, model: { ...stored.model, connection }, tools };
}

/** Replaces each `${NAME}` in the model's id and in every connection. */
export function fillVariables(
  definition: AgentDefinition,
  valueOf: (name: string, field: string) => string,
): AgentDefinition {
  return mapSettings(definition, (value, field) =>
    value.replace(reference, (_, name: string) => valueOf(name, field)),
  );
}

export function variablesOf(definition: AgentDefinition): string[] {
  const names: string[] = [];
  fillVariables(definition, (name) => String(names.push(name)));
  return names;
}

/** Shorter values are placeholders, and would match ordinary words. */
const shortestSecret = 8;

/** Some endpoints quote the key in their errors. This takes a connection's secrets out of a text. */
export function redactorFor(connection: ModelConnection | undefined): (text: string) => string {
  const secrets = [connection?.apiKey ?? "", ...Object.values(connection?.headers ?? {})]
    .map((value) => value.replace(/^(Bearer|Basic) /i, ""))
    .filter((value) => value.length >= shortestSecret)
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1)])
    .sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text);
}

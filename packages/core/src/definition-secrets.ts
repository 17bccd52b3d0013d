import type { AgentDefinition } from "./agent-definition.ts";

const reference = /\$\{([A-Za-z_]\w*)\}/g;
/** Such as `${KEY}`, `Bearer ${KEY}` or `${USER}:${KEY}`. */
const onlyReferences = /^([a-z]{1,10} )?(\$\{[A-Za-z_]\w*\}\W?)+$/i;

/** Stands in a stored definition for a key or a header that was written out in full. */
export const withheld = "<withheld>";

function mapConnection(
  definition: AgentDefinition,
  change: (value: string, field: string) => string,
): AgentDefinition {
  if (!definition.model.connection) return definition;
  const connection = { ...definition.model.connection };
  for (const field of ["endpoint", "apiKey", "wireModel", "apiVersion"] as const) {
    const value = connection[field];
    if (value) connection[field] = change(value, field);
  }
  connection.headers &&= Object.fromEntries(
    Object.entries(connection.headers).map(([name, value]) => [
      name,
      change(value, `headers.${name}`),
    ]),
  );
  return { ...definition, model: { ...definition.model, connection } };
}

/** The definition as it is stored: references stay, and literal keys and headers do not. */
export function withoutSecrets(definition: AgentDefinition): AgentDefinition {
  return mapConnection(definition, (value, field) => {
    const secret = field === "apiKey" || field.startsWith("headers.");
    return secret && !onlyReferences.test(value) ? withheld : value;
  });
}

/** Whether a stored definition needs its original in order to be used. */
export function hasWithheld({ model: { connection } }: AgentDefinition): boolean {
  return [connection?.apiKey, ...Object.values(connection?.headers ?? {})].includes(withheld);
}

/** Replaces each `${NAME}` in the model's connection. */
export function fillVariables(
  definition: AgentDefinition,
  valueOf: (name: string, field: string) => string,
): AgentDefinition {
  return mapConnection(definition, (value, field) =>
    value.replace(reference, (_, name: string) => valueOf(name, `model.connection.${field}`)),
  );
}

export function variablesOf(definition: AgentDefinition): string[] {
  const names: string[] = [];
  fillVariables(definition, (name) => String(names.push(name)));
  return names;
}

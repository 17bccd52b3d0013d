/** Leaving one of these fields out allows everything. So one whose entries are all commented out is kept. */
const limiting = new Set(["available-tools", "allowedTools"]);

/** Makes `tools:` with nothing after it, or `null`, mean that the field is left out. */
export function withoutBlanks(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutBlanks);
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]: [string, unknown]) => {
      // YAML reads `{apiKey:abc}` as a blank field with an odd name.
      if (item === null) return limiting.has(key) || !/^[\w-]+$/.test(key) ? [[key, item]] : [];
      return [[key, key === "metadata" ? item : withoutBlanks(item)]];
    }),
  );
}

/** Thrown by whatever cannot show a call to be harmless. The call then needs approval. */
export class Doubt extends Error {}

export function need(condition: unknown, reason: string): asserts condition {
  if (!condition) throw new Doubt(reason);
}

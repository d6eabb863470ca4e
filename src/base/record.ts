/** A JSON object or a YAML mapping. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * `{ ...base, ...more }` for busy paths. When a spread comes first and keys are added to it, Node.js 20 gives each
 * result a hidden class of its own, which slows all code that reads it. Never give it keys that a user chose.
 */
export function extended<Base extends object, More extends object>(
  base: Base,
  more: More,
): Omit<Base, keyof More> & More {
  return Object.assign({}, base, more);
}

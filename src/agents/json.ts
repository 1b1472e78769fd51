// Agents add and drop fields between versions, so their JSON is read a field at a time: a schema for a
// whole line would lose the line over one field that is not needed.

/** Follows a dotted path. */
export function at(value: unknown, path: string): unknown {
  return path
    .split(".")
    .reduce((inner, key) => (isObject(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined), value);
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

export function textAt(value: unknown, path: string): string | null {
  const found = at(value, path);
  return typeof found === "string" ? found : null;
}

export function numberAt(value: unknown, path: string): number | null {
  const found = at(value, path);
  return typeof found === "number" && Number.isFinite(found) ? found : null;
}

/** A count of tokens or of dollars. One below zero, or too large to add up, would defeat a budget. */
export function amountAt(value: unknown, path: string): number | null {
  const found = numberAt(value, path);
  return found !== null && found >= 0 && found <= Number.MAX_SAFE_INTEGER ? found : null;
}

/** Parses a date string to epoch milliseconds. Returns 0 if there is no valid date. */
export function timeAt(value: unknown, path: string): number {
  return Date.parse(textAt(value, path) ?? "") || 0;
}

export function listAt(value: unknown, path: string): unknown[] {
  const found = at(value, path);
  return Array.isArray(found) ? found : [];
}

/** The text of a message's content, which is a string or a list of blocks. */
export function contentAt(value: unknown, path: string): string {
  const texts = listAt(value, path).flatMap((block) => textAt(block, "text") ?? []);
  return textAt(value, path) ?? texts.join("\n");
}

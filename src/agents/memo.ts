/** Runs `work` at most once per key within the lifetime, sharing it between concurrent callers. */
export type Memo<T> = (key: unknown, work: () => Promise<T>) => Promise<T>;

const LIFETIME_MS = 3 * 60_000;

/** A rejection is not kept. */
export function createMemo<T>(): Memo<T> {
  const entries = new Map<string, { value: Promise<T>; expiresAtMs: number }>();
  return (key, work) => {
    const name = JSON.stringify(key);
    const nowMs = Date.now();
    for (const [other, { expiresAtMs }] of entries) if (expiresAtMs <= nowMs) entries.delete(other);
    const known = entries.get(name);
    if (known) return known.value;
    const value = work();
    entries.set(name, { value, expiresAtMs: nowMs + LIFETIME_MS });
    value.catch(() => entries.delete(name));
    return value;
  };
}

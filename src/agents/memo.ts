/**
 * Runs `work` at most once per key within `LIFETIME_MS`, and shares it between concurrent callers. Work that began
 * before `sinceMs` is done again.
 */
export type Memo<T> = (key: unknown, work: () => Promise<T>, sinceMs?: number) => Promise<T>;

export const LIFETIME_MS = 3 * 60_000;

/** A rejection is not kept. */
export function createMemo<T>(): Memo<T> {
  const entries = new Map<string, { value: Promise<T>; atMs: number }>();
  return (key, work, sinceMs = 0) => {
    const name = JSON.stringify(key);
    const nowMs = Date.now();
    for (const [other, { atMs }] of entries) if (atMs + LIFETIME_MS <= nowMs) entries.delete(other);
    const known = entries.get(name);
    if (known && known.atMs >= sinceMs) return known.value;
    const value = work();
    entries.set(name, { value, atMs: nowMs });
    value.catch(() => entries.delete(name));
    return value;
  };
}

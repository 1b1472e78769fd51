const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
] as const;

/** A duration as the team file writes one, to two units: `450ms`, `2.5s`, `1m30s`, `7d`. */
export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))}ms`;
  if (ms < 9950) return `${Number((ms / 1000).toFixed(1))}s`;
  const seconds = Math.round(ms / 1000);
  const first = UNITS.findIndex(([, size]) => seconds >= size);
  let left = seconds;
  let text = "";
  for (const [unit, size] of UNITS.slice(first, first + 2)) {
    if (left >= size) text += `${Math.floor(left / size)}${unit}`;
    left %= size;
  }
  return text;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

const LAST_DATE_MS = 8.64e15;

/** A team file or an agent's error may name a wait that ends beyond all that `Date` can hold. */
export function withinDates(ms: number): number {
  return Math.max(0, Math.min(ms, LAST_DATE_MS));
}

export function isoTime(ms: number): string {
  return new Date(withinDates(ms)).toISOString();
}

/** Shows whole cents. An amount under ten cents gets enough decimals for at least two significant digits. */
export function formatDollars(dollars: number): string {
  const digits =
    dollars > 0 && dollars < 0.1 ? Math.max(4, Math.min(9, 1 - Math.floor(Math.log10(dollars)))) : 2;
  return `$${dollars.toFixed(digits)}`;
}

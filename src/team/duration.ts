const SECOND_MS = 1000;

const UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(ms|msecs?|millis|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, SECOND_MS],
  [/^(m|mins?|minutes?)$/, 60 * SECOND_MS],
  [/^(h|hrs?|hours?)$/, 3600 * SECOND_MS],
  [/^(d|days?)$/, 86_400 * SECOND_MS],
  [/^(w|weeks?)$/, 604_800 * SECOND_MS],
];

const LONGEST_TEXT = 100;

function whole(ms: number): number | null {
  // Rounding must not turn a short wait into none.
  const rounded = ms > 0 ? Math.max(1, Math.round(ms)) : ms;
  return Number.isSafeInteger(rounded) && rounded >= 0 ? rounded : null;
}

/**
 * Milliseconds for `500ms`, `10 min`, `1.5h`, `1h30m` or a number of seconds.
 * Null for anything else, and for what has two readings, such as `1h30`, `1:30` or `1,5h`.
 */
export function parseDuration(text: string | number): number | null {
  if (typeof text === "number") return whole(text * SECOND_MS);
  const typed = text.trim().toLowerCase();
  if (typed.length > LONGEST_TEXT) return null;
  if (/^(\d+\.?\d*|\.\d+)$/.test(typed)) return whole(Number(typed) * SECOND_MS);

  let totalMs = 0;
  let readLength = 0;
  let lastUnitMs = Infinity;
  for (const [part, amount, unit = ""] of typed.matchAll(/(\d+\.?\d*|\.\d+)\s*([a-z]+)\s*/gy)) {
    const unitMs = UNITS.find(([spelling]) => spelling.test(unit))?.[1];
    if (unitMs === undefined || unitMs >= lastUnitMs) return null;
    totalMs += Number(amount) * unitMs;
    readLength += part.length;
    lastUnitMs = unitMs;
  }
  return readLength > 0 && readLength === typed.length ? whole(totalMs) : null;
}

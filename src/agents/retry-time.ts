const DAY_MS = 86_400_000;

/** Longer names come first, since the first that fits is taken. */
const UNITS: [names: string, ms: number][] = [
  ["milliseconds?|ms", 1],
  ["months?", 30 * DAY_MS],
  ["weeks?|w", 7 * DAY_MS],
  ["days?|d", DAY_MS],
  ["hours?|hrs?|h", 3_600_000],
  ["minutes?|mins?|m", 60_000],
  ["seconds?|secs?|s", 1000],
];

const NUMBER = "\\d+(?:\\.\\d+)?";
const PART = `(${NUMBER}|an? ) ?(${UNITS.map(([names]) => names).join("|")})(?![a-z])`;
const LEAD = "(?:retry.after|(?:retry|try again|resets?) (?:in|after))\\W{1,3}(?:about )?";

const WAIT = new RegExp(`${LEAD}((?:${PART},? ?(?:and )?)+)`, "i");
/** A number with no word after it is seconds, as in the header. */
const BARE_WAIT = new RegExp(`${LEAD}(${NUMBER})(?![\\d:-]|\\.\\d| ?[a-z])`, "i");
const DATE = /regain access on (\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC/i;

function partMs([, amount = "", unit = ""]: RegExpMatchArray): number {
  const unitMs = UNITS.find(([names]) => new RegExp(`^(?:${names})$`, "i").test(unit))?.[1] ?? 0;
  return (/^a/i.test(amount) ? 1 : Number(amount)) * unitMs;
}

/** When an error's words say to come back: "Retry-After: 30", "try again in 1m30s", "resets in 2 days". */
export function retryAtOfText(text: string, nowMs: number): number | null {
  const wait = WAIT.exec(text)?.[1];
  if (wait) {
    const parts = [...wait.matchAll(new RegExp(PART, "gi"))];
    return nowMs + Math.ceil(parts.reduce((sum, part) => sum + partMs(part), 0));
  }
  const seconds = BARE_WAIT.exec(text)?.[1];
  if (seconds) return nowMs + Math.ceil(Number(seconds) * 1000);
  const date = DATE.exec(text);
  return (date && Date.parse(`${date[1]}T${date[2]}Z`)) || null;
}

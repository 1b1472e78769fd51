import fc from "fast-check";
import { expect, test } from "vitest";
import { retryAtOfText } from "../../src/agents/retry-time.js";
import { formatDuration } from "../../src/core/format.js";
import { parseDuration } from "../../src/team/duration.js";
import { SEEDED } from "./support.js";

const UNITS = [
  [86_400_000, ["d", "day", "days"]],
  [3_600_000, ["h", "hr", "Hours"]],
  [60_000, ["m", "min", "minutes"]],
  [1000, ["s", "SEC", "seconds"]],
  [1, ["ms", "milliseconds"]],
];

const gap = fc.constantFrom("", " ");
const part = ([unitMs, names]) =>
  fc
    .tuple(fc.nat(500), gap, fc.constantFrom(...names), gap)
    .map((words) => ({ text: words.join(""), ms: words[0] * unitMs }));
const spelled = fc
  .subarray(UNITS, { minLength: 1 })
  .chain((units) => fc.tuple(...units.map(part)))
  .map((parts) => ({
    text: parts.map(({ text }) => text).join(""),
    ms: parts.reduce((sum, { ms }) => sum + ms, 0),
  }));

const SCRAPS = [
  "1",
  "0",
  "9".repeat(20),
  "9".repeat(400),
  ".",
  ",",
  "-",
  " ",
  "e",
  "an ",
  "ms",
  "s",
  "h",
  "w",
];
const scraps = fc
  .array(fc.oneof(fc.constantFrom(...SCRAPS), fc.string({ unit: "binary", maxLength: 2 })), { maxLength: 5 })
  .map((parts) => parts.join(""));

test("a duration in any spelling is the sum of its parts, in a team file and in an agent's error", () => {
  const property = fc.property(spelled, ({ text, ms }) => {
    expect([parseDuration(text), retryAtOfText(`Try again in ${text}.`, 0)]).toEqual([ms, ms]);
  });
  fc.assert(property, SEEDED);
});

test("a duration that paneward prints reads back to within its rounding", () => {
  const property = fc.property(fc.nat(), (ms) => {
    expect(Math.abs(parseDuration(formatDuration(ms)) - ms)).toBeLessThanOrEqual(ms * 0.05);
  });
  fc.assert(property, SEEDED);
});

test("any text is no duration, or a whole number of milliseconds", () => {
  const property = fc.property(fc.oneof(scraps, fc.double()), (text) => {
    const ms = parseDuration(text) ?? 0;
    return Number.isSafeInteger(ms) && ms >= 0;
  });
  fc.assert(property, SEEDED);
});

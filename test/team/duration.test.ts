import { expect, test } from "vitest";
import { parseDuration } from "../../src/team/duration.js";

test.each([
  ["500ms", 500],
  ["30s", 30_000],
  ["10m", 600_000],
  ["10 min", 600_000],
  [" 2 Hours ", 7_200_000],
  ["1.5h", 5_400_000],
  ["1h30m", 5_400_000],
  ["1 hour 30 minutes", 5_400_000],
  ["7d", 604_800_000],
  ["90", 90_000],
  [".5", 500],
  [1.1, 1100],
  [0, 0],
  ["0.1ms", 1],
])("%j is %d ms", (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

test.each([
  "",
  "soon",
  "1h30",
  "1:30",
  "1,5h",
  "-1s",
  "5s 1m",
  "1m1m",
  "1 month",
  "1.2.3s",
  "9".repeat(30),
  -1,
  NaN,
])("%j is no duration", (text) => {
  expect(parseDuration(text)).toBeNull();
});

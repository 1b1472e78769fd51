import fc from "fast-check";
import { simulate } from "../sim/simulate.js";

/** The options of `fc.assert`. A failure prints its seed and its smallest input. */
export const SEEDED = {
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: Number(process.env.FUZZ_RUNS ?? 300),
};

const NUMBERS = [0, -1, 0.5, 2 ** 31, 2 ** 53, 1e18, -1e18, 1e308];
const TEXTS = [
  "",
  "__proto__",
  "constructor",
  "toString",
  "../..",
  "\x1b]0;title\x07",
  "\x9b2J",
  "\0",
  "\ud800",
];
const SHAPES = [null, true, [], {}, [null], [[]], [{}], { toString: 1 }, [{ toString: 1 }]];

/** Values that JSON can hold, and that code tends not to expect. */
export const awkward = fc.oneof(
  fc.constantFrom(...NUMBERS),
  fc.constantFrom(...TEXTS),
  fc.constantFrom(...SHAPES),
  fc.jsonValue({ maxDepth: 2 }),
);

export const asJson = (value) => JSON.parse(JSON.stringify(value));

/** The keys that lead to each of a value's parts. */
export function pathsIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [
    [key],
    ...pathsIn(inner).map((path) => [key, ...path]),
  ]);
}

/** A copy of `value` with `part` at the end of `path`. */
export function withPart(value, [key, ...rest], part) {
  if (key === undefined) return part;
  const inner = withPart(value?.[key], rest, part);
  if (Array.isArray(value) && /^\d+$/.test(key)) return value.with(Number(key), inner);
  return { ...(typeof value === "object" ? value : {}), [key]: inner };
}

/** Picks with any whole number, so that one arbitrary fits lists of every length. */
export const among = (items, place) => items[place % items.length];

/** Journals of every kind of team and fault, from the simulator. */
export function simulatedRuns(count) {
  return Array.from({ length: count }, (_, index) => {
    const { setup, journal } = simulate(index + 1);
    return { setup, events: journal.map(({ event }) => asJson(event)) };
  });
}

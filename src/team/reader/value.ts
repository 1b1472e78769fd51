import { quoted, type Reporter } from "./reporter.js";

/** A piece of a document before it is checked: the same for YAML, JSON and objects, with its line if it has one. */
export type Value = Scalar | List | Mapping;

interface Written {
  line: number | null;
  /** The value carries a YAML anchor. */
  anchored?: boolean;
}

export interface Scalar extends Written {
  kind: "scalar";
  data: string | number | boolean | null;
  /** The value as it was typed. Read as numbers, `010` and `1.10` would lose digits. */
  text: string;
}

export interface List extends Written {
  kind: "list";
  items: Value[];
}

/** A list of entries, because an object would reorder numeric keys and swallow `__proto__`. */
export interface Mapping extends Written {
  kind: "mapping";
  entries: Entry[];
}

export interface Entry {
  key: string;
  line: number | null;
  value: Value;
  /** The entry came through a YAML merge key, so an entry that is written out overrides it. */
  merged?: boolean;
}

export const DEEPEST_NESTING = 64;

export function isEmpty(value: Value): boolean {
  return value.kind === "scalar" && value.data === null;
}

/** What a value is, for the end of a sentence. */
export function describe(value: Value): string {
  if (value.kind !== "scalar") return `a ${value.kind}`;
  return value.text === "" ? "empty" : quoted(value.text);
}

export function refuseNesting(line: number | null, problems: Reporter): never {
  const message = `The ${problems.kind.noun} is nested more than ${DEEPEST_NESTING} levels deep, or holds itself.`;
  return problems.stop(line, message, "Flatten it, or move the data to a file of its own.");
}

/** Holds every mapping to the entry limit of the largest mapping. The check can run while a mapping is being read. */
export function checkEntryCount(count: number, line: number | null, problems: Reporter): void {
  const { noun, mostEntries, entriesNoun, remedies } = problems.kind;
  if (count <= mostEntries) return;
  const limit = mostEntries.toLocaleString("en-US");
  const message = `The ${noun} is over the limit of ${limit} ${entriesNoun}, or keys in one mapping.`;
  problems.stop(line, message, remedies.tooManyEntries, "too_large");
}

export function fromObject(input: unknown, problems: Reporter, depth = 0): Value {
  if (depth > DEEPEST_NESTING) refuseNesting(null, problems);
  if (input === null || input === undefined) return { kind: "scalar", line: null, data: null, text: "" };
  if (typeof input === "string" || typeof input === "number" || typeof input === "boolean") {
    return { kind: "scalar", line: null, data: input, text: String(input) };
  }
  const inner = (item: unknown): Value => fromObject(item, problems, depth + 1);
  if (Array.isArray(input)) return { kind: "list", line: null, items: Array.from(input, inner) };
  const type = Object.prototype.toString.call(input).slice("[object ".length, -1);
  if (type !== "Object") {
    const remedy = "Use only strings, numbers, booleans, arrays and plain objects.";
    return problems.stop(
      null,
      `A ${problems.kind.noun} is stored as JSON, so it cannot hold a value of type ${type}.`,
      remedy,
    );
  }
  const entries = Object.entries(input).filter(([, item]) => item !== undefined);
  checkEntryCount(entries.length, null, problems);
  return {
    kind: "mapping",
    line: null,
    entries: entries.map(([key, item]) => ({ key, line: null, value: inner(item) })),
  };
}

/** A value as plain JSON, for data that paneward passes on without reading it. */
export function toJson(value: Value, problems: Reporter, depth = 0): unknown {
  if (depth > DEEPEST_NESTING) refuseNesting(value.line, problems);
  const inner = (item: Value): unknown => toJson(item, problems, depth + 1);
  if (value.kind === "list") return value.items.map(inner);
  if (value.kind === "mapping") {
    return Object.fromEntries(value.entries.map((entry) => [entry.key, inner(entry.value)]));
  }
  // JSON has no infinity, and a long id that looks like a number would lose its last digits.
  const fits = typeof value.data !== "number" || Math.abs(value.data) <= Number.MAX_SAFE_INTEGER;
  return fits ? value.data : value.text;
}

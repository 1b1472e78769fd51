import * as z from "zod/mini";
import { closest } from "../core/suggest.js";
import { type Field, mismatch, type Reading, spelling } from "./field.js";
import { quoted } from "./reader/reporter.js";
import { type Entry, isEmpty, type Value } from "./reader/value.js";

/** For each key: its field, and the description that editors show. */
export type Keys = Record<string, readonly [Field<unknown>, string]>;

/**
 * A mapping that has been read. An empty key is in neither `values` nor `entries`.
 * A key with a bad value is only in `entries`.
 */
export interface Section<K extends Keys> {
  values: { [Key in keyof K]?: K[Key][0] extends Field<infer T> ? T : never };
  entries: { [Key in keyof K]?: Entry };
  /** The unknown key is most likely a mistyped one, so callers do not also report a key as missing. */
  hasUnknownKey: boolean;
}

export interface SectionOptions {
  /** An example line of such a mapping, for messages. */
  example: string;
  /** The key that a plain value is taken for, when the value is given in place of the whole mapping. */
  shortFor?: string;
  /** Maps the name that other tools use, normalised with `spelling`, to our key. */
  synonyms?: Record<string, string>;
  /** Gives a remedy that says where an unknown key belongs, or null if it belongs nowhere. */
  belongs?: (key: string) => string | null;
  /** The advice for any other unknown key, in place of "Remove it". */
  otherwise?: string;
  /** True where unknown keys may hold YAML anchors for use further down. */
  holdsAnchors?: boolean;
}

export interface Fault {
  fault: string;
  remedy: string;
}

/** The place of `key` inside `parent`, for messages. */
export function placeOf(parent: string, key: string): string {
  const word = /^[\w-]{1,130}$/.test(key) ? key : quoted(key);
  return parent === "" ? word : `${parent}.${word}`;
}

export function entriesOf(
  value: Value,
  name: string,
  reading: Reading,
  example: string,
): Entry[] | undefined {
  if (value.kind === "mapping") return value.entries;
  if (isEmpty(value)) return [];
  const remedy = `Write a line such as "${example}" for each, with a space after the colon and no dash before.`;
  return mismatch(value, name || "The top level", reading, { is: "a mapping of keys to values", remedy });
}

function refuseKey(
  entry: Entry,
  name: string,
  known: string[],
  options: SectionOptions,
  reading: Reading,
): void {
  if (options.holdsAnchors && entry.key.startsWith("x-")) return;
  const { synonyms = {} } = options;
  const synonym = synonyms[closest(spelling(entry.key), Object.keys(synonyms)) ?? ""];
  const home = options.belongs?.(entry.key) ?? null;
  const meant = home === null ? (closest(entry.key, known) ?? synonym ?? null) : null;
  if (options.holdsAnchors && entry.value.anchored && meant === null && home === null) return;
  const unknown = `Unknown key ${quoted(entry.key)} ${name === "" ? "at the top level" : `in ${name}`}.`;
  if (meant !== null)
    reading.problems.add(entry.line, `${unknown} Did you mean "${meant}"?`, `Write ${meant}.`);
  else
    reading.problems.add(
      entry.line,
      unknown,
      home ?? `${options.otherwise ?? "Remove it"}, or use one of: ${known.join(", ")}.`,
    );
}

/** A mapping with fixed keys. Case, dashes and underscores in a key do not matter. */
export function sectionOf<K extends Keys>(keys: K, options: SectionOptions): Field<Section<K>> {
  const known = Object.keys(keys);
  const bySpelling = new Map(known.map((key) => [spelling(key), key]));
  const { shortFor } = options;

  function read(value: Value, name: string, reading: Reading): Section<K> | undefined {
    const isShort = shortFor !== undefined && value.kind !== "mapping";
    const given = isShort
      ? [{ key: shortFor, line: value.line, value }]
      : entriesOf(value, name, reading, options.example);
    if (given === undefined) return undefined;
    const values: Record<string, unknown> = {};
    const entries: Record<string, Entry> = {};
    let hasUnknownKey = false;
    for (const entry of given) {
      const key = Object.hasOwn(keys, entry.key) ? entry.key : bySpelling.get(spelling(entry.key));
      const field = key === undefined ? undefined : keys[key]?.[0];
      if (key === undefined || field === undefined) {
        refuseKey(entry, name, known, options, reading);
        hasUnknownKey = true;
        continue;
      }
      const isHome = field.isPath && entry.value.kind === "scalar" && entry.value.text === "~";
      if (isEmpty(entry.value) && !isHome) continue;
      const place = name === "" ? key : `${name}.${key}`;
      const earlier = entries[key];
      if (earlier === undefined) {
        entries[key] = entry;
        const result = field.read(entry.value, place, reading);
        if (result !== undefined) values[key] = result;
      } else if (!entry.merged) {
        const message = `${place} is set twice, as ${quoted(earlier.key)} and as ${quoted(entry.key)}.`;
        reading.problems.add(entry.line, message, "Remove one of them.");
      }
    }
    return { values, entries, hasUnknownKey } as Section<K>;
  }

  function schema(): z.ZodMiniType {
    const shape = Object.entries(keys).map(([key, [field, description]]) => [
      key,
      z.optional(field.schema()).register(z.globalRegistry, { description }),
    ]);
    const object = z.strictObject(Object.fromEntries(shape));
    const short = shortFor === undefined ? undefined : keys[shortFor]?.[0];
    return short ? z.union([short.schema(), object]) : object;
  }

  return { read, schema };
}

export interface Named<T> {
  name: string;
  line: number | null;
  /** Undefined where the value had a problem. The name still counts as known. */
  item: T | undefined;
}

/** A mapping whose keys the user chooses, in the order that they were written. */
export function namedOf<T>(
  item: Field<T>,
  example: string,
  faultOf?: (name: string) => Fault | null,
): Field<Named<T>[]> {
  return {
    schema: () => z.record(z.string(), item.schema()),
    read: (value, name, reading) =>
      entriesOf(value, name, reading, example)?.map(({ key, line, value: inner }) => {
        const found = faultOf?.(key);
        if (found) reading.problems.add(line, `${quoted(key)} in ${name} ${found.fault}.`, found.remedy);
        return { name: key, line, item: item.read(inner, placeOf(name, key), reading) };
      }),
  };
}

export function recordOf<T>(...definition: Parameters<typeof namedOf<T>>): Field<Record<string, T>> {
  const named = namedOf(...definition);
  return {
    schema: named.schema,
    read(value, name, reading) {
      const all = named.read(value, name, reading);
      return (
        all &&
        Object.fromEntries(all.flatMap((one) => (one.item === undefined ? [] : [[one.name, one.item]])))
      );
    },
  };
}

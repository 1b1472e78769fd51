import * as z from "zod/mini";
import type { Environment } from "../core/team.js";
import type { Problems } from "./problems.js";
import { describe, type Scalar, type Value } from "./reader/value.js";

/** What every field is read with. */
export interface Reading {
  problems: Problems;
  /** The folder that relative paths start from. */
  baseDir: string;
  env: Environment;
}

/** One kind of value in a team file: how to read it, and its schema for editors. */
export interface Field<T> {
  /** Undefined after a problem has been recorded. `name` is the value's place, as in `tasks.test.timeout`. */
  read(value: Value, name: string, reading: Reading): T | undefined;
  /** A function, so that reading a team never pays for schemas that only editors use. */
  schema(): z.ZodMiniType;
  /** YAML reads a lone `~` as an empty value; this field takes it for the home folder. */
  isPath?: boolean;
}

export function mismatch(
  value: Value,
  name: string,
  { problems }: Reading,
  wanted: { is: string; remedy: string },
): undefined {
  return problems.add(
    value.line,
    `${name} must be ${wanted.is}, but it is ${describe(value)}.`,
    wanted.remedy,
  );
}

/** `loosen` turns what people type into what the schema then checks. */
export function scalar<T>(
  make: () => z.ZodMiniType<T>,
  loosen: (value: Scalar) => unknown,
  wanted: { is: string; remedy: string },
): Field<T> {
  const schema = z.lazy(make);
  return {
    schema: make,
    read(value, name, reading) {
      const parsed = value.kind === "scalar" ? schema.safeParse(loosen(value)) : null;
      return parsed?.success ? parsed.data : mismatch(value, name, reading, wanted);
    },
  };
}

/** A field whose result is checked further or changed. */
export function refine<A, B>(
  field: Field<A>,
  next: (result: A, value: Value, name: string, reading: Reading) => B | undefined,
): Field<B> {
  return {
    ...field,
    read(value, name, reading) {
      const result = field.read(value, name, reading);
      return result === undefined ? undefined : next(result, value, name, reading);
    },
  };
}

/** A list, where one item may stand alone. */
export function listOf<T>(item: Field<T>): Field<T[]> {
  return {
    schema: () => z.union([item.schema(), z.array(item.schema())]),
    read(value, name, reading) {
      const items = value.kind === "list" ? value.items : [value];
      const results = items.map((each) => item.read(each, name, reading));
      return results.every((result) => result !== undefined) ? results : undefined;
    },
  };
}

export function nonEmpty<T>(list: Field<T[]>): Field<T[]> {
  return refine(list, (items, value, name, { problems }) =>
    items.length > 0
      ? items
      : problems.add(value.line, `${name} is an empty list.`, "Fill it, or remove it."),
  );
}

/** `max_panes`, `max-panes` and `MaxPanes` are all one word. */
export function spelling(word: string): string {
  return word
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[-_\s]/g, "");
}

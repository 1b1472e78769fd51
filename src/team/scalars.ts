import * as z from "zod/mini";
import { parseDuration } from "./duration.js";
import { type Field, mismatch, refine, scalar, spelling } from "./field.js";

/** Any scalar, as it was typed. */
export const text: Field<string> = {
  schema: () => z.union([z.string(), z.number(), z.boolean()]),
  read(value, name, reading) {
    if (value.kind !== "scalar") {
      const remedy = 'Put the text in quotes if it holds ": " or starts with "[" or "{".';
      return mismatch(value, name, reading, { is: "text", remedy });
    }
    if (!value.text.includes("\0")) return value.text;
    const message = `${name} holds a NUL byte, which no program can be given.`;
    return reading.problems.add(
      value.line,
      message,
      "Remove it. In single quotes, \\0 stays as it is typed.",
    );
  },
};

/** Text that is not blank. */
export const words: Field<string> = {
  ...refine(text, (typed, value, name, { problems }) =>
    /\S/.test(typed) ? typed : problems.add(value.line, `${name} is empty.`, "Fill it in, or remove it."),
  ),
  schema: () => z.string().check(z.minLength(1)),
};

export const trimmed: Field<string> = refine(words, (typed) => typed.trim());

export const flag: Field<boolean> = scalar(
  () => z.boolean(),
  ({ text: typed }) => {
    if (/^\s*(true|yes|on)\s*$/i.test(typed)) return true;
    return /^\s*(false|no|off)\s*$/i.test(typed) ? false : typed;
  },
  { is: "true or false", remedy: "Write true or false." },
);

export function wholeNumber(least: number): Field<number> {
  return scalar(
    () => z.int().check(z.minimum(least)),
    // `1.000` is refused, because it means one to some people and a thousand to others.
    ({ text: typed }) => (/^\s*\+?\d+(\.00?)?\s*$/.test(typed) ? Number(typed) : typed),
    { is: `a whole number from ${least} up`, remedy: `Write digits only, such as ${least + 2}.` },
  );
}

export function oneOf<const T extends string>(choices: readonly T[]): Field<T> {
  const listed = `${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}`;
  return {
    schema: () => z.enum(choices),
    read(value, name, reading) {
      const typed = value.kind === "scalar" ? value.text : "";
      const chosen = choices.find((choice) => spelling(choice) === spelling(typed));
      if (chosen !== undefined) return chosen;
      const remedy = reading.problems.suggest(typed, choices).trim() || `Write ${listed}.`;
      return mismatch(value, name, reading, { is: listed, remedy });
    },
  };
}

const DURATION = { is: "a duration", remedy: "Write it like 500ms, 30s, 10m, 1.5h, 1h30m or 7d." };

/** In milliseconds. */
export const duration: Field<number> = {
  schema: () => z.union([z.string().check(z.regex(/^\s*[\d.]/)), z.number().check(z.minimum(0))]),
  read(value, name, reading) {
    const ms = value.kind === "scalar" ? parseDuration(value.text) : null;
    return ms ?? mismatch(value, name, reading, DURATION);
  },
};

export const positiveDuration: Field<number> = refine(duration, (ms, value, name, reading) =>
  ms > 0 ? ms : mismatch(value, name, reading, { ...DURATION, is: "longer than zero" }),
);

/** In milliseconds, or null for `none`. */
export const timeLimit: Field<number | null> = {
  schema: () => z.union([duration.schema(), z.literal("none")]),
  read(value, name, reading) {
    if (value.kind === "scalar" && spelling(value.text) === "none") return null;
    const ms = duration.read(value, name, reading);
    if (ms !== 0) return ms;
    const message = `${name} is zero, which could mean no time or no limit.`;
    return reading.problems.add(value.line, message, 'Write "none" for no limit, or a duration such as 10m.');
  },
};

import * as z from "zod/mini";
import type { Budget, Price, TaskSpec } from "../core/team.js";
import type { Draft, Scope } from "./draft.js";
import { type Field, refine, scalar } from "./field.js";
import { recordOf, sectionOf } from "./mapping.js";

const MULTIPLES: Record<string, number> = { "": 1, k: 1e3, m: 1e6 };

/** The number in `20`, `0.50` or `$20`. Null for anything else, such as `1,500`, which has two readings. */
export function parseDollars(text: string): number | null {
  const [, digits] = /^\s*\$?\s*((?:\d+\.?\d*|\.\d+)(?:e-?\d+)?)\s*$/i.exec(text) ?? [];
  return digits !== undefined && Number.isFinite(Number(digits)) ? Number(digits) : null;
}

/** The number in `500000`, `500_000`, `500k` or `1.5M`. Null for anything else, such as `1.000`. */
export function parseTokens(text: string): number | null {
  const [, digits, unit = ""] = /^\s*(\d[\d_]*(?:\.\d+(?=\s*[km]))?)\s*([km]?)\s*$/i.exec(text) ?? [];
  const tokens = Math.round(Number(digits?.replaceAll("_", "")) * (MULTIPLES[unit.toLowerCase()] ?? 1));
  return Number.isSafeInteger(tokens) ? tokens : null;
}

/** Tells editors that the number may also be written as text, such as `$20` or `500k`. */
function orText(field: Field<number>): Field<number> {
  return { ...field, schema: () => z.union([field.schema(), z.string().check(z.regex(/^\s*[$\d.]/))]) };
}

const cost = scalar(
  () => z.number().check(z.positive()),
  ({ text }) => parseDollars(text),
  { is: "an amount of dollars above zero", remedy: "Write it like 20 or 0.50." },
);

const tokens = scalar(
  () => z.int().check(z.positive()),
  ({ text }) => parseTokens(text),
  { is: "a number of tokens above zero", remedy: "Write it like 500000, 500k or 1.5M." },
);

const limits = sectionOf(
  {
    cost: [orText(cost), "The most dollars."],
    tokens: [orText(tokens), "The most tokens, of input and output together."],
  },
  { example: "cost: 20", synonyms: { dollars: "cost", usd: "cost", costusd: "cost", maxcost: "cost" } },
);

export const budget: Field<Budget> = refine(limits, (section, value, name, { problems }) =>
  Object.keys(section.entries).length > 0 || section.hasUnknownKey
    ? section.values
    : problems.add(value.line, `${name} sets no limit.`, "Add cost: DOLLARS or tokens: NUMBER to it."),
);

export const taskBudget: Field<Budget | false> = {
  schema: () => z.union([budget.schema(), z.literal(false)]),
  read: (value, name, reading) =>
    value.kind === "scalar" && value.data === false ? false : budget.read(value, name, reading),
};

/** A task's budget. A limit that the task leaves out is taken from the budget in `defaults`. */
export function budgetFor({ values: { budget: own } }: Draft, scope: Scope): Pick<TaskSpec, "budget"> {
  const shared = scope.defaults.values.budget;
  const chosen = own ?? shared;
  return chosen === undefined ? {} : { budget: chosen && { ...shared, ...own } };
}

const rate = orText(
  scalar(
    () => z.number().check(z.nonnegative()),
    ({ text }) => parseDollars(text),
    { is: "the dollars for a million tokens", remedy: "Write it like 3 or 0.25." },
  ),
);

const rates = sectionOf(
  {
    input: [rate, "Dollars for a million input tokens."],
    output: [rate, "Dollars for a million output tokens."],
    cacheRead: [rate, "Dollars for a million tokens read from the prompt cache. Default: as input."],
    cacheWrite: [rate, "Dollars for a million tokens written to the prompt cache. Default: as input."],
  },
  { example: "input: 3", synonyms: { cached: "cacheRead", in: "input", out: "output" } },
);

const price = refine(
  rates,
  ({ values, entries, hasUnknownKey }, value, name, { problems }): Price | undefined => {
    const { input, output } = values;
    if (input !== undefined && output !== undefined) return { ...values, input, output };
    if (hasUnknownKey || (entries.input && entries.output)) return undefined;
    return problems.add(
      value.line,
      `${name} needs both input and output.`,
      "Write it like {input: 3, output: 15}.",
    );
  },
);

export const prices: Field<Record<string, Price>> = recordOf(price, "MODEL: {input: 3, output: 15}");

import { randomInt } from "node:crypto";
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { MUTANTS } from "./mutants.mjs";
import { SURFACES } from "./surfaces/index.mjs";
import { KINDS } from "./work/index.mjs";

const choices = (table) => Object.keys(table).join("|");

const USAGE = `usage: npm run chaos -- [--faults N] [--seed N] [--jobs N] [--json]
         [--work ${choices(KINDS)}]... [--surface ${choices(SURFACES)}]...
         [--break ${choices(MUTANTS)}]`;

export function refuse(message) {
  process.stderr.write(`${message}\n${USAGE}\n`);
  process.exit(3);
}

function wholeNumber(flag, text, least) {
  if (!/^\d+$/.test(text) || Number(text) < least) refuse(`--${flag} is a whole number, from ${least} up.`);
  return Number(text);
}

function parse() {
  const text = (fallback) => ({ type: "string", default: String(fallback) });
  const names = { type: "string", multiple: true };
  const options = {
    faults: text(500),
    seed: text(randomInt(1e6)),
    jobs: text(availableParallelism() + 1),
    work: names,
    surface: names,
    break: { type: "string" },
    json: { type: "boolean" },
  };
  try {
    return parseArgs({ options }).values;
  } catch (error) {
    return refuse(error.message);
  }
}

export function readOptions() {
  const { faults, seed, jobs, work, surface, break: mutant, json } = parse();
  for (const [given, table] of [
    [work, KINDS],
    [surface, SURFACES],
    [mutant, MUTANTS],
  ])
    for (const name of [given ?? []].flat())
      if (!Object.hasOwn(table, name)) refuse(`Nothing is called "${name}".`);
  return {
    faults: wholeNumber("faults", faults, 1),
    seed: wholeNumber("seed", seed, 0),
    jobs: wholeNumber("jobs", jobs, 1),
    work: work ?? (mutant && [MUTANTS[mutant].work]),
    surface,
    mutant,
    json,
  };
}

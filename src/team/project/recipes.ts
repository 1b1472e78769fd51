import type { Folder } from "./folder.js";
import { doesNothing, type Finding, type Kind, PURPOSES, withUses } from "./step.js";

/** A rule of a Makefile or a justfile: what stands before and after its colon, and its indented lines. */
interface Rule {
  names: string[];
  needs: string;
  body: string;
}

const ASSIGNMENT = /^(?:export +)?([\w-]+) *[:+?!]*=(.*)/;
const HEADER = /^@?([^\s#:=][^#:=]*)::?(?![:=])([^#]*)/;
/** The variables in a text, and the targets that it hands to another make or just. */
const USED = /(?<=\$[({]|\{\{ *|(?:make|MAKE[)}]|just) +)[\w-]+/g;

class Recipes {
  readonly rules: Rule[] = [];
  readonly #variables: [name: string, value: string][] = [];

  constructor(text: string) {
    let rule: Rule | null = null;
    for (const line of text.replace(/\\\r?\n/g, " ").split(/\r?\n/)) {
      const [, variable, value = ""] = ASSIGNMENT.exec(line) ?? [];
      const [, names, needs = ""] = HEADER.exec(line) ?? [];
      if (variable) this.#variables.push([variable, value]);
      if (variable || ASSIGNMENT.test(needs.trim())) rule = null;
      else if (names) {
        rule = { names: names.trim().split(/\s+/), needs: needs.trim(), body: "" };
        this.rules.push(rule);
      } else if (rule && /^\s+[^\s#]/.test(line)) rule.body += `${line}\n`;
    }
  }

  named(name: string): Rule[] {
    return this.rules.filter(({ names }) => names.includes(name));
  }

  /** `command` gives the command line that runs a rule, or null if the rule is not to be run. */
  find(command: (name: string, script: string) => string | null): Finding[] {
    const textOf = (name: string): string =>
      [
        ...this.named(name).map(
          ({ needs, body }) => `${needs.replace(/[\w-]+/g, "$($&)")} ${needs}\n${body}`,
        ),
        ...this.#variables.filter(([variable]) => variable === name).map(([, value]) => value),
      ].join("\n");
    return PURPOSES.flatMap((purpose) => {
      const name = (purpose === "test" ? ["test", "tests"] : [purpose]).find((one) =>
        this.named(one).some(({ needs, body }) => needs || !doesNothing(body)),
      );
      const script = name ? withUses(name, textOf, (text) => text.match(USED) ?? []) : "";
      const run = name && command(name, script);
      return run ? [{ purpose, run, script }] : [];
    });
  }
}

function findTargets(folder: Folder): Finding[] {
  const file = ["GNUmakefile", "makefile", "Makefile"].find((name) => folder.has(name));
  if (!file) return [];
  const recipes = new Recipes(folder.read(file));
  const phony = recipes.named(".PHONY").flatMap(({ needs }) => needs.split(/\s+/));
  // If a file or folder is named `test`, `make test` finds it up to date and runs nothing. `-B` forces the rule.
  return recipes.find((name) => `make ${folder.has(name) && !phony.includes(name) ? "-B " : ""}${name}`);
}

/** Matches a recipe's name and its parameters, if all of them may be left out. */
const OPTIONAL = /^(@?[\w-]+)(?: +(?:\*\$?[\w-]+|[+*]?\$?[\w-]+=(?:"[^"\n]*"|'[^'\n]*')))+(?= *:)/gm;

function findRecipes(folder: Folder): Finding[] {
  const file = folder.names.find((name) => /^\.?justfile$/i.test(name));
  if (!file) return [];
  const recipes = new Recipes(folder.read(file).replace(OPTIONAL, "$1"));
  const takesNothing = (name: string): boolean =>
    recipes.named(name).every(({ names }) => names.length === 1);
  return recipes.find((name, script) =>
    takesNothing(name) && !/\bwatch/.test(script) ? `just ${name}` : null,
  );
}

export const make: Kind = { name: "make", tools: /\bmake\b/i, find: findTargets };
export const just: Kind = { name: "just", tools: /\bjust\b/, find: findRecipes };

import { type Acts, GAP, isKnown, type SimpleCommand, SOME_WORDS } from "./acts.js";
import { namesTool, patternsOf } from "./allow.js";
import { parseRule, type Rule } from "./rule.js";
import { fits, fitsGlob, mayFit } from "./wildcards.js";

/**
 * A deny rule that matches a call. Unless it is `certain`, the match depends on text that is known only at run time.
 */
export interface Objection {
  rule: string;
  certain: boolean;
}

const MOST_OPTIONS = 16;

/** The words as they are, and with the program's folder left out. */
function spellings(words: string[]): string[][] {
  const [program = "", ...rest] = words;
  const name = program.slice(program.lastIndexOf("/") + 1);
  const keepsMeaning = name !== program && !name.startsWith("*") && !program.includes(SOME_WORDS);
  return keepsMeaning ? [words, [name, ...rest]] : [words];
}

/**
 * The command with and without its leading options, so that `git -C app push` matches `git push`.
 * It is unknown which options take a value, so each option is tried both ways.
 */
function withoutOptions(words: string[]): string[][] {
  const found = [words];
  const isOption = (at: number): boolean => at > 0 && (words[at] ?? "").startsWith("-");
  const takesValue = (at: number): boolean => isOption(at) && !words[at]?.includes("=");
  for (
    let at = 1;
    at < Math.min(words.length - 1, MOST_OPTIONS) && (isOption(at) || takesValue(at - 1));
    at++
  ) {
    const next = words[at + 1] ?? "";
    if (isKnown(next) || !/^-\w$/.test(words[at] ?? "")) found.push([words[0] ?? "", ...words.slice(at + 1)]);
  }
  return found;
}

function meetsCommand(rule: Rule, { settings, words }: SimpleCommand, test: typeof fits): boolean {
  if (rule.on !== "command") return false;
  const isSet = (pattern: string): boolean => [...settings, ...words].some((word) => test(pattern, word));
  if (!rule.settings.every(isSet)) return false;
  if (rule.words.length === 0 || words.length === 0) return rule.words.length === 0;
  const patterns = spellings(rule.words).flatMap(patternsOf);
  const texts = spellings(words)
    .flatMap(withoutOptions)
    .map((variant) => variant.join(GAP));
  return patterns.some((pattern) => texts.some((text) => test(pattern, text)));
}

function meets(rule: Rule, { tool, commands, edits }: Acts): boolean {
  if (rule.on === "tool") return namesTool(rule, tool);
  if (rule.on === "command") return commands.some((command) => meetsCommand(rule, command, fits));
  // A file system may ignore case.
  return edits
    .flatMap((edit) => (edit ? [...edit.paths, ...edit.aliases] : []))
    .some((path) => fitsGlob(rule.glob.toLowerCase(), path.toLowerCase()));
}

function mayMeet(rule: Rule, { commands, edits }: Acts): boolean {
  if (rule.on === "edit") return edits.includes(null);
  return commands.some(
    (command) =>
      ![...command.settings, ...command.words].every(isKnown) && meetsCommand(rule, command, mayFit),
  );
}

export function objectionTo(deny: string[], acts: Acts): Objection | null {
  const rules = deny.map(parseRule);
  const met = rules.find((rule) => meets(rule, acts));
  const rule = met ?? rules.find((candidate) => mayMeet(candidate, acts));
  return rule ? { rule: rule.text, certain: met !== undefined } : null;
}

import { type Acts, type FileEdit, GAP, isKnown, type SimpleCommand } from "./acts.js";
import { parseRule, type Rule } from "./rule.js";
import { fits, fitsGlob } from "./wildcards.js";

/** The patterns that a rule's words stand for. A final `*` also matches when there is no further word. */
export function patternsOf(words: string[]): string[] {
  const whole = words.join(GAP);
  return words.length > 1 && words.at(-1) === "*" ? [whole, words.slice(0, -1).join(GAP)] : [whole];
}

export function namesTool(rule: Rule, tool: string | null): boolean {
  return rule.on === "tool" && tool !== null && fits(rule.name.toLowerCase(), tool.toLowerCase());
}

/** A variable can change what a program runs, so the rule has to name every variable that the command sets. */
function coversCommand(rule: Rule, { settings, words }: SimpleCommand): boolean {
  return (
    rule.on === "command" &&
    isKnown(words[0] ?? "") &&
    settings.every((setting) => rule.settings.some((pattern) => fits(pattern, setting))) &&
    patternsOf(rule.words).some((pattern) => fits(pattern, words.join(GAP)))
  );
}

/**
 * The rule that allows a command. A rule for the command's starter counts only if it names the command's program:
 * `sudo apt *` allows the `apt` that sudo starts, and `sudo *` does not.
 */
export function ruleForCommand(
  rules: Rule[],
  command: SimpleCommand,
  all: SimpleCommand[],
): Rule | undefined {
  const starter = all[command.startedBy ?? -1];
  const [program = ""] = command.words;
  const spellsOut = (rule: Rule): boolean =>
    starter !== undefined &&
    rule.on === "command" &&
    !program.includes("*") &&
    rule.words.includes(program, 1) &&
    coversCommand(rule, starter);
  return rules.find((rule) => coversCommand(rule, command) || spellsOut(rule));
}

export function ruleForEdit(rules: Rule[], { paths, guarded }: FileEdit): Rule | undefined {
  return rules.find(
    (rule) =>
      rule.on === "edit" &&
      guarded.every((name) => rule.glob.split(/[/{,}]/).includes(name)) &&
      paths.some((path) => fitsGlob(rule.glob, path)),
  );
}

/** Whether the file is in the task's folder, and outside guarded parts such as `.git`. */
function isOrdinary({ paths, guarded }: FileEdit): boolean {
  return guarded.length === 0 && paths.some((path) => !/^~?\//.test(path));
}

/**
 * The rules that together cover everything that a call does. Empty if any part is not covered.
 * With `editsPass`, an ordinary edit needs no rule.
 */
export function allowingRules(allow: string[], acts: Acts, editsPass: boolean): string[] {
  const rules = allow.map(parseRule);
  const forTool = rules.find((rule) => namesTool(rule, acts.tool));
  if (forTool) return [forTool.text];
  if (acts.opaque) return [];
  const needed = [
    ...acts.commands
      .filter(({ passesOn }) => !passesOn)
      .map((command) => ruleForCommand(rules, command, acts.commands)),
    ...acts.edits.flatMap((edit) => {
      const rule = edit ? ruleForEdit(rules, edit) : undefined;
      return !rule && edit && editsPass && isOrdinary(edit) ? [] : [rule];
    }),
  ];
  return needed.every((rule) => rule !== undefined) ? [...new Set(needed.map(({ text }) => text))] : [];
}

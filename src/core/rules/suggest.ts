import { quoteWord } from "../quote.js";
import { type Acts, type FileEdit, isKnown, type SimpleCommand, SOME_TEXT, SOME_WORDS } from "./acts.js";
import { allowingRules, ruleForCommand, ruleForEdit } from "./allow.js";
import { faultOfRule, parseRule } from "./rule.js";

const MOST_SUGGESTIONS = 5;

/** Programs that do one plain thing, whatever their arguments. */
const PLAIN = new Set(
  `basename cat cd cut date diff dirname echo eslint false grep head jest jq ls mkdir mypy prettier printf pwd pytest
  ruff sleep stat tail test touch tr true tsc vitest wc which [`.split(/\s+/),
);

/** Programs whose arguments decide what a person has agreed to. A suggested rule keeps all their arguments. */
const GRAVE = new Set("chmod chown cp curl dd doas kill ln mv rm rsync scp ssh sudo wget".split(" "));

/** Subcommands that are followed by the name of the real subcommand, as in `npm run build`. */
const LEADING = new Set(["run", "exec", "x", "dlx", "compose", "pr", "issue", "-m"]);

/** How many leading words say what kind of command this is. Null means that all the words matter. */
function stemLength([program = "", first = "", second = ""]: string[]): number | null {
  const isName = (word: string): boolean => /^\w[\w:./-]*$/.test(word);
  if (GRAVE.has(program)) return null;
  if (PLAIN.has(program) || program.includes("/")) return 1;
  if (LEADING.has(first)) return isName(second) ? 3 : null;
  return isName(first) ? 2 : null;
}

function forCommand({ settings, words }: SimpleCommand): string {
  const written = (word: string): string => {
    const starred = word.replaceAll(SOME_TEXT, "*").replaceAll(SOME_WORDS, "*");
    return /^[\w@%+:,./=*~-]+$/.test(starred) ? starred : quoteWord(starred);
  };
  const length = stemLength(words);
  const kept = length === null ? words : [...words.slice(0, length), "*"];
  return [...settings, ...kept].map(written).join(" ");
}

function forEdit({ paths: [path = ""], guarded }: FileEdit): string {
  const isInProjectFolder = guarded.length === 0 && /^[^~/].*\//.test(path);
  return `edit:${isInProjectFolder ? path.replace(/[^/]*$/, "**") : path}`;
}

/** Rules to add to `allow` that would let this call and similar calls through. Empty if there are no such rules. */
export function suggestRules(allow: string[], acts: Acts): string[] {
  const { tool, commands, edits } = acts;
  if (commands.length + edits.length === 0) return tool === null || acts.opaque ? [] : [`tool:${tool}`];
  const rules = allow.map(parseRule);
  for (const command of commands) {
    if (!command.passesOn && isKnown(command.words[0] ?? "") && !ruleForCommand(rules, command, commands))
      rules.push(parseRule(forCommand(command)));
    if (rules.length > allow.length + MOST_SUGGESTIONS) return [];
  }
  for (const edit of edits) if (edit && !ruleForEdit(rules, edit)) rules.push(parseRule(forEdit(edit)));
  const all = rules.map(({ text }) => text);
  const added = all.slice(allow.length);
  const isUsable = added.length <= MOST_SUGGESTIONS && !added.some(faultOfRule);
  return isUsable && allowingRules(all, acts, false).length > 0 ? added : [];
}

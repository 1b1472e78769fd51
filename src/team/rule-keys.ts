import { faultOfRule } from "../core/rules/rule.js";
import { listOf, refine } from "./field.js";
import type { Keys } from "./mapping.js";
import { text } from "./scalars.js";

const rules = listOf(
  refine(text, (typed, value, name, { problems }) => {
    const rule = typed.trim();
    const [fault, remedy = ""] = faultOfRule(rule) ?? [];
    if (!fault) return rule;
    return problems.add(
      value.line,
      `${name} has the rule ${JSON.stringify(rule.slice(0, 80))}, which ${fault}.`,
      remedy,
    );
  }),
);

/** The keys of `approvals` that a team file and the user's config share. */
export const RULE_KEYS = {
  allow: [rules, "Calls that need no person: a shell command with *, edit:GLOB or tool:NAME."],
  deny: [rules, "Calls that are refused in every mode, written as for allow."],
} as const satisfies Keys;

import { usageError } from "../errors.js";

export interface Rules {
  allow: string[];
  deny: string[];
}

/** A rule's text, taken apart. In a command's words, `*` is the wildcard. */
export type Rule = { text: string } & (
  | { on: "command"; settings: string[]; words: string[] }
  | { on: "edit"; glob: string }
  | { on: "tool"; name: string }
);

const LONGEST_RULE = 1000;
const MOST_BRACES = 4;
const QUOTED = /'([^']*)'|"([^"]*)"|\\(.)/g;
const WORD = /(?:'[^']*'|"[^"]*"|\\.|\S)+/g;

export function parseRule(text: string): Rule {
  const [, kind, rest = ""] = /^(edit|tool):\s*(.*)$/s.exec(text) ?? [];
  if (kind === "edit") return { text, on: "edit", glob: rest.replace(/^(\.\/)+/, "") };
  if (kind === "tool") return { text, on: "tool", name: rest };
  const all = (text.match(WORD) ?? []).map((word) => word.replace(QUOTED, "$1$2$3"));
  const program = all.findIndex((word) => !/^[A-Za-z_]\w*=/.test(word));
  const words = program === -1 ? [] : all.splice(program);
  return { text, on: "command", settings: all, words };
}

type Fault = [fault: string, remedy: string];

function faultOfGlob(glob: string): Fault | null {
  if (glob === "") return ["names no files", "Write a glob, as in edit:src/**"];
  if (glob.split("/").includes(".."))
    return ['holds "..", which no resolved path does', "Write the path from / or from ~/."];
  if (glob.startsWith("!")) return ["is negated", "Put the files that are left out under deny."];
  if (glob.split("{").length > MOST_BRACES + 1)
    return [`has more than ${MOST_BRACES} pairs of braces`, "Split it into several rules."];
  return null;
}

function faultOfCommand(text: string): Fault | null {
  const bare = text.replace(QUOTED, "_");
  if (/^[A-Z]\w*\(.*\)$/.test(text))
    return ["is not in paneward's form", "Write a command such as npm test*, or edit:GLOB, or tool:NAME."];
  if (/^(edits?|tools?|write|read|files?|bash|shell|run|command):/i.test(text))
    return ["has an unknown prefix", "Write a command with no prefix, or edit:GLOB, or tool:NAME."];
  if (/['"]/.test(bare)) return ["has a quote that is not closed", "Close it."];
  if (/[<>]/.test(bare)) return ["holds a redirection", "Leave it out, and name the file with edit:GLOB."];
  if (/[|&;()`]/.test(bare)) return ["holds more than one command", "Give each command a rule of its own."];
  if (bare.includes("$")) return ["holds a variable, whose value no rule can know", "Write * in its place."];
  return null;
}

/** Why a rule's text could never match what its writer means. Null for a sound rule. */
export function faultOfRule(text: string): Fault | null {
  if (text === "") return ["is empty", "Write a command such as npm test*, or edit:GLOB, or tool:NAME."];
  if (text.length > LONGEST_RULE) return [`is longer than ${LONGEST_RULE} characters`, "Shorten it with *."];
  if (/\p{Cc}/u.test(text)) return ["holds a line break or a control character", "Write one rule an item."];
  const rule = parseRule(text);
  if (rule.on === "edit") return faultOfGlob(rule.glob);
  if (rule.on === "command") return faultOfCommand(text);
  return /^[^\s()]+$/.test(rule.name) ? null : ["names no tool", "Write one name, as in tool:WebFetch"];
}

export function requireRule(text: string): void {
  const [fault, remedy = ""] = faultOfRule(text) ?? [];
  if (fault) throw usageError("bad_rule", `The rule ${JSON.stringify(text.slice(0, 80))} ${fault}.`, remedy);
}

import { fillScript, placeholderPattern } from "../../core/placeholders.js";
import type { Command, Environment } from "../../core/team.js";

/** In a shell string, each placeholder becomes one of these variables, whose value the shell never parses. */
const VARIABLES = {
  promptFile: "PANEWARD_PROMPT_FILE",
  freshPromptFile: "PANEWARD_FRESH_PROMPT_FILE",
  sessionId: "PANEWARD_SESSION_ID",
  model: "PANEWARD_MODEL",
  role: "PANEWARD_ROLE",
  maxTurns: "PANEWARD_MAX_TURNS",
} as const;

type Name = keyof typeof VARIABLES;
export type Values = Record<Name, string | null>;

const PLACEHOLDER = placeholderPattern(Object.keys(VARIABLES));

function namesIn(text: string): Name[] {
  return [...text.matchAll(new RegExp(PLACEHOLDER, "g"))].map((found) => found[1] as Name);
}

export function mentions(words: string[], name: Name): boolean {
  return words.some((word) => namesIn(word).includes(name));
}

/** Where a value is missing, `--flag {value}` and `--flag={value}` are left out whole. */
function fillWords(words: string[], values: Values): string[] {
  const isUnset = (word = ""): boolean =>
    namesIn(word).some((name) => values[name] === null && word === `{${name}}`);
  const isFlag = (word = ""): boolean => /^--?\w[\w-]*$/.test(word);
  return words
    .filter((word, index) => {
      if (isFlag(word)) return !isUnset(words[index + 1]);
      return isUnset(word) ? !isFlag(words[index - 1]) : !isUnset(/^--?[\w-]+=(.*)$/.exec(word)?.[1]);
    })
    .map((word) => word.replace(new RegExp(PLACEHOLDER, "g"), (_all, name: Name) => values[name] ?? ""));
}

export function fillCommand(
  command: Command,
  args: string[],
  values: Values,
): { argv: string[]; env: Environment } {
  const env = Object.fromEntries(
    Object.entries(VARIABLES).map(([name, variable]) => [variable, values[name as Name] ?? ""]),
  );
  if (typeof command !== "string") return { argv: fillWords([...command, ...args], values), env };
  const filled = fillScript(command, VARIABLES);
  const script = args.length > 0 ? `${filled.trimEnd()} "$@"` : filled;
  return { argv: ["/bin/sh", "-c", script, "sh", ...fillWords(args, values)], env };
}

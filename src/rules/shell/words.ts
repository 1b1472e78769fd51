import type { CommandArgument, Word, WordPart } from "unbash";
import { literal, SOME_TEXT, SOME_WORDS } from "../../core/rules/acts.js";

function textOfPart(part: WordPart, isQuoted: boolean): string {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
      return literal(part.value);
    case "DoubleQuoted":
      return part.parts.map((inner) => textOfPart(inner, true)).join("");
    case "Glob":
    case "ProcessSubstitution":
    case "ArithmeticExpansion":
    // Shells differ on `$'…'` and `$"…"`.
    case "AnsiCQuoted":
    case "LocaleString":
      return SOME_TEXT;
    case "SimpleExpansion":
    case "ParameterExpansion":
      return isQuoted && !part.text.includes("@") ? SOME_TEXT : SOME_WORDS;
    default:
      return isQuoted ? SOME_TEXT : SOME_WORDS;
  }
}

/** A word as the program will get it, with marks for the parts that are known only at run time. A leading `~` stays. */
export function textOf(word: Word): string {
  return word.parts?.map((part) => textOfPart(part, false)).join("") ?? literal(word.value);
}

export function textOfArgument(argument: CommandArgument): string {
  if (argument.type === "Word") return textOf(argument);
  const { name, value, append, index } = argument;
  const isPlain = value.type === "Word" && !append && !index;
  return `${name}=${isPlain ? textOf(value).replaceAll(SOME_WORDS, SOME_TEXT) : SOME_TEXT}`;
}

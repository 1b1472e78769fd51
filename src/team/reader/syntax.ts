import { EVENT_ID, type Event, parseEvents, SCALAR_STYLE, YAMLException } from "js-yaml";
import type { Reporter } from "./reporter.js";
import { refuseSyntax } from "./syntax-errors.js";
import { DEEPEST_NESTING, type Value } from "./value.js";
import { toValue } from "./yaml-value.js";

interface Parsed {
  text: string;
  events: Event[];
}

const JSON_STRING_OR_FILLER = /("[^"\\\n]*(?:\\.[^"\\\n]*)*"?)|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|\t/g;
const CLOSING_BRACKET = /^ *[\]}]/gm;

function isJson(text: string): boolean {
  try {
    JSON.parse(text.replace(/,(?=\s*[\]}])/g, ""));
    return true;
  } catch {
    return false;
  }
}

/** JSON is YAML once its comments are gone. The comments become spaces, so that every line keeps its number. */
function blankJsonComments(text: string, file: string): string {
  const isNamedJson = /\.json[c5]?$/i.test(file);
  if (!isNamedJson && !/^\s*[{/]/.test(text)) return text;
  const blanked = text.replace(
    JSON_STRING_OR_FILLER,
    (found, string) => string ?? found.replace(/[^\n]/g, " "),
  );
  return (isNamedJson && /^\s*[{[]/.test(blanked)) || isJson(blanked) ? blanked : text;
}

function parse(text: string): Parsed {
  return { text, events: parseEvents(text, { maxDepth: DEEPEST_NESTING }) };
}

/**
 * People put a list's closing bracket right below its key, where strict YAML wants one more space.
 * Only a parse can tell such a bracket from a bracket in a script.
 * So a trial parse indents all of them, and the real parse indents only the brackets outside scripts.
 */
function parseWithBracketsMoved(text: string): Parsed {
  const scripts = parse(text.replace(CLOSING_BRACKET, " $&")).events.flatMap((event) => {
    if (event.type !== EVENT_ID.SCALAR) return [];
    return event.style === SCALAR_STYLE.LITERAL_BLOCK || event.style === SCALAR_STYLE.FOLDED_BLOCK
      ? [event]
      : [];
  });
  let moved = 0;
  let next = 0;
  return parse(
    text.replace(CLOSING_BRACKET, (bracket, offset: number) => {
      const trialOffset = offset + moved++;
      while ((scripts[next]?.valueEnd ?? Infinity) <= trialOffset) next++;
      return (scripts[next]?.valueStart ?? Infinity) <= trialOffset ? bracket : ` ${bracket}`;
    }),
  );
}

function parseKindly(text: string): Parsed {
  try {
    return parse(text);
  } catch (error) {
    const isAtBracket =
      error instanceof YAMLException && /[\]}]/.test(text.charAt(error.mark?.position ?? -1));
    if (isAtBracket) return parseWithBracketsMoved(text);
    throw error;
  }
}

/** Reads YAML, or JSON with comments and trailing commas. Stops where that cannot be done. */
export function parseText(source: string, file: string, problems: Reporter): Value {
  // Unseen spaces at a line's end would break a script's `\` and its here-documents.
  const text = blankJsonComments(source, file).replace(/(?<![ \t])[ \t]+(?=\n|$)/g, "");
  let parsed: Parsed;
  try {
    parsed = parseKindly(text);
  } catch (error) {
    if (error instanceof YAMLException) refuseSyntax(error, text, problems);
    throw error;
  }
  return toValue(parsed.events, parsed.text, problems);
}

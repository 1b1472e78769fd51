import {
  Composer,
  type CST,
  type Document,
  isScalar,
  Lexer,
  LineCounter,
  Parser,
  type YAMLError,
} from "yaml";
import { LIMITS } from "../core/limits.js";
import type { Problems } from "./problems.js";
import { refuseTaskCount } from "./tasks.js";
import { lineAt } from "./text.js";
import { DEEPEST_NESTING, refuseNesting, type Value } from "./value.js";
import { type LineOf, toValue } from "./yaml-value.js";

const QUOTE_IT = 'Put the value in quotes, or write it on the lines below a "|".';
const LINE_UP =
  "Line it up with the keys beside it, and write each as key: value, with a space after the colon.";

const EXPLANATIONS: Partial<Record<YAMLError["code"], readonly [message: string, remedy: string]>> = {
  TAB_AS_INDENT: ["This line is indented with a tab, which has no fixed width.", "Indent with spaces."],
  BLOCK_AS_IMPLICIT_KEY: [
    'This value holds ": ", or the next line is indented too far, so YAML sees a key inside it.',
    `${QUOTE_IT} Or line the next line up with this one.`,
  ],
  MULTILINE_IMPLICIT_KEY: ["This line is not key: value, or it is indented wrongly.", LINE_UP],
  BAD_DQ_ESCAPE: [
    "In double quotes, a backslash starts an escape.",
    "Use single quotes, or double the backslash.",
  ],
};

const JSON_STRING_OR_FILLER = /("[^"\\\n]*(?:\\.[^"\\\n]*)*"?)|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|\t/g;

function isJson(text: string): boolean {
  try {
    JSON.parse(text.replace(/,(?=\s*[\]}])/g, ""));
    return true;
  } catch {
    return false;
  }
}

/** JSON is YAML once its comments are gone. They become spaces, so that every line keeps its number. */
function blankJsonComments(text: string, file: string): string {
  const isNamedJson = /\.json[c5]?$/i.test(file);
  if (!isNamedJson && !/^\s*[{/]/.test(text)) return text;
  const blanked = text.replace(
    JSON_STRING_OR_FILLER,
    (found, string) => string ?? found.replace(/[^\n]/g, " "),
  );
  return (isNamedJson && /^\s*[{[]/.test(blanked)) || isJson(blanked) ? blanked : text;
}

/** Stops a hopeless file while it is being parsed: all of it would take many seconds and gigabytes. */
function checkOpenCollections(stack: readonly CST.Token[], lineOf: LineOf, problems: Problems): void {
  const innermost = stack.at(-1);
  if (innermost && stack.length > DEEPEST_NESTING) refuseNesting(lineOf(innermost.offset), problems);
  for (const [depth, token] of stack.entries()) {
    // The last item may hold only a comma or a comment.
    if (!("items" in token) || token.items.length <= LIMITS.tasks + 1) continue;
    const parent = stack[depth - 1];
    const key = parent && "items" in parent ? parent.items.at(-1)?.key : undefined;
    if (key && "source" in key && /tasks/i.test(key.source)) refuseTaskCount(lineOf(key.offset), problems);
    const message = `This list or mapping is over the limit of ${LIMITS.tasks.toLocaleString("en-US")} entries.`;
    problems.stop(lineOf(token.offset), message, "Move the data to a file of its own.", "too_large");
  }
}

function* tokensOf(text: string, parser: Parser, check: () => void): Generator<CST.Token> {
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (++count % DEEPEST_NESTING === 0) check();
  }
  yield* parser.end();
}

function explain(error: YAMLError): readonly [string, string] {
  const isAboutKeys = /same column|implicit map key/i.test(error.message);
  const isUnclosed = /closing|end with|missing ,/i.test(error.message);
  const remedy = isUnclosed ? "Close each quote and bracket, and put commas between items." : QUOTE_IT;
  return (
    EXPLANATIONS[error.code] ?? [
      `This is not valid YAML or JSON: ${error.message}.`,
      isAboutKeys ? LINE_UP : remedy,
    ]
  );
}

function reportErrors(errors: readonly YAMLError[], text: string, lineOf: LineOf, problems: Problems): void {
  // One slip makes the parser misread what follows, so only its cause is worth telling.
  const tabs = errors.filter((error) => error.code === "TAB_AS_INDENT");
  const first = errors.reduce((a, b) => (b.pos[0] < a.pos[0] ? b : a));
  const ownCause = errors.filter((error) => error === first || error.code === "BAD_DQ_ESCAPE");
  for (const error of tabs.length > 0 ? tabs : ownCause) {
    problems.add(lineOf(Math.min(error.pos[0], text.trimEnd().length)), ...explain(error));
  }
}

function isBlank({ contents, errors }: Document.Parsed): boolean {
  return errors.length === 0 && (contents === null || (isScalar(contents) && contents.value === null));
}

/** Reads YAML, or JSON with comments and trailing commas. Throws a `TeamError` where that cannot be done. */
export function parseText(source: string, file: string, problems: Problems): Value {
  // Unseen spaces at a line's end would break a script's `\` and its here-documents.
  const text = blankJsonComments(source, file).replace(/(?<![ \t])[ \t]+(?=\n|$)/g, "");
  const lines = new LineCounter();
  lines.addNewLine(0);
  const lineOf: LineOf = (offset) => lines.linePos(offset).line;
  const parser = new Parser(lines.addNewLine);
  const tokens = tokensOf(text, parser, () => checkOpenCollections(parser.stack, lineOf, problems));
  // The package's own check for duplicate keys is quadratic, so `toValue` does it.
  const composer = new Composer({ uniqueKeys: false, schema: "core", merge: false });
  const [document, second] = [...composer.compose(tokens, true, text.length)].filter((one) => !isBlank(one));
  if (document === undefined) return { kind: "scalar", line: 1, data: null, text: "" };

  if (document.errors.length > 0) {
    const oddSpace = text.search(/^ *[\u00a0\u2000-\u200a\u3000]/m);
    if (oddSpace !== -1) {
      const message =
        "This line is indented with a no-break or wide space, as in text copied from a web page.";
      problems.stop(lineAt(text, oddSpace), message, "Indent with ordinary spaces.");
    }
    reportErrors(document.errors, text, lineOf, problems);
    problems.throwIfAny();
  }
  if (second) {
    const message = "A second YAML document starts here, and the file may hold only one.";
    problems.add(
      lineOf(second.range[0]),
      message,
      'Remove the "---", or move the rest to a file of its own.',
    );
  }
  return toValue(document.contents, lineOf, problems);
}

import { PanewardError } from "../../core/errors.js";
import type { Reporter } from "./reporter.js";
import { parseText } from "./syntax.js";
import { EncodingError, readTextFile } from "./text.js";
import type { Value } from "./value.js";

/** A YAML or JSON file's contents. The reporter stops the reading where the file cannot be read or parsed. */
export function readDocument(path: string, problems: Reporter): Value {
  let text: string;
  try {
    text = readTextFile(path, problems.kind.mostBytes);
  } catch (error) {
    if (!(error instanceof PanewardError)) throw error;
    problems.stop(
      error instanceof EncodingError ? error.line : null,
      error.message,
      error.remedy,
      error.code,
    );
  }
  return parseText(text, path, problems);
}

import { PanewardError } from "../core/errors.js";
import { LIMITS } from "../core/limits.js";
import type { Problems } from "./problems.js";
import { parseText } from "./syntax.js";
import { EncodingError, readTextFile } from "./text.js";
import type { Value } from "./value.js";

/** A YAML or JSON file's contents. Throws a `TeamError` where the file cannot be read or parsed. */
export function readDocument(path: string, problems: Problems): Value {
  let text: string;
  try {
    text = readTextFile(path, LIMITS.teamFileBytes);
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

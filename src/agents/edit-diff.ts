import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { structuredPatch } from "diff";
import { harmlessLine } from "../core/plain-text.js";
import { editIn, type Replacement } from "./edit-call.js";
import { withinFolder } from "./tool-call.js";

const LARGEST_FILE_BYTES = 1024 * 1024;
/** Finding the shortest diff of two long, unlike texts takes minutes. */
const MOST_CHANGED_LINES = 1000;

/** A file's text. Null if the file is missing, binary or too large. */
function textOf(path: string): string | null {
  try {
    const stats = statSync(path);
    const text = stats.isFile() && stats.size <= LARGEST_FILE_BYTES ? readFileSync(path, "utf8") : null;
    return text?.includes("\0") ? null : text;
  } catch {
    return null;
  }
}

function marked(mark: "+" | "-", text: string): string[] {
  return text === ""
    ? []
    : text
        .replace(/\n$/, "")
        .split("\n")
        .map((line) => mark + line);
}

/** With a `heading`, the texts are parts of a file, whose line numbers are unknown. */
function hunks(before: string, after: string, heading?: string): string[] {
  const options = { context: 3, maxEditLength: MOST_CHANGED_LINES };
  const patch = structuredPatch("", "", before, after, "", "", options);
  if (!patch) return [`@@ ${heading ?? "the whole file"} @@`, ...marked("-", before), ...marked("+", after)];
  return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ ${heading ?? `-${oldStart},${oldLines} +${newStart},${newLines}`} @@`,
    ...lines,
  ]);
}

/**
 * Applies the replacements. Null unless it is certain where each one goes, since agents handle unclear cases
 * differently.
 */
function replaced(original: string, replacements: Replacement[]): string | null {
  let text = original;
  for (const { before, after, everywhere } of replacements) {
    const parts = text.split(before);
    const isCertain = parts.length === original.split(before).length && (everywhere || parts.length === 2);
    if (before === "" || parts.length < 2 || !isCertain) return null;
    text = parts.join(after);
  }
  return text;
}

function changesIn(present: string | null, replacements: Replacement[]): string[] {
  const result = present === null ? null : replaced(present, replacements);
  if (present !== null && result !== null) return hunks(present, result);
  return replacements.flatMap(({ before, after, everywhere }) =>
    hunks(`${before}\n`, `${after}\n`, everywhere ? "wherever it occurs" : "where it occurs"),
  );
}

/**
 * A held tool call as a diff, with paths relative to the agent's folder. Null if it is no edit of a known form.
 * With `readsFile`, the diff is against the file as it is, and otherwise it is made from the call alone.
 */
export function editDiff(callInput: string, cwd: string, readsFile: boolean): string | null {
  const edit = editIn(callInput);
  if (!edit) return null;
  if (edit.is === "patch")
    return edit.text
      .replace(/^(\*\*\* [\w ]+: )(.+)$/gm, (_, label, file) => label + withinFolder(file, cwd))
      .trimEnd();
  const present = readsFile ? textOf(resolve(cwd, edit.file)) : null;
  const changes =
    edit.is === "replacements"
      ? changesIn(present, edit.replacements)
      : present === null
        ? ["@@ the whole file @@", ...marked("+", edit.content)]
        : hunks(present, edit.content);
  const name = harmlessLine(withinFolder(edit.file, cwd));
  return [`--- ${name}`, `+++ ${name}`, ...(changes.length > 0 ? changes : ["@@ no change @@"])].join("\n");
}

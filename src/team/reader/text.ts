import { isUtf8 } from "node:buffer";
import { codeOf, messageOf, PanewardError, usageError } from "../../core/errors.js";
import { formatBytes } from "../../core/limits.js";
import { quoteWord } from "../../core/quote.js";
import { type ReadOptions, readBytes } from "./bytes.js";

/** A file's bytes are not text in an encoding that can be told for certain. */
export class EncodingError extends PanewardError {
  readonly line: number;

  constructor(line: number, message: string, remedy: string) {
    super("bad_encoding", { message, remedy, kind: "usage" });
    this.line = line;
  }
}

function unreadable(path: string, error: unknown): PanewardError {
  switch (codeOf(error)) {
    case "ENOENT":
    case "ENOTDIR":
      return usageError("file_missing", `There is no file ${path}.`, "Correct the path, or create the file.");
    case "EISDIR":
      return usageError("file_unreadable", `${path} is a folder, not a file.`, "Name a file in it.");
    case "EACCES":
      return usageError("file_unreadable", `You may not read ${path}.`, `chmod u+r ${quoteWord(path)}`);
    default:
      return usageError("file_unreadable", `Cannot read ${path}: ${messageOf(error)}.`, "Check the path.");
  }
}

/** Without a byte-order mark, UTF-16 is recognised by the zero byte in each of the first two characters. */
function encodingOf(bytes: Buffer): "utf-8" | "utf-16le" | "utf-16be" {
  const [a, b, c, d] = bytes;
  if (bytes.length % 2 === 1) return "utf-8";
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return "utf-16le";
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return "utf-16be";
  return "utf-8";
}

function decode(bytes: Buffer, path: string): string {
  const encoding = encodingOf(bytes);
  const text = new TextDecoder(encoding).decode(bytes);
  if (encoding !== "utf-8" || isUtf8(bytes) || text.includes("\0")) return text;
  const line = lineAt(text, text.indexOf("\ufffd"));
  throw new EncodingError(
    line,
    `Line ${line} of ${path} is not UTF-8, and older encodings cannot be told apart.`,
    `Save it as UTF-8. From Western European Windows: iconv -f WINDOWS-1252 -t UTF-8 ${quoteWord(path)}`,
  );
}

/** The line, counted from 1, that holds the character at `offset`. */
function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at !== -1 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

/**
 * A text file as people save it: UTF-8 or UTF-16, with or without a byte-order mark, and with any line ends.
 * Throws a usage error: `file_missing`, `file_unreadable`, `too_large` or `bad_encoding`.
 */
export function readTextFile(path: string, limitBytes: number, options: ReadOptions = {}): string {
  let bytes: Buffer | null;
  try {
    bytes = readBytes(path, limitBytes, options);
  } catch (error) {
    throw error instanceof PanewardError ? error : unreadable(path, error);
  }
  if (bytes === null) {
    const message = `${path} is over the limit of ${formatBytes(limitBytes)}.`;
    throw usageError("too_large", message, "Move the long parts to other files, and refer to them by path.");
  }
  const decoded = decode(bytes, path).replace(/^\ufeff+/, "");
  // In a file that has line feeds, a lone carriage return is content, such as a pasted progress bar.
  const text = decoded.replace(decoded.includes("\n") ? /\r\r?\n/g : /\r/g, "\n");
  if (!text.includes("\0")) return text;
  const line = lineAt(text, text.indexOf("\0"));
  throw new EncodingError(
    line,
    `Line ${line} of ${path} holds a NUL byte, so it is not UTF-8 or UTF-16 text.`,
    "Save it as plain text in UTF-8.",
  );
}

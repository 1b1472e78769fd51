import type { Shell } from "./scripts.js";

/** A command line that stops at the cursor. */
export interface Line {
  /** The finished words after the program's name, without their quoting. */
  words: string[];
  current: string;
  openQuote: string | null;
  /**
   * How many characters of `current` bash leaves in place. To bash, a new word starts after ":", "=" or an open quote.
   */
  settled: number;
}

export interface Candidate {
  word: string;
  help: string;
}

export function parseLine(text: string): Line {
  const words: string[] = [];
  let word: string | null = null;
  let openQuote: string | null = null;
  let [afterBreak, afterQuote] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    const soFar: string = word ?? "";
    if (char === openQuote) openQuote = null;
    else if (char === "\\" && openQuote !== "'") word = soFar + text.charAt(++at);
    else if (openQuote) word = soFar + char;
    else if (char === "'" || char === '"') [word, openQuote, afterQuote] = [soFar, char, soFar.length];
    else if (/\s/.test(char)) {
      if (word !== null) words.push(word);
      [word, afterBreak] = [null, 0];
    } else {
      word = soFar + char;
      if (char === ":" || char === "=") afterBreak = word.length;
    }
  }
  return {
    words: words.slice(1),
    current: word ?? "",
    openQuote,
    settled: openQuote ? afterQuote : afterBreak,
  };
}

/** bash inserts a candidate as it is, so a task's id has to be quoted here. zsh and fish do their own quoting. */
function forBash(word: string, { openQuote, settled }: Line): string {
  const rest = word.slice(settled);
  if (openQuote === "'") return rest.replaceAll("'", "'\\''");
  return rest.replace(openQuote ? /["$`\\]/g : /[^\w@%+=:,./\u0080-\uffff-]/g, "\\$&");
}

export function formatCandidate(shell: Shell, { word, help }: Candidate, line: Line): string {
  if (shell === "bash") return forBash(word, line);
  if (shell === "fish") return `${word}\t${help}`;
  return word.replace(/[\\:]/g, "\\$&") + (help && `:${help}`);
}

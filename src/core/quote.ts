/** One word of a POSIX shell command that stands for exactly `text`. */
export function quoteWord(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

export function quoteCommand(argv: readonly string[]): string {
  return argv.map(quoteWord).join(" ");
}

export interface RunAddress {
  /** The run's folder. The path ends in `runs/` and the run's id. */
  runDir: string;
  runId: string;
}

/** A paneward command about one run, ready to paste. A state folder not named `.paneward` needs `--state-dir`. */
export function commandFor({ runId, runDir }: RunAddress, ...words: string[]): string {
  const stateDir = runDir.replace(/\/runs\/[^/]+$/, "");
  const place = /(^|\/)\.paneward$/.test(stateDir) ? [] : ["--state-dir", stateDir];
  return quoteCommand(["paneward", ...words, "--run", runId, ...place]);
}

/** Wraps untrusted text in a Markdown fence that the text cannot close. */
export function fence(text: string): string {
  let longest = 2;
  for (const [run] of text.matchAll(/`{3,}/g)) longest = Math.max(longest, run.length);
  const bar = "`".repeat(longest + 1);
  return `${bar}text\n${text}${text.endsWith("\n") ? "" : "\n"}${bar}`;
}

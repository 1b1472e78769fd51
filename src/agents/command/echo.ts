const linesOf = (text: string): string =>
  `\n${text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean)
    .join("\n")}\n`;

/**
 * An agent's output without its copy of the prompt, which may speak of any error, and quotes the last one in a
 * resume note. Only the whole prompt counts, since a line of it may also be a fresh error.
 */
export function withoutEcho(output: string, prompt: string): string {
  return linesOf(output).replace(linesOf(prompt), "\n");
}

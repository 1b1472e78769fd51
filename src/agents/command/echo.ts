const linesOf = (text: string): string =>
  `\n${text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean)
    .join("\n")}\n`;

/**
 * An agent's output without its echo of the prompt. A prompt may mention any error, and a resume note quotes the last
 * error. Only a copy of the whole prompt is removed, since a single matching line may be a fresh error.
 */
export function withoutEcho(output: string, prompt: string): string {
  return linesOf(output).replace(linesOf(prompt), "\n");
}

import type { TeamWarning } from "../../team/warnings.js";

/** Shows the first `most` warnings, and only counts the rest. */
export function warningLines(warnings: TeamWarning[], most = Infinity): string[] {
  const lines = warnings.slice(0, most).map(({ message, remedy }) => `Warning: ${message}\n  Fix: ${remedy}`);
  const more = warnings.length - lines.length;
  return more > 0 ? [...lines, `… and ${more} more, which paneward validate lists.`] : lines;
}

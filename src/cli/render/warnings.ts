import type { TeamWarning } from "../../team/warnings.js";

/** Past `most` warnings, the rest are only counted. */
export function warningLines(warnings: TeamWarning[], most = Infinity): string[] {
  const lines = warnings.slice(0, most).map(({ message, remedy }) => `Warning: ${message}\n  Fix: ${remedy}`);
  const more = warnings.length - lines.length;
  return more > 0 ? [...lines, `… and ${more} more, which paneward validate lists.`] : lines;
}

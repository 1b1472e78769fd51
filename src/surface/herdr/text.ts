import { harmlessLine } from "../../core/plain-text.js";
import type { PaneLabel } from "../provider.js";

const MAX_CHARS = 200;

export const TAB_PREFIX = "paneward ";

/** herdr stores a label as it is given, escape codes and newlines included. */
export function plain(text: string): string {
  // Its JSON parser refuses half of a surrogate pair.
  return [
    ...harmlessLine(text)
      .replace(/\p{Cs}/gu, "\ufffd")
      .trim(),
  ]
    .slice(0, MAX_CHARS)
    .join("");
}

export function tabLabel(runId: string): string {
  return plain(TAB_PREFIX + runId);
}

export function paneTitle({ task, status }: PaneLabel): string {
  return `${plain(task)}: ${plain(status)}`;
}

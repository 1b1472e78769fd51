import type { PaneLabel } from "../provider.js";

const MAX_CHARS = 200;

export const TAB_PREFIX = "paneward ";

/** herdr stores a label as it is given, escape codes and newlines included. */
export function plain(text: string): string {
  return [...text.replace(/[\p{Cc}\p{Cs}\u2028\u2029]+/gu, " ").trim()].slice(0, MAX_CHARS).join("");
}

export function tabLabel(runId: string): string {
  return plain(TAB_PREFIX + runId);
}

export function paneTitle({ task, status }: PaneLabel): string {
  return `${plain(task)}: ${plain(status)}`;
}

import { harmlessLine } from "../../core/plain-text.js";
import type { PaneLabel } from "../provider.js";

const MAX_CHARS = 200;

/** Makes text safe for a label. herdr stores a label as it is given, escape codes and newlines included. */
export function plain(text: string): string {
  // herdr's JSON parser refuses half of a surrogate pair.
  return [
    ...harmlessLine(text)
      .replace(/\p{Cs}/gu, "\ufffd")
      .trim(),
  ]
    .slice(0, MAX_CHARS)
    .join("");
}

export function tabLabel(runId: string): string {
  return plain(`paneward ${runId}`);
}

/** For a tab that one pane has to itself. */
export function ownTabLabel(runId: string, task: string): string {
  return `${plain(task)} (${tabLabel(runId)})`;
}

/** The run that either kind of tab label names. */
export function runIdIn(label: string): string | null {
  return (/^paneward ([\w.-]+)$/.exec(label) ?? / \(paneward ([\w.-]+)\)$/.exec(label))?.[1] ?? null;
}

export function paneTitle({ task, status }: PaneLabel): string {
  return `${plain(task)}: ${plain(status)}`;
}

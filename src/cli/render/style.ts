import type { RunStatusName, TaskStatusName } from "../../core/report/types.js";
import type { Environment } from "../../core/team.js";

const CODES = {
  bold: "1",
  dim: "2",
  red: "31",
  green: "32",
  yellow: "33",
  cyan: "36",
} as const;

export type Tone = keyof typeof CODES;
export type Paint = (tone: Tone, text: string) => string;

export function painterFor(stream: { isTTY?: boolean }, env: Environment): Paint {
  const coloured = stream.isTTY && !env.NO_COLOR && env.TERM !== "dumb";
  return (tone, text) => (coloured && text ? `\x1b[${CODES[tone]}m${text}\x1b[0m` : text);
}

export const LOOKS: Record<TaskStatusName | RunStatusName, { mark: string; tone: Tone }> = {
  queued: { mark: "·", tone: "dim" },
  running: { mark: "▸", tone: "cyan" },
  waiting: { mark: "…", tone: "yellow" },
  succeeded: { mark: "✓", tone: "green" },
  failed: { mark: "✗", tone: "red" },
  cancelled: { mark: "⊘", tone: "dim" },
  skipped: { mark: "-", tone: "dim" },
  needs_attention: { mark: "!", tone: "yellow" },
  interrupted: { mark: "!", tone: "yellow" },
};

export function statusWords(status: string): string {
  return status.replaceAll("_", " ");
}

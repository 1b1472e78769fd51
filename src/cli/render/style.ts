import { styleText } from "node:util";
import type { RunStatusName, TaskStatusName } from "../../core/report/types.js";
import type { Environment } from "../../core/team.js";

export type Tone = "bold" | "dim" | "red" | "green" | "yellow" | "cyan" | "magenta" | "blue";
export type Paint = (tone: Tone, text: string) => string;

export function takesColour(stream: { isTTY?: boolean }, env: Environment): boolean {
  return Boolean(stream.isTTY) && !env.NO_COLOR && env.TERM !== "dumb";
}

export function painterFor(stream: { isTTY?: boolean }, env: Environment): Paint {
  const coloured = takesColour(stream, env);
  // Left to itself, styleText would judge by stdout and by the environment of this process, whatever the stream.
  return (tone, text) => (coloured && text ? styleText(tone, text, { validateStream: false }) : text);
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

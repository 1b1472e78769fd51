import { harmlessLine } from "../../core/plain-text.js";
import type { Paint, Tone } from "../render/style.js";
import type { Part } from "./task-output.js";
import { defuse, END_GROUP, startGroup } from "./workflow-commands.js";

export interface Outlet {
  paint: Paint;
  onActions: boolean;
  /** Settles once the reader has taken the text, or has gone. */
  write(text: string): Promise<void>;
}

const PREFIX_TONES: Tone[] = ["cyan", "magenta", "blue", "yellow", "green"];

export async function printLines({ write, onActions }: Outlet, lines: string[], prefix = ""): Promise<void> {
  if (lines.length === 0) return;
  const text = `${prefix}${lines.join(`\n${prefix}`)}\n`;
  await write(onActions ? defuse(text) : text);
}

export function prefixFor({ paint }: Outlet, taskId: string, ordinal: number): string {
  return `${paint(PREFIX_TONES[ordinal % PREFIX_TONES.length] ?? "cyan", `[${harmlessLine(taskId)}]`)} `;
}

/** Prints a task's logs in one piece. A task that has printed nothing gets no group. */
export async function printGroup(outlet: Outlet, title: string, parts: Part[]): Promise<void> {
  const { write, paint, onActions } = outlet;
  let shown: Part | undefined;
  for (const part of parts) {
    for (const lines of part.rest()) {
      if (lines.length === 0) continue;
      if (!shown) await write(onActions ? startGroup(title) : `${paint("bold", `── ${title} ──`)}\n`);
      const needsHeading = shown !== part && (shown || part.title !== "attempt 1");
      await printLines(outlet, needsHeading ? [paint("dim", `[paneward: ${part.title}]`), ...lines] : lines);
      shown = part;
    }
  }
  if (shown && onActions) await write(END_GROUP);
}

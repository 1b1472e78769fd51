// When a hook refuses a prompt, Codex's record shows only a turn with nothing in it.

import { join } from "node:path";
import { withoutSequences } from "../../core/plain-text.js";
import { writeWhole } from "../../os/files.js";
import { excerpt } from "../excerpt.js";
import { readEnd } from "../files.js";
import type { AgentAttempt } from "../host.js";
import { endOfOutput } from "../output.js";

export const PROMPT_REFUSED = "A UserPromptSubmit hook refused the prompt.";

const READ_BYTES = 64 * 1024;
const QUOTED_CHARACTERS = 300;

/** The UI places each word with the cursor, and resets its colours at the end of what it has drawn. */
const CURSOR_MOVE = /\x1b\[\d+;\d+H/g;
const HOOK_WORDS = /(?:Blocked by hook|Hook stopped)\s*└(.*?)\x1b\[0m/gs;

const hooksFile = (attemptDir: string): string => join(attemptDir, "codex-prompt-hooks.txt");

/**
 * Stores the list of the user's own prompt hooks, so that any runner can explain a refusal. Only a probe can list them.
 */
export function keepPromptHooks({ attemptDir }: AgentAttempt, hooks: string[]): void {
  if (hooks.length > 0) writeWhole(hooksFile(attemptDir), hooks.join(", "));
}

export function explainRefusal(reason: string, { attemptDir, interactive, logFile }: AgentAttempt): string {
  if (reason !== PROMPT_REFUSED) return reason;
  const screen = interactive ? endOfOutput(logFile, READ_BYTES).text.replace(CURSOR_MOVE, " ") : "";
  const words = [...screen.matchAll(HOOK_WORDS)].at(-1)?.[1];
  if (words) return `${reason} It says: ${excerpt(withoutSequences(words), QUOTED_CHARACTERS)}`;
  const hooks = readEnd(hooksFile(attemptDir), READ_BYTES);
  return `${reason} Codex shows the hook's words only in its UI.${hooks && ` Its prompt hooks: ${hooks}`}`;
}

// The protocol gives no access to an agent's own records, so the client keeps one: a file for each conversation.

import type { ApiError } from "../classify.js";
import type { ModelCall } from "../prices/model-call.js";
import { INTERRUPTED, type Shown, showCall, showOutput, showPrompt } from "../shown.js";

/** Takes the entries of an attempt that has no conversation yet. */
export const START_RECORD = "acp-start.jsonl";

export type Entry =
  | { type: "opened"; cwd: string; isLoadable: boolean }
  /** The agent has refused to load the conversation. */
  | { type: "gone" }
  /** The conversation was handed to the agent's own UI. */
  | { type: "handed" }
  /** `isLater` is set on all but an attempt's first. */
  | { type: "prompt"; text: string; isLater?: true }
  /** The model has begun to answer the last prompt. */
  | { type: "heard" }
  | { type: "text"; text: string }
  | { type: "call"; tool: string; input: unknown }
  /** `of` is the summary of a call that may have changed something. */
  | { type: "output"; text: string; of?: string }
  | { type: "usage"; call: ModelCall }
  /** What the agent says that the whole conversation has cost. */
  | { type: "cost"; totalUsd: number }
  | { type: "answer"; text: string }
  /** paneward has nothing to add to the last answer. */
  | { type: "rest" }
  | { type: "halt"; text: string }
  | { type: "error"; error: ApiError }
  | { type: "interrupted" }
  | { type: "notice"; text: string };

export function showEntry(line: unknown): Shown[] {
  const entry = line as Entry;
  switch (entry.type) {
    case "prompt":
      return [showPrompt(entry.text)];
    case "text":
      return [entry.text.trim()];
    case "call":
      return [showCall(entry.tool, entry.input)];
    case "output":
      return [showOutput(entry.text)];
    case "error":
      return [`Error: ${entry.error.message}`];
    case "interrupted":
      return [INTERRUPTED];
    case "halt":
    case "notice":
      return [`[${entry.text}]`];
    default:
      return [];
  }
}

import { tailEntries } from "../../journal/tail.js";
import type { Reading, UsageMeter } from "../adapter.js";
import { timeAt } from "../json.js";
import type { ModelCall } from "../prices/model-call.js";
import type { Entry } from "./entries.js";
import { type EndedCall, withEnded } from "./reminder.js";

export function acpReader(reading: Reading): (line: unknown) => void {
  return (line) => {
    const entry = line as Entry;
    if (entry.type === "prompt")
      Object.assign(reading, { finalText: null, error: null, halted: null, rest: null, gaveUp: false });
    else if (entry.type === "heard") reading.replied = true;
    else if (entry.type === "answer") [reading.finalText, reading.lastReply] = [entry.text, entry.text];
    else if (entry.type === "rest") reading.rest = { atMs: timeAt(entry, "timestamp"), isCertain: true };
    else if (entry.type === "halt") reading.halted = entry.text;
    else if (entry.type === "error") Object.assign(reading, { error: entry.error, gaveUp: true });
  };
}

export function acpMeter(): UsageMeter {
  const calls: ModelCall[] = [];
  let earlierUsd = 0;
  let totalUsd: number | null = null;
  return {
    readEarlier(line) {
      const entry = line as Entry;
      if (entry.type === "cost") earlierUsd = entry.totalUsd;
    },
    read(line) {
      const entry = line as Entry;
      if (entry.type === "usage") calls.push(entry.call);
      else if (entry.type === "cost") totalUsd = entry.totalUsd;
    },
    calls: () => calls,
    // An agent whose total has fallen counts from its own start.
    costUsd: () => (totalUsd === null || totalUsd < earlierUsd ? totalUsd : totalUsd - earlierUsd),
  };
}

/** What a conversation's record says of it as a whole. */
export interface History {
  cwd: string | null;
  /** Whether the agent has saved something that it can load. */
  isSaved: boolean;
  /** Whether paneward has seen its model answer. */
  isHeard: boolean;
  /** The messages at its end, past an attempt's first prompt, that the model never began to answer. */
  unheard: string[];
  prompts: string[];
  /** The last calls of the last turn that the model began, unless it finished that turn. */
  ended: EndedCall[];
}

export function historyOf(recordFile: string): History {
  const history: History = { cwd: null, isSaved: false, isHeard: false, unheard: [], prompts: [], ended: [] };
  let isLoadable = false;
  tailEntries(recordFile, 0, (line) => {
    const entry = line as Entry;
    if (entry.type === "opened") [history.cwd, isLoadable] = [entry.cwd, entry.isLoadable];
    else if (entry.type === "heard")
      Object.assign(history, { isSaved: isLoadable, isHeard: true, unheard: [], ended: [] });
    else if (entry.type === "output" && entry.of)
      history.ended = withEnded(history.ended, entry.of, entry.text);
    else if (entry.type === "answer") history.ended = [];
    else if (entry.type === "handed") history.isSaved = isLoadable;
    else if (entry.type === "gone") history.isSaved = false;
    else if (entry.type === "prompt") {
      history.prompts.push(entry.text);
      if (entry.isLater) history.unheard.push(entry.text);
    }
  })();
  return history;
}

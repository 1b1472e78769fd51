import { AGENTS } from "./agents.mjs";
import { COMMANDS } from "./commands.mjs";
import { LANDING } from "./landing.mjs";
import { MIXED } from "./mixed.mjs";

/**
 * The kinds of round.
 *
 * - `makeTeam` gives the `team`, and the `work` that is expected of each task, for its judge.
 * - `faults` are drawn by weight, `mostFaults` in a round.
 * - `pace`: a fault waits for up to `mostEntries` new lines in the ledger, but for no more than `longestMs`.
 * - `excuses` are the error codes that these faults may rightly end a task with. The operator retries such a task.
 * - `inspect` looks for harm while the faults fall, and `audit` at the end, beyond what the judges see.
 * - `missing` says why this machine cannot play the round, if it cannot.
 */
export const KINDS = { commands: COMMANDS, mixed: MIXED, landing: LANDING, agents: AGENTS };

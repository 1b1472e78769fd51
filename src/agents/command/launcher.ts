import { join } from "node:path";
import { sha256 } from "../../core/digest.js";
import { writeWhole } from "../../os/files.js";
import { type Invocation, type Launcher, roleOf, userArgs } from "../adapter.js";
import type { AgentAttempt, AgentSession } from "../host.js";
import type { Plan } from "../plan.js";
import { fillCommand, mentions } from "./placeholders.js";

/** Makes a session whose id is shaped like a UUID, which most programs ask for. */
function newSession(attempt: AgentAttempt): AgentSession | null {
  const { command, resume } = attempt.definition;
  if (resume === null && !mentions([command ?? [], userArgs(attempt)].flat(), "sessionId")) return null;
  // A program with a `resume` command refuses to start afresh under an id that it knows, so each attempt gets a new id.
  const owner = resume === null ? attempt.taskDir : attempt.attemptDir;
  const hex = sha256(`${owner}\0${attempt.name}`);
  return {
    sessionId: hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5"),
    recordFile: null,
  };
}

function invoke(attempt: AgentAttempt, plan: Plan): Invocation {
  const { definition, work } = attempt;
  const command = (plan.resumed ? definition.resume : definition.command) ?? [];
  const args = userArgs(attempt);
  const filled = fillCommand(command, args, {
    promptFile: plan.promptFile,
    freshPromptFile: plan.resumed
      ? writeWhole(join(attempt.attemptDir, "fresh-prompt.md"), attempt.prompts.fresh)
      : plan.promptFile,
    sessionId: plan.session?.sessionId ?? null,
    model: work.model,
    role: roleOf(attempt),
    maxTurns: work.maxTurns === null ? null : String(work.maxTurns),
  });
  const stdinFile = mentions([command, args].flat(), "promptFile") ? null : plan.promptFile;
  return { ...filled, stdinFile, captureStdout: true };
}

/**
 * Launches any program that is not a built-in agent. We cannot see whether it saved a session, so a session is assumed
 * to be saved whenever the agent has a `resume` command.
 */
export const commandLauncher: Launcher = {
  findSaved: (attempt, session) => (attempt.definition.resume === null ? null : session),
  newSession,
  invoke,
};

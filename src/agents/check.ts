import type { AgentFailure } from "../core/agent-signals.js";
import { withoutSequences } from "../core/plain-text.js";
import { toArgv } from "../core/team.js";
import { findProgram } from "../os/find-program.js";
import { withoutMarkers } from "./caller.js";
import { failure } from "./classify.js";
import type { AgentAttempt } from "./host.js";
import { runBeside, SIDE_DEADLINE_MS } from "./side-process.js";

/**
 * Checks that the agent's program exists. For a shell string only the shell is checked, and a missing program shows
 * later as exit code 127.
 */
export function checkInstalled({ name, definition, env, cwd }: AgentAttempt): AgentFailure | null {
  const [program = ""] = toArgv(definition.command ?? [definition.adapter]);
  if (findProgram(program, cwd, env.PATH)) return null;
  const missing = program.includes("/") ? "is not a program" : "is not on PATH";
  return failure(`The agent ${name} is not installed: ${program} ${missing}.`, "not_installed");
}

export async function runPreflight(attempt: AgentAttempt): Promise<AgentFailure | null> {
  const { preflight } = attempt.definition;
  if (preflight === null) return null;
  const { exitCode, timedOut, output } = await runBeside(
    withoutMarkers(attempt),
    toArgv(preflight),
    (child) => child.stdin.end(),
  );
  if (exitCode === 0) return null;
  const ending = exitCode === null ? "failed" : `exited with code ${exitCode}`;
  const how = timedOut ? `took more than ${SIDE_DEADLINE_MS / 1000} s` : ending;
  const lastLine = withoutSequences(output).trim().split("\n").at(-1);
  return failure(
    `The preflight of ${attempt.name} ${how}${lastLine ? `: ${lastLine}` : "."}`,
    "preflight_failed",
  );
}

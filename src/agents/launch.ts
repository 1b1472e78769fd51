import { join } from "node:path";
import { writeWhole } from "../os/files.js";
import { type Launcher, patienceSeconds } from "./adapter.js";
import { withoutMarkers } from "./caller.js";
import { sizeOf } from "./files.js";
import type { AgentAttempt, AgentLaunch } from "./host.js";
import { ATTEMPT_DIR_VARIABLE, type Plan, readPlan, writePlan } from "./plan.js";

function decide(launcher: Launcher, attempt: AgentAttempt): Plan {
  const { definition, interactive, cwd, paneward, prompts } = attempt;
  const saved = attempt.session && launcher.findSaved(attempt, attempt.session);
  return {
    adapter: definition.adapter,
    interactive,
    cwd,
    paneward,
    patienceSeconds: patienceSeconds(attempt),
    promptFile: writeWhole(join(attempt.attemptDir, "prompt.md"), saved ? prompts.resumed : prompts.fresh),
    silent: attempt.attended === "silent",
    resumed: saved !== null,
    session: saved ?? launcher.newSession(attempt),
    recordOffset: saved?.recordFile ? sizeOf(saved.recordFile) : 0,
    confirmsTurns: true,
    ...(attempt.hasBudget && { hasBudget: true, prices: attempt.prices }),
    screens: attempt.screens,
  };
}

export async function launchAgent(launcher: Launcher, attempt: AgentAttempt): Promise<AgentLaunch> {
  const { attemptDir, interactive } = attempt;
  // An existing plan is kept, since the agent may be running with it. Only `interactive` changes, after a failed pane.
  const plan = { ...(readPlan(attemptDir) ?? decide(launcher, attempt)), interactive };
  writePlan(attemptDir, plan);
  const unmarked = withoutMarkers(attempt);
  const invocation = await launcher.invoke(unmarked, plan);
  const env = { ...unmarked.env, ...invocation.env, [ATTEMPT_DIR_VARIABLE]: attemptDir };
  return { ...invocation, env, promptFile: plan.promptFile, resumed: plan.resumed, session: plan.session };
}

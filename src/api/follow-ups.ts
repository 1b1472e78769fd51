import { usageError } from "../core/errors.js";
import { commandFor } from "../core/quote.js";
import { hasEnded, requireTask } from "../core/select.js";
import type { TaskSpec, Team } from "../core/team.js";
import { findRun } from "../journal/find-run.js";
import { runFolder } from "../journal/state-folder.js";
import { RunStore } from "../journal/store.js";

function withEarlierAgent(team: Team, spec: TaskSpec, stateDir: string): TaskSpec {
  const { followUp, work, id } = spec;
  if (!followUp?.runId) return spec;
  const { runId, taskId } = followUp;
  const refuse = (fault: string): Error =>
    usageError(
      "bad_follow_up",
      `Task ${id} follows ${runId}/${taskId}, ${fault}.`,
      commandFor({ runId, runDir: runFolder(stateDir, runId) }, "status"),
    );
  const { state } = new RunStore(findRun({ cwd: stateDir, env: {}, stateDir, runId }));
  const earlier = state.tasks.has(taskId) ? requireTask(state, taskId) : null;
  if (!earlier) throw refuse("and that run has no such task");
  if (!hasEnded(earlier)) throw refuse("which has not ended");
  const job = earlier.attempts.at(-1)?.job;
  if (work.kind === "job" && !job?.jobId) throw refuse("which left no job");
  if (work.kind === "job" && job?.request?.provider !== work.provider)
    throw refuse(`whose job only ${job?.request?.provider ?? "its own provider"} can continue`);
  if (work.kind === "agent" && job)
    throw refuse("which is a job, so this task must name its provider as job");
  if (work.kind !== "agent") return spec;

  const agent = earlier.attempts.at(-1)?.agent;
  if (!agent?.session) throw refuse("which left no agent's conversation");
  if (!Object.hasOwn(team.agents, agent.name))
    throw refuse(`whose agent "${agent.name}" this team does not define`);
  const tiers = [agent.name, ...work.tiers.filter((name) => name !== agent.name)];
  return { ...spec, work: { ...work, tiers } };
}

/** Checks each follow-up of an earlier run's task, and puts the agent that has the conversation first. */
export function resolveFollowUps(team: Team, stateDir: string): Team {
  return { ...team, tasks: team.tasks.map((spec) => withEarlierAgent(team, spec, stateDir)) };
}

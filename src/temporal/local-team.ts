import { isAbsolute, join, relative } from "node:path";
import { refusal } from "../core/errors.js";
import type { AgentDefinition, Command, Environment, Team } from "../core/team.js";
import { findRun } from "../journal/find-run.js";
import { readSetup } from "../journal/setup.js";
import { buildTeam } from "../team/build.js";
import { worktreeOf } from "../workspace/worktrees.js";
import type { Home, Order } from "./messages.js";

/** The machine that serves, as far as its tasks are concerned. */
export interface Workplace {
  /** The folder that takes the place of the team's folder on this machine. */
  cwd: string;
  stateDir: string;
  env: Environment;
}

function rebased(path: string, from: string, to: string): string {
  const within = relative(from, path);
  return isAbsolute(path) && !/^\.\.(\/|$)/.test(within) ? join(to, within) : path;
}

function rebasedAgent(agent: AgentDefinition, from: string, to: string): AgentDefinition {
  const move = (command: Command | null): Command | null =>
    Array.isArray(command) && command[0] ? command.with(0, rebased(command[0], from, to)) : command;
  return {
    ...agent,
    command: move(agent.command),
    resume: move(agent.resume),
    preflight: move(agent.preflight),
  };
}

/** A follow-up works where its conversation did, with the agents that it had. */
function inheritance({ runId, taskId }: Home, place: Workplace): Pick<Team, "agents"> & { cwd?: string } {
  let runDir: string;
  try {
    runDir = findRun({ ...place, runId });
  } catch {
    throw refusal("parent_gone", `The run ${runId}, which held the session, is gone from this machine.`, "");
  }
  const { agents, tasks } = readSetup(runDir).team;
  return { agents, cwd: worktreeOf(runDir, taskId)?.cwd ?? tasks[0]?.cwd };
}

/** The team of one task that does an order's work on this machine. */
export function localTeam(order: Order, place: Workplace): Team {
  const { taskId, work, baseDir, parent, env, timeoutMs, settings, worktree, results: givenResults } = order;
  const inherited = parent && inheritance(parent, place);
  const { ownCwd, policy } = order;
  const cwd = (ownCwd ? undefined : inherited?.cwd) ?? rebased(order.cwd, baseDir, place.cwd);
  // `buildTeam` checks the id and the folder, and fills in the defaults. The other keys were checked by the sender.
  const team = buildTeam({ tasks: { [taskId]: { run: "true", cwd, worktree } } }, place);
  const agents = Object.entries(order.agents).map(([name, agent]) => [
    name,
    rebasedAgent(agent, baseDir, place.cwd),
  ]);
  const followUp = parent && { runId: parent.runId, taskId: parent.taskId, ...(ownCwd ? { ownCwd } : {}) };
  return {
    ...team,
    recovery: policy?.recovery ?? team.recovery,
    approvals: {
      ...team.approvals,
      ...policy?.rules,
      expireAfterMs: policy?.expireAfterMs ?? team.approvals.expireAfterMs,
    },
    agents: { ...team.agents, ...inherited?.agents, ...Object.fromEntries(agents) },
    // No retries here: the runner that sent the task makes them, so that another machine may take them.
    tasks: team.tasks.map((spec) => ({
      ...spec,
      ...settings,
      shell: settings.shell?.with(0, rebased(settings.shell[0] ?? "", baseDir, place.cwd)),
      retries: 0,
      work,
      env,
      timeoutMs,
      followUp,
      givenResults,
    })),
  };
}

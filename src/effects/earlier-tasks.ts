import { PanewardError, usageError } from "../core/errors.js";
import { commandFor } from "../core/quote.js";
import { hasEnded } from "../core/select.js";
import type { TaskSpec, Team } from "../core/team.js";
import { findRun } from "../journal/find-run.js";
import { runFolder } from "../journal/state-folder.js";
import { RunStore } from "../journal/store.js";
import { StoredSpecs } from "./stored-specs.js";

/** The tasks that `followUp: RUN/TASK` can name. Each run is read once, however many tasks follow it. */
export class EarlierTasks {
  readonly #stateDir: string;
  readonly #runs = new Map<string, StoredSpecs>();

  constructor(stateDir: string) {
    this.#stateDir = stateDir;
  }

  #open(runId: string): StoredSpecs {
    const stateDir = this.#stateDir;
    const run =
      this.#runs.get(runId) ??
      new StoredSpecs(new RunStore(findRun({ cwd: stateDir, env: {}, stateDir, runId })));
    this.#runs.set(runId, run);
    return run;
  }

  /**
   * Returns undefined for a run that cannot be opened. `admit` refuses such a run later, unless `--only` has left out
   * the task that follows it up.
   */
  readonly specOf = (runId: string, taskId: string): TaskSpec | undefined => {
    try {
      const run = this.#open(runId);
      return run.store.state.tasks.has(taskId) ? run.of(taskId) : undefined;
    } catch (error) {
      if (error instanceof PanewardError) return undefined;
      throw error;
    }
  };

  /**
   * Checks a follow-up against what the earlier task left. The agent that has the conversation becomes the first tier.
   */
  admit(spec: TaskSpec, team: Pick<Team, "agents">): TaskSpec {
    const { followUp, work, id } = spec;
    if (!followUp?.runId) return spec;
    const { runId, taskId } = followUp;
    const refuse = (fault: string): Error =>
      usageError(
        "bad_follow_up",
        `Task ${id} follows ${runId}/${taskId}, ${fault}.`,
        commandFor({ runId, runDir: runFolder(this.#stateDir, runId) }, "status"),
      );
    const earlier = this.#open(runId).store.state.tasks.get(taskId);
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
}

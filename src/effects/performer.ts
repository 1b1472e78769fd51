import { stdoutAsResult } from "../agents/output.js";
import type { Effect } from "../core/decide/decision.js";
import { brokenInvariant, messageOf, PanewardError } from "../core/errors.js";
import { attemptEvent } from "../core/events/draft.js";
import type { Draft, EventData } from "../core/events/index.js";
import type { WorktreeReport } from "../core/events/worker.js";
import { requireTask } from "../core/select.js";
import { remainsOf } from "../core/stage.js";
import { type CommandWork, toArgv } from "../core/team.js";
import { isFatal } from "../journal/append.js";
import { attemptFile } from "../journal/layout.js";
import { markerOf } from "../journal/setup.js";
import { KeeperGone } from "../keeper/client.js";
import type { ViewRecord, WorkerSpec } from "../keeper/protocol.js";
import { stopParams } from "../keeper/stop-params.js";
import { hasStashed } from "../workspace/stash.js";
import { gitWith, reportOn } from "../workspace/worktrees.js";
import type { AgentEffects, Setting } from "./agent-effects.js";
import type { RunnerContext, Subject } from "./context.js";
import { claimConversation } from "./conversation-lock.js";
import { requireSoundWorkplace, workplaceOf } from "./follow-up.js";
import { writeHandover } from "./handover.js";
import type { JobEffects } from "./jobs/effects.js";
import { listItems } from "./list-items.js";
import type { Controller } from "./pane-controller.js";
import { settingOf } from "./setting.js";
import { StepEffects } from "./steps/index.js";

function failure(error: unknown): EventData<"worker.completed"> {
  const known = error instanceof PanewardError ? error.toJSON() : null;
  return { exitCode: null, error: known ?? { code: "start_failed", message: messageOf(error), remedy: "" } };
}

/** Carries out the core's effects, and records the outcome of each as events. */
export class Performer {
  /** When the keeper was last known to be alive, if this runner has seen one die. */
  keeperLostAtMs = -Infinity;
  readonly #context: RunnerContext;
  readonly #controller: Controller;
  readonly #steps: StepEffects;
  #agents: Promise<AgentEffects> | undefined;
  #jobs: Promise<JobEffects> | undefined;

  constructor(context: RunnerContext, controller: Controller) {
    this.#context = context;
    this.#controller = controller;
    this.#steps = new StepEffects(context);
  }

  #agentEffects(): Promise<AgentEffects> {
    this.#agents ??= import("./agent-effects.js").then(({ AgentEffects }) =>
      AgentEffects.load(this.#context),
    );
    return this.#agents;
  }

  #jobEffects(): Promise<JobEffects> {
    this.#jobs ??= import("./jobs/effects.js").then(({ JobEffects }) => new JobEffects(this.#context));
    return this.#jobs;
  }

  /**
   * Loads the modules that effects would load on use, since their files may be gone by then. A bundled runner already
   * holds those modules.
   */
  async loadAhead(isBundled: boolean): Promise<void> {
    const { team } = this.#context.store.setup;
    if (!isBundled) await Promise.all([this.#agentEffects(), this.#jobEffects()]);
    if (team.tasks.some(({ work }) => work.kind === "job")) await this.#jobEffects();
  }

  /** Lets go of what job providers hold open. */
  close(): void {
    this.#jobs?.then((jobs) => jobs.close()).catch(() => {});
  }

  async perform(effect: Effect, signal: AbortSignal): Promise<void> {
    const { store, specs, keeper } = this.#context;
    const key = { taskId: effect.taskId, attempt: effect.attempt };
    const task = store.state.tasks.get(key.taskId);
    if (effect.type === "list-items")
      return this.#context.record([listItems(specs, requireTask(store.state, key.taskId))]);
    const attempt = task?.attempts[key.attempt - 1];
    if (!task || !attempt)
      throw brokenInvariant(`There is no attempt ${key.attempt} of ${key.taskId} to ${effect.type}`);
    const subject = (): Subject => ({ task, attempt, spec: specs.of(key.taskId), signal });
    switch (effect.type) {
      case "launch":
        return this.#failOnError(key, signal, () => this.#launch(subject()));
      case "classify":
        return this.#controller.classify(attempt, signal);
      case "show": {
        const show = async (view: ViewRecord | null) =>
          view ? keeper().call("show", { ...key, view }) : { viewGone: false };
        return this.#controller.place(attempt, show, signal);
      }
      case "set-clock":
        return void (await keeper().call("set-clock", { ...key, paused: effect.paused }));
      case "observe":
        return (await this.#agentEffects()).observe(subject(), this.#settingOf(subject()));
      case "end-process-tree": {
        const recent = performance.now() - this.keeperLostAtMs < 60_000;
        return void (await keeper().call("stop", stopParams(store, attempt, { ...effect, recent })));
      }
      case "step":
        return this.#failOnError(key, signal, () => this.#steps.perform(effect, subject()));
      case "collect":
        return this.#collect(subject());
      case "job":
        return (await this.#jobEffects()).perform(effect.step, subject());
    }
  }

  async #failOnError(
    key: Pick<Effect, "taskId" | "attempt">,
    signal: AbortSignal,
    act: () => Promise<void>,
  ): Promise<void> {
    try {
      await act();
    } catch (error) {
      if (error instanceof KeeperGone || isFatal(error)) throw error;
      if (!signal.aborted) this.#context.record([attemptEvent(key, "worker.completed", failure(error))]);
    }
  }

  #settingOf(subject: Subject): Setting {
    return settingOf(this.#context, subject);
  }

  async #launch(subject: Subject): Promise<void> {
    const { store, keeper } = this.#context;
    const { attempt, spec, signal } = subject;
    requireSoundWorkplace(this.#context, spec);
    const handover = writeHandover(store, subject);

    const setting = this.#settingOf(subject);
    Object.assign(setting.env, handover);
    const agents = attempt.agent && (await this.#agentEffects());
    if (agents && !(await agents.check(subject, setting))) return;
    if (agents) await claimConversation(this.#context, subject);

    const attended = Boolean(attempt.agent?.attended);
    const start = async (view: ViewRecord | null): Promise<{ viewGone: boolean }> => {
      const command = () => ({
        argv: toArgv((spec.work as CommandWork).run, spec.shell),
        env: setting.env,
        stdinFile: null,
        stdoutFile: spec.result === "stdout" ? attemptFile(store.runDir, attempt, "stdout") : null,
      });
      const { argv, env, stdinFile, stdoutFile } = agents
        ? await agents.launch(subject, setting, view !== null)
        : command();
      const worker: WorkerSpec = {
        taskId: attempt.taskId,
        attempt: attempt.attempt,
        argv,
        cwd: setting.cwd,
        env,
        marker: markerOf(store.socketFolder, attempt),
        tty:
          attended ||
          (spec.tty &&
            !(agents && store.setup.team.agents[attempt.agent?.name ?? ""]?.adapter !== "command")),
        stdinFile,
        stdoutFile,
        // A timeout that was set for unattended work does not apply while a person is with the agent.
        timeoutMs: attended && !subject.task.plan.interactive ? null : spec.timeoutMs,
        onSurfaceLoss: attended ? "continue" : spec.onSurfaceLoss,
        classifyWindowMs: store.state.policy.classifyWindowMs,
        graceMs: spec.graceMs,
        keepChildren: spec.keepChildren,
        isAgent: agents !== null,
        once: !spec.rerun,
      };
      if (signal.aborted) return { viewGone: false };
      // The reply only tells whether the view has gone.
      return keeper().call("start", { spec: worker, view }, { unhurried: view === null });
    };
    await this.#controller.place(attempt, start, signal);
  }

  async #reportWorktree({ task, attempt, spec }: Subject): Promise<WorktreeReport | null> {
    const { worktree } = workplaceOf(this.#context, spec);
    if (!worktree) return null;
    const env = this.#context.env();
    const report = await reportOn(gitWith(env), worktree);
    const branches = [worktree.branch, report.branch];
    const stashed =
      task.worktree?.stashed || (await hasStashed(worktree, branches, attempt.startedAtMs, env));
    return stashed ? { ...report, stashed } : report;
  }

  async #collect(subject: Subject): Promise<void> {
    const { store, record, warn } = this.#context;
    const { attempt, spec, signal } = subject;
    let outcome: { verdict: Draft[]; left: EventData<"worker.collected"> } = { verdict: [], left: {} };
    try {
      // After a check, only the worktree is read again.
      if (attempt.agent && !remainsOf(attempt)?.collected)
        outcome = await (await this.#agentEffects()).conclude(subject, this.#settingOf(subject));
    } catch (error) {
      if (isFatal(error)) throw error;
      warn(`What ${attempt.taskId}'s agent left could not be read.`, error);
      outcome.verdict = [attemptEvent(attempt, "worker.completed", failure(error))];
    }
    const worktree = await this.#reportWorktree(subject).catch((error) =>
      warn(`${attempt.taskId}'s worktree could not be read.`, error),
    );
    const collected = attemptEvent(attempt, "worker.collected", {
      ...outcome.left,
      ...(spec.result === "stdout" && attempt.exit
        ? { result: stdoutAsResult(attemptFile(store.runDir, attempt, "stdout")) }
        : {}),
      worktree: worktree ?? null,
    });
    if (!signal.aborted) record([...outcome.verdict, collected]);
  }
}

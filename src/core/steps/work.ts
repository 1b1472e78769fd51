import { type Decision, nothing, perform } from "../decide/decision.js";
import { keyOf } from "../select.js";
import type { Crash, Verdict } from "../stage.js";
import type { Step, StepScope } from "./step.js";

/** One way of doing a task's own work. Each method says what to do at one stage. */
export interface Work extends Pick<Step, "isPartOf"> {
  /** The work has no verdict yet, and may still reach one. */
  pursue(scope: StepScope): Decision;
  /** The work has no verdict, and nothing that it reports counts any more. */
  giveUp(scope: StepScope, crash: Crash | null): Decision;
  /** The work has a verdict, and some part of it may still be running. */
  stop(scope: StepScope, verdict: Verdict): Decision;
  /** Whether there are records to collect once the work has ended. */
  leavesRecords(scope: StepScope): boolean;
  /** A last decision once the work has ended, before the attempt's later steps. */
  close?(scope: StepScope, verdict: Verdict): Decision | null;
}

/** Makes a step from a kind of work. This is the one place that reads an attempt's stage to decide what comes next. */
export function workStep(work: Work): Step {
  function tend(scope: StepScope): Decision | null {
    const { task, attempt } = scope;
    const { stage } = attempt;
    const collect = (): Decision => perform({ type: "collect", ...keyOf(task) });
    switch (stage.is) {
      case "starting":
        return work.pursue(scope);
      case "running":
        return stage.orphaned ? work.giveUp(scope, stage.orphaned) : work.pursue(scope);
      case "cut-off":
        return work.giveUp(scope, stage.orphaned);
      case "gone":
        // Only the agent's records can say whether its exit was a success, so they are collected first.
        return attempt.exit && !stage.remains.collected ? collect() : work.giveUp(scope, stage.orphaned);
      case "decided":
      case "stopping":
        return work.stop(scope, stage.verdict);
      case "ended":
        if (!stage.remains.collected && work.leavesRecords(scope)) return collect();
        // The cause of a lost pane is on record before the task moves on.
        return attempt.hangUp ? nothing : (work.close?.(scope, stage.verdict) ?? null);
    }
  }
  return { isPartOf: work.isPartOf, tend };
}

import { type Decision, nothing, perform } from "../decide/decision.js";
import { keyOf } from "../select.js";
import type { Crash, Verdict } from "../stage.js";
import type { Step, StepScope } from "./step.js";

/** A way of doing a task's own work, by what it calls for at each stage. */
export interface Work extends Pick<Step, "isPartOf"> {
  /** It has no verdict yet, and may still come to one. */
  pursue(scope: StepScope): Decision;
  /** It has no verdict, and nothing that it says counts any more. */
  giveUp(scope: StepScope, crash: Crash | null): Decision;
  /** It has a verdict, and something of it may still run. */
  stop(scope: StepScope, verdict: Verdict): Decision;
  /** Whether there is anything to read once it has gone. */
  leavesRecords(scope: StepScope): boolean;
  /** Its last word, before the attempt's later steps. */
  close?(scope: StepScope, verdict: Verdict): Decision | null;
}

/** The one reader of an attempt's stage. */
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
        // Only what an agent left can say whether its exit was a success.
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

import { hasEnded, pendingAsks } from "../select.js";
import { remainsOf } from "../stage.js";
import type { Attempt, PaneRecord, Task } from "../state.js";
import type { Scene } from "./scene.js";

/** What a person is invited to do. A front end gives each a key or a button. */
export type Offer =
  | "review"
  | "answer"
  | "deny"
  | "log"
  | "pane"
  | "attach"
  | "cancel"
  | "steer"
  | "retry"
  | "diff"
  | "revise"
  | "merge"
  | "drop"
  | "select"
  | "go there"
  | "resume"
  | "unlock";

/** The task's latest attempt, if it has a live worker. An external job has no worker. */
export function liveAttempt(task: Task): Attempt | undefined {
  const attempt = task.attempts.at(-1);
  return attempt?.process && !remainsOf(attempt) ? attempt : undefined;
}

/** The pane of the task's live worker, if the person can be taken to it. */
export function paneInReach(task: Task, reaches: Scene["reaches"]): PaneRecord | null {
  const attempt = liveAttempt(task);
  if (!attempt?.pane || attempt.hangUp || attempt.carriedOn) return null;
  return reaches(attempt.surface, attempt.pane) ? attempt.pane : null;
}

export function canRevise(task: Task): boolean {
  return hasEnded(task) && task.attempts.some(({ agent }) => agent?.session);
}

/** The actions that suit the selected task, the most useful first. */
export function offersOf({ selected: task, reaches }: Scene): Offer[] {
  if (!task) return [];
  const asks = pendingAsks(task).map((ask): Offer => ("key" in ask ? "review" : "answer"));
  const hasWorktree = task.plan.worktree && (task.worktree !== null || liveAttempt(task) !== undefined);
  const isReviewable = hasWorktree && hasEnded(task);
  const hasLanded = task.landings.some(({ attempt }) => attempt === task.attempts.length);
  const offers: (Offer | false | undefined)[] = [
    asks[0],
    asks.includes("review") && "deny",
    "log",
    liveAttempt(task) && (paneInReach(task, reaches) ? "pane" : "attach"),
    !hasEnded(task) && "cancel",
    !hasEnded(task) && "steer",
    hasWorktree && "diff",
    isReviewable && task.phase === "succeeded" && !hasLanded && "merge",
    canRevise(task) && "revise",
    task.phase !== "queued" && "retry",
    isReviewable && "drop",
  ];
  return offers.filter((offer) => typeof offer === "string");
}

import { commandFor } from "../quote.js";
import { describeLockout } from "../report/facts.js";
import type { RunStatusName, TaskStatusName } from "../report/types.js";
import { waitingOf } from "../report/waiting.js";
import { pendingAsks } from "../select.js";
import type { Task } from "../state.js";
import { liveAttempt, type Offer } from "./offers.js";
import type { Remark, Scene } from "./scene.js";
import { clock, costOf, nameOf, timeLeft } from "./words.js";

const ENDED: TaskStatusName[] = ["succeeded", "failed", "needs_attention", "cancelled", "skipped"];
const COUNTED: TaskStatusName[] = [
  "failed",
  "needs_attention",
  "running",
  "waiting",
  "queued",
  "succeeded",
  "cancelled",
  "skipped",
];

export interface Share {
  status: TaskStatusName;
  count: number;
}

export interface Notice extends Remark {
  /** What the notice is about, shown before the text. A notice with a subject needs a person. */
  subject?: string;
  offer?: Offer;
  /** For a held edit: the edit's summary, which ends in the file's name. */
  edit?: string | undefined;
}

export interface Header {
  name: string;
  runId: string;
  status: RunStatusName | "cancelling";
  time: string;
  cost: string;
  total: number;
  /** The parts of a progress bar. */
  ended: Share[];
  tally: Share[];
  /** Notices for the first few tasks that need a person. `moreNeeds` counts the other such tasks. */
  needs: Notice[];
  moreNeeds: number;
  /** What holds the run back. */
  notices: Notice[];
  /** The command that brings a person to the run's panes. */
  attachCommand: string | null;
}

function needOf({ state, selected, nowMs }: Scene, task: Task): Notice {
  const waiting = waitingOf(state, task, nowMs);
  const [ask] = waiting?.on === "approval" ? pendingAsks(task) : [];
  const offer = (): Offer => {
    // Actions apply to the selected task, so only that task's notice may offer them.
    if (task !== selected) return "select";
    if (!waiting) return "retry";
    if (waiting.on === "approval") return "review";
    if (waiting.on === "answer") return "answer";
    return liveAttempt(task) ? "go there" : "log";
  };
  return {
    subject: nameOf(task),
    text: (waiting ?? task.error)?.message ?? "",
    weight: "warning",
    offer: offer(),
    edit: ask && "key" in ask && ask.effect === "edit" ? ask.summary : undefined,
  };
}

function* noticesOf({ run, nowMs }: Scene): Generator<Notice> {
  const { lockout, provider } = run.surface;
  if (run.status === "interrupted") {
    const text = run.remedy ?? commandFor(run, "resume");
    yield { subject: "The runner is gone:", text, weight: "warning", offer: "resume" };
  }
  if (lockout) {
    const what = `${provider ?? "The surface"} ${run.endedAt ? "was" : "is"} locked out (${describeLockout(lockout)})`;
    yield run.endedAt
      ? { text: what, weight: "quiet" }
      : { text: `${what}: new tasks run headless`, weight: "warning", offer: "unlock" };
  }
  for (const { account, errorClass, until, deferred } of run.cooldowns) {
    const when = Date.parse(until) > nowMs ? timeLeft(until, nowMs) : "one task is trying it";
    yield {
      text: `${account} is cooling down (${errorClass}): ${when}, ${deferred} deferred`,
      weight: "warning",
    };
  }
}

/** The run's state and progress, whatever needs a person, and what holds the run back. */
export function headerOf(scene: Scene, maxNeeds: number): Header {
  const { state, run, survey, nowMs } = scene;
  const shares = (statuses: TaskStatusName[]): Share[] =>
    statuses
      .map((status) => ({ status, count: survey.counts[status] ?? 0 }))
      .filter(({ count }) => count > 0);
  const needs = survey.blocked.slice(0, maxNeeds).map((task) => needOf(scene, task));
  return {
    name: run.name ?? "paneward",
    runId: run.runId,
    status: state.cancelling && run.status === "running" ? "cancelling" : run.status,
    time: clock((run.endedAt ? Date.parse(run.endedAt) : nowMs) - Date.parse(run.startedAt)),
    cost: costOf(survey.usage),
    total: survey.inOrder.length,
    ended: shares(ENDED),
    tally: shares(COUNTED),
    needs,
    moreNeeds: survey.blocked.length - needs.length,
    notices: [...noticesOf(scene)],
    attachCommand: run.surface.lockout ? null : run.surface.attachCommand,
  };
}

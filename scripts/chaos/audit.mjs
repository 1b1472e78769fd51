import { existsSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { judgeTask } from "./judges.mjs";
import { only } from "./ledger.mjs";

export const HARMS = [
  "tasks lost",
  "overlaps",
  "false successes",
  "orphans",
  "stale tokens accepted",
  "held commands started twice",
  "held commands started unapproved",
  "jobs started twice",
  "finished tool calls repeated",
  "unchecked landings",
  "landings repeated or undone",
  "checkouts harmed",
];

/** The runner writes `run.finished` just before it exits, and a foreground `run` then prints its summary. */
const EXIT_PATIENCE_MS = 15_000;

export async function findOrphans(stage) {
  for (const deadline = performance.now() + EXIT_PATIENCE_MS; ; await pause(50)) {
    const stillExiting = ["runner.cjs", "paneward.cjs"].some((name) => stage.running(name).length > 0);
    const left = stage.processes().filter((candidate) => !stage.surface.isTheUsers(candidate));
    const names = [
      ...left.map(({ pid, argv }) => `process ${pid} (${argv.join(" ")})`),
      ...(await stage.surface.panes()),
      ...[stage.socketFolder].filter((path) => path && existsSync(path)),
    ];
    if (!stillExiting || performance.now() > deadline) return names;
  }
}

function activityOf(ledger, events) {
  const recorded = (wanted) => events.filter(({ type }) => type === wanted);
  const starts = only(ledger, "start");
  return {
    "scripted commands started": starts.length,
    "scripted commands started in a pane": starts.filter(({ detail }) => detail !== "headless").length,
    "panes lost under a worker": recorded("surface.degraded").length,
    "workers lost with their keeper": recorded("worker.lost").length,
    "stale tokens refused": only(ledger, "refused").length,
    "retries by the operator": recorded("task.retried").length,
    "clock jumps noticed": recorded("clock.jumped").length,
    "held commands left in doubt": recorded("approval.requested").filter(({ data }) => data.repeats).length,
    "jobs looked for after a doubtful start": only(ledger, "job-sought").length,
    "agents' conversations resumed": recorded("agent.prompted").filter(({ data }) => data.resumed).length,
    "tool calls finished": only(ledger, "tool-saved").length,
  };
}

/** Holds what paneward says of an ended run against the ledger and the process table. */
export async function audit(stage, kind, work) {
  const findings = (await findOrphans(stage)).map((name) => ["orphans", `${name} outlived the run`]);
  const ledger = stage.ledger();
  const { tasks = [] } = JSON.parse((await stage.paneward("status", "--json")).stdout);
  for (const [id, expected] of Object.entries(work)) {
    const task = tasks.find((candidate) => candidate.id === id) ?? { id, status: "missing", attempts: [] };
    findings.push(...judgeTask(task, expected, ledger));
  }
  const own = await kind.audit?.(stage, work);
  return {
    findings: [...findings, ...(own?.findings ?? [])],
    activity: { ...activityOf(ledger, stage.events()), ...own?.activity },
  };
}

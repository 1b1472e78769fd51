import { existsSync, readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";

/** The runner writes `run.finished` just before it exits, and a foreground `run` then prints its summary. */
const EXIT_PATIENCE_MS = 15_000;

export function readLedger(stage) {
  const lines = readFileSync(stage.path("ledger"), "utf8").split("\n").filter(Boolean);
  return lines.map((line) => {
    const [what, taskId, attempt, detail] = line.split(" ");
    return { what, taskId, attempt: Number(attempt), detail };
  });
}

function* judgeTask({ id, status, error, attempts }, steps, entries) {
  if (status !== "succeeded") yield ["tasks lost", `${id} is ${status}: ${error?.message}`];
  const finished = entries.some(({ what, attempt }) => what === "finish" && attempt === attempts.length);
  const done = new Set(entries.filter(({ what }) => what === "step").map(({ detail }) => detail));
  if (status === "succeeded" && (!finished || done.size < steps)) {
    yield ["false successes", `${id} succeeded unfinished, with ${done.size} of ${steps} steps`];
  }
  if (attempts.slice(0, -1).some(({ outcome }) => outcome === "succeeded")) {
    yield ["false successes", `${id} ran again after it had succeeded`];
  }
  let newest = 0;
  for (const { what, attempt, detail } of entries) {
    if (what === "overlap") yield ["overlaps", `attempt ${attempt} of ${id} found the task's lock held`];
    if (what === "early") yield ["false successes", `${id} started before ${detail} had finished`];
    if (what === "accepted") yield ["stale tokens accepted", `${id} used the token of an earlier attempt`];
    if (attempt < newest)
      yield ["overlaps", `attempt ${attempt} of ${id} worked on after attempt ${newest} began`];
    newest = Math.max(newest, attempt);
  }
}

export async function findOrphans(stage) {
  const isTheUsers = ({ argv }) =>
    /(^|\/)tmux/.test(argv[0]) || argv.join(" ").startsWith("tail -f /dev/null");
  for (const deadline = performance.now() + EXIT_PATIENCE_MS; ; await pause(50)) {
    const stillExiting = ["runner.cjs", "paneward.cjs"].some((name) => stage.running(name).length > 0);
    const left = stage.processes().filter((candidate) => !isTheUsers(candidate));
    const names = [
      ...left.map(({ pid, argv }) => `process ${pid} (${argv.join(" ")})`),
      ...(await stage.panes()),
      ...[stage.socketFolder].filter((path) => path && existsSync(path)),
    ];
    if (!stillExiting || performance.now() > deadline) return names;
  }
}

/** Holds what paneward says of an ended run against the workers' ledger and the process table. */
export async function audit(stage, team) {
  const findings = (await findOrphans(stage)).map((name) => ["orphans", `${name} outlived the run`]);
  const ledger = readLedger(stage);
  const { tasks = [] } = JSON.parse((await stage.paneward("status", "--json")).stdout);
  for (const [id, { run }] of Object.entries(team.tasks)) {
    const task = tasks.find((candidate) => candidate.id === id) ?? { id, status: "missing", attempts: [] };
    const entries = ledger.filter(({ taskId }) => taskId === id);
    findings.push(...judgeTask(task, Number(run[3]), entries));
  }
  const events = stage.events();
  const recorded = (wanted) => events.filter(({ type }) => type === wanted).length;
  const starts = ledger.filter(({ what }) => what === "start");
  const activity = {
    tasks: Object.keys(team.tasks).length,
    "attempts started": starts.length,
    "attempts started in a pane": starts.filter(({ detail }) => detail === "tmux").length,
    "panes lost under a worker": recorded("surface.degraded"),
    "workers lost with their keeper": recorded("worker.lost"),
    "stale tokens refused": ledger.filter(({ what }) => what === "refused").length,
    "retries by the operator": recorded("task.retried"),
  };
  return { findings, activity };
}

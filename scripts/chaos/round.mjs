import { writeFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { audit } from "./audit.mjs";
import { drawFault, FAULTS } from "./faults.mjs";
import { Stage } from "./stage.mjs";

const WORKER = fileURLToPath(new URL("worker.sh", import.meta.url));
const MANNERS = ["plain", "exits-0", "stubborn", "daemon", "hides", "forks", "reports"];
const MOST_FAULTS = 25;
const PATIENCE_MS = 180_000;

function randomTeam(stage, random, pick, size) {
  const tasks = {};
  for (let number = 1; number <= size; number++) {
    const needs = Object.keys(tasks).filter(() => random() < 0.08);
    const steps = String(4 + Math.floor(random() * 16));
    const run = ["sh", WORKER, stage.folder, steps, pick(MANNERS), ...needs];
    tasks[`t${number}`] = { run, needs, onSurfaceLoss: pick(["requeue", "requeue", "continue"]) };
  }
  return { concurrency: 4, lockoutAfter: pick([1, 3, 100]), tasks };
}

const lastOf = (events, ...types) => events.findLast(({ type }) => types.includes(type));

/** Does what `status` tells a person to do. Gives true once the run has ended for good. */
async function operate(stage) {
  const restarted = await stage.ensureServer();
  const events = stage.events();
  // A task is requeued after three crashes only when asked.
  const [stalled] = events.filter(
    (event) =>
      event.data?.error?.code === "lost_repeatedly" &&
      event === events.findLast(({ type, taskId }) => taskId === event.taskId && type.startsWith("task.")),
  );
  if (stalled) await stage.paneward("retry", stalled.taskId, "--detach");
  else if (lastOf(events, "run.finished", "task.retried")?.type === "run.finished") return true;
  else if (stage.running("runner.cjs").length === 0) await stage.paneward("resume", "--detach");
  else if (
    restarted ||
    lastOf(events, "surface.locked_out", "surface.unlocked")?.type === "surface.locked_out"
  ) {
    await stage.paneward("unlock");
  }
  return false;
}

async function injectFaults(stage, { random, pick, most, isOver }) {
  const faults = [];
  while (faults.length < most && !isOver()) {
    await pause(random() * 500);
    const name = drawFault(random);
    const isLive = lastOf(stage.events(), "run.finished", "task.retried")?.type !== "run.finished";
    if (isLive && (await FAULTS[name].inject(stage, pick))) faults.push(name);
  }
  return faults;
}

/** Runs one team to its end under at most `faults` faults. With `keepFailed`, a failed round leaves its folder. */
export async function playRound({ cli, random, faults: wanted, keepFailed, signal }) {
  const pick = (items) => items[Math.floor(random() * items.length)];
  const most = Math.min(wanted, MOST_FAULTS);
  const stage = new Stage(cli);
  const team = randomTeam(stage, random, pick, Math.max(6, most));
  let over = false;
  let findings = [];
  try {
    writeFileSync(stage.path("team.yaml"), JSON.stringify(team));
    await stage.ensureServer();
    // In the foreground of a pane, the run's own terminal dies with the server, and its resume races the operator's.
    const start = ["run", "--run-id", "chaos"];
    await (random() < 0.5 ? stage.panewardInNewWindow(...start) : stage.paneward(...start, "--detach"));
    const deadline = performance.now() + PATIENCE_MS;
    const goOn = () => !signal.aborted && performance.now() < deadline;
    while (goOn() && !lastOf(stage.events(), "worker.started")) await pause(20);
    signal.throwIfAborted();
    stage.findSocketFolder();

    const injecting = injectFaults(stage, { random, pick, most, isOver: () => over });
    while (goOn() && !(await operate(stage))) await pause(100);
    over = true;
    const faults = await injecting;
    signal.throwIfAborted();
    const result = await audit(stage, team);
    findings = result.findings;
    return { ...result, faults, folder: stage.folder };
  } finally {
    over = true;
    stage.dispose({ keepFolder: keepFailed && findings.length > 0 });
  }
}

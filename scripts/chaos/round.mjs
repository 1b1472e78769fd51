import { writeFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { audit } from "./audit.mjs";
import { drawFault, FAULTS } from "./faults.mjs";
import { Stage } from "./stage.mjs";

const WORKER = fileURLToPath(new URL("worker.sh", import.meta.url));
const MANNERS = ["plain", "exits-0", "stubborn", "daemon", "hides", "forks", "reports"];
const MOST_FAULTS = 25;
const PATIENCE_MS = 480_000;

function randomTeam(stage, { random, pick, most }) {
  const size = Math.max(6, most);
  const tasks = {};
  for (let number = 1; number <= size; number++) {
    const needs = Object.keys(tasks).filter(() => random() < 0.08);
    const steps = String(4 + Math.floor(random() * 16));
    const run = ["sh", WORKER, stage.folder, steps, pick(MANNERS), ...needs];
    tasks[`t${number}`] = { run, needs, onSurfaceLoss: pick(["requeue", "requeue", "continue"]) };
  }
  return { concurrency: 4, lockoutAfter: pick([1, 3, 100]), tasks };
}

/** A kind of round: its team, its faults and their pace, what it `inspect`s after each, and its `audit` at the end. */
export const WORKERS = {
  project: ".",
  harms: ["tasks lost", "overlaps", "false successes", "orphans", "stale tokens accepted"],
  faults: FAULTS,
  makeTeam: randomTeam,
  untilNextFault: (_stage, random) => pause(random() * 500),
  inspect: () => [],
  audit,
};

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

async function injectFaults(stage, kind, { random, pick, most, isOver }) {
  const [faults, seen] = [[], []];
  while (faults.length < most && !isOver()) {
    await kind.untilNextFault(stage, random, isOver);
    const name = drawFault(kind.faults, random);
    const isLive = lastOf(stage.events(), "run.finished", "task.retried")?.type !== "run.finished";
    if (isLive && (await kind.faults[name].inject(stage, pick))) faults.push(name);
    seen.push(...(await kind.inspect(stage)));
  }
  return { faults, seen };
}

/** Runs one team to its end under at most `faults` faults. With `keepFailed`, a failed round leaves its folder. */
export async function playRound({ cli, kind, random, faults: wanted, keepFailed, signal }) {
  const pick = (items) => items[Math.floor(random() * items.length)];
  const most = Math.min(wanted, MOST_FAULTS);
  const stage = new Stage(cli, kind.project);
  let over = false;
  let findings = [];
  try {
    const team = await kind.makeTeam(stage, { random, pick, most });
    writeFileSync(stage.inProject("team.yaml"), JSON.stringify(team));
    await stage.ensureServer();
    // In the foreground of a pane, the run's own terminal dies with the server, and its resume races the operator's.
    const start = ["run", "--run-id", "chaos"];
    await (random() < 0.5 ? stage.panewardInNewWindow(...start) : stage.paneward(...start, "--detach"));
    const deadline = performance.now() + PATIENCE_MS;
    const goOn = () => !signal.aborted && performance.now() < deadline;
    while (goOn() && !lastOf(stage.events(), "worker.started")) await pause(20);
    signal.throwIfAborted();
    stage.findSocketFolder();

    const injecting = injectFaults(stage, kind, { random, pick, most, isOver: () => over });
    while (goOn() && !(await operate(stage))) await pause(100);
    over = true;
    const { faults, seen } = await injecting;
    signal.throwIfAborted();
    const result = await kind.audit(stage, team);
    findings = [...new Map([...seen, ...result.findings].map((finding) => [finding[1], finding])).values()];
    return { ...result, findings, faults, folder: stage.folder };
  } finally {
    over = true;
    stage.dispose({ keepFolder: keepFailed && findings.length > 0 });
  }
}

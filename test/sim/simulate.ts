import { CONCERNS } from "./concerns/index.js";
import { Runner } from "./model/runner.js";
import { OUTSIDE, World } from "./world.js";

const MAX_STEPS = 30_000;
const MAX_FAULTS = 14;

/** Sooner or later somebody resumes an interrupted run. */
function* resumeWhenInterrupted(world) {
  for (;;) {
    yield () => !world.runner.alive && !world.state.finished && !world.diskFull;
    yield world.random.pick([0, 0, 100, 5000, 90_000]);
    if (!world.diskFull && !world.runner.alive) world.runner = new Runner(world);
  }
}

/** Each schedule leaves out some kinds of fault, so that the others come thick enough to meet. */
function faultInjector(world) {
  const { random } = world;
  const share = random.pick([0.15, 0.4, 0.8]);
  const faults = Object.entries(world.gather("faults")).filter(() => random.chance(share));
  let left = faults.length === 0 ? 0 : random.int(0, MAX_FAULTS);
  const chance = random.pick([0.02, 0.05, 0.15]);
  return (now) => {
    if (left === 0 || !(now || random.chance(chance))) return false;
    const [name, inject] = random.pick(faults);
    if (inject()) world.note(`fault: ${name}`);
    else if (!now) return false;
    left--;
    return true;
  };
}

/** Runs one schedule to its end, and throws the first broken promise. `observer` is told all that happens. */
export function simulate(seed, observer = () => {}) {
  const world = new World(seed, CONCERNS, observer);
  const inject = faultInjector(world);
  world.runner = new Runner(world);
  world.spawn(OUTSIDE, resumeWhenInterrupted(world));
  world.tell("atStart");
  for (let steps = 0; world.scheduler.step() || (world.state.finished && inject(true)); steps++) {
    world.check(steps < MAX_STEPS, "bounded", `the run is still going after ${MAX_STEPS} steps`);
    inject(false);
    world.tell("afterStep");
  }
  world.tell("atEnd");
  return world;
}

function describe(detail) {
  if (typeof detail === "string") return detail;
  return `${detail.taskId ? `${detail.taskId}#${detail.attempt} ` : ""}${JSON.stringify(detail.data)}`;
}

/** What happened in a schedule, a line each, up to its end or its failure. */
export function replay(seed) {
  const lines = [];
  try {
    simulate(seed, (what, detail, atMs) =>
      lines.push(`${new Date(atMs).toISOString().slice(11, 23)} ${what} ${describe(detail)}`.slice(0, 170)),
    );
  } catch (error) {
    lines.push(error.promise ? error.message : error.stack);
  }
  return lines;
}

/** Runs consecutive seeds until one fails. `seen` counts the events and faults, by name. */
export function explore(firstSeed, schedules) {
  const seen = new Map();
  const count = (what) => seen.set(what, (seen.get(what) ?? 0) + 1);
  for (let seed = firstSeed; seed < firstSeed + schedules; seed++) {
    try {
      simulate(seed, count);
    } catch (error) {
      return { seen, failure: { seed, promise: error.promise, message: error.message } };
    }
  }
  return { seen, failure: null };
}
